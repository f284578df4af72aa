"""From the bytes of a CSV, TSV or XLSX file to named columns of text."""

import csv
import hashlib
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from bs4.dammit import UnicodeDammit

from dss_core.errors import InputError, name_some
from dss_core.tables.workbooks import is_workbook, read_sheets

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = "str | Path | Source | pd.DataFrame"

MAX_ROWS = 500_000
MAX_BYTES = 200_000_000
_MAX_CELLS = 25_000_000
_HEADER_SEARCH_ROWS = 60

_Row = tuple[int, list[str]]  # number as the user's editor shows it, and cells


@dataclass(frozen=True)
class Source:
    """A file's name, as the user knows it, and its content."""

    name: str
    content: bytes

    @classmethod
    def from_path(cls, path: str | Path, most_bytes: int = MAX_BYTES + 1) -> "Source":
        try:
            with Path(path).open("rb") as file:
                return cls(Path(path).name, file.read(most_bytes))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    @classmethod
    def of(cls, table: "TableLike", name: str = "the DataFrame") -> "Source":
        """From a path, or from a DataFrame, which is read as the CSV file that it would save."""
        if isinstance(table, Source):
            return table
        if isinstance(table, str | Path):
            return cls.from_path(table)
        if not hasattr(table, "to_csv"):
            raise InputError(f"Give a path or a DataFrame, not {type(table).__name__}.")
        return cls(name, table.to_csv(index=any(table.index.names)).encode())

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def decoded(self) -> UnicodeDammit:
        """By its byte-order mark, else as UTF-8, else as Windows-1252."""
        return UnicodeDammit(self.content, user_encodings=["utf-8", "cp1252"])

    def text(self) -> str:
        return self.decoded().unicode_markup or ""


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, list[str]]
    row_numbers: list[int]
    separator: str | None = None  # None for a workbook
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    header_row: int = 1
    places: dict[str, int] = field(default_factory=dict)  # of the columns, counted from 0

    def rows(self, indices: Iterable[int]) -> str:
        """Name rows for a message, as the user's editor numbers them."""
        numbers = [self.row_numbers[i] for i in indices]
        return f"row{'s' * (len(numbers) > 1)} {name_some(numbers)}"


class AmbiguousSheetError(InputError):
    def __init__(self, name: str, sheets: list[str]) -> None:
        choices = name_some([f"'{sheet}'" for sheet in sheets])
        super().__init__(f"{name} has tables on sheets {choices}. Choose one.", field="sheet")
        self.sheets = sheets


def plain(text: str) -> str:
    """Fold case, width, spacing and punctuation, so that 'Dig_Result ' equals 'dig result'."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def header_key(header: str) -> str:
    """A header without its unit, spacing or case: 'Easting (m)' becomes 'easting'."""
    return plain(re.sub(r"[(\[][^()\[\]]*[)\]]", "", header)).replace(" ", "")


def read_table(
    source: Source,
    is_known: Callable[[str], bool],
    *,
    sheet: str | None = None,
    max_rows: int = MAX_ROWS,
) -> Table:
    """Read the table whose header row has the most names that `is_known` accepts."""
    if len(source.content) > MAX_BYTES:
        raise InputError(f"{source.name} is over the limit of {MAX_BYTES // 10**6} MB.")
    if not source.content.strip():
        raise InputError(f"{source.name} is empty.")

    def merit_of(cells: list[str]) -> tuple[int, int]:
        """A value such as 'TOI' is also a known header, but a row with numbers in it is data."""
        numbers = sum(cell.strip().replace(".", "").isdigit() for cell in cells)
        known = sum(map(is_known, filter(None, cells)))
        return max(known - 2 * numbers, 0), sum(map(_is_name, cells))

    def header_of(rows: Iterable[_Row]) -> tuple[tuple[int, int], int]:
        """The best header's merit (known names, then names of any kind) and row number."""
        merits = [(merit_of(cells), number) for number, cells in islice(rows, _HEADER_SEARCH_ROWS)]
        return max(merits, key=lambda merit: merit[0], default=((0, 0), 0))

    if not is_workbook(source.content):
        text = source.text()
        start = text[:100_000]
        headers = {mark: header_of(_split(source.name, start, mark, False)) for mark in ",;\t|"}
        separator = max(headers, key=lambda mark: headers[mark][0])
        rows = _split(source.name, text, separator, True)
        table = _collect(source.name, rows, headers[separator][1], max_rows, True)
        return replace(table, separator=separator)

    sheets = read_sheets(source.name, source.content, max_rows + _HEADER_SEARCH_ROWS)
    headers = {name: header_of(read()) for name, read in sheets.items()}
    if sheet is None:
        most = max(merit[0] for merit, _ in headers.values())
        # A second sheet with two known columns may be a later revision, so it is never passed over.
        likely = [name for name, (merit, _) in headers.items() if merit[0] >= min(most, 2)]
        likely = [name for name in likely if headers[name][0][1] > 1] or likely[:1]
        if len(likely) > 1:
            raise AmbiguousSheetError(source.name, likely)
        sheet = likely[0]
    if sheet not in sheets:
        raise InputError(f"{source.name} has no sheet '{sheet}'; it has {name_some([*sheets])}.")
    table = _collect(source.name, sheets[sheet](), headers[sheet][1], max_rows, False)
    return replace(table, sheet=sheet, sheets=tuple(sheets))


def read_named_columns(
    source: Source,
    needed: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] = {},
    max_rows: int = 10_000,
) -> tuple[Table, dict[str, str]]:
    """A table, and the header that fills each role. A role goes by its own name or its aliases."""
    roles = {
        header_key(name): role
        for role, names in {**needed, **optional}.items()
        for name in (role, *names)
    }
    table = read_table(source, lambda cell: header_key(cell) in roles, max_rows=max_rows)
    found: dict[str, str] = {}
    for header in table.columns:
        role = roles.get(header_key(header))
        if role and found.setdefault(role, header) != header:
            raise InputError(
                f"{source.name} has two columns for {role}: '{found[role]}' and '{header}'."
            )
    if missing := [role for role in needed if role not in found]:
        raise InputError(
            f"{source.name} has no column for {name_some(missing, 12)}. Its columns are "
            f"{name_some([*table.columns], 12)}."
        )
    return table, found


def _is_name(cell: str) -> bool:
    return cell.lstrip()[:1].isalpha()


def _split(name: str, text: str, separator: str, strict: bool) -> Iterator[_Row]:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number}: a quotation mark is unmatched ({error})."
        ) from error


def _collect(
    name: str, rows: Iterable[_Row], header_row: int, max_rows: int, delimited: bool
) -> Table:
    header: list[str] = []
    numbers, body, n_cells = [], [], 0
    for number, cells in rows:
        if number == header_row:
            header = cells
        elif number > header_row and "".join(cells).strip():
            if delimited and len(cells) > len(header) and "".join(cells[len(header) :]).strip():
                raise InputError(
                    f"{name}, row {number} has {len(cells)} cells, but the header in row "
                    f"{header_row} has {len(header)}. Put quotes round text that holds a separator."
                )
            numbers.append(number)
            body.append(cells)
            n_cells += max(len(cells), len(header))
            if len(body) > max_rows:
                raise InputError(f"{name} has more than {max_rows:,} rows, which is the limit.")
            if n_cells > _MAX_CELLS:
                raise InputError(f"{name} has more than {_MAX_CELLS:,} cells, which is the limit.")
    if not body:
        raise InputError(f"{name} has no rows of data under a header row.")

    columns: dict[str, list[str]] = {}
    places = {}
    for place, (cell, *cells) in enumerate(zip_longest(header, *body, fillvalue=""), 1):
        title, values = " ".join(cell.split()) or f"column {place}", list(map(str.strip, cells))
        if cell.strip() or any(values):
            unique = f"{title} ({place})" if title in columns else title
            columns[unique], places[unique] = values, place - 1
    return Table(name, columns, numbers, header_row=header_row, places=places)
