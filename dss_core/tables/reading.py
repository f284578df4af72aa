"""From the bytes of a text table or a workbook to named columns of text."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from bs4.dammit import UnicodeDammit

from dss_core.errors import InputError, name_some
from dss_core.tables.delimited import SEPARATORS, SPACES, Row, split
from dss_core.tables.workbooks import is_workbook, read_sheets

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = "str | Path | Source | pd.DataFrame"

MAX_ROWS = 500_000
MAX_BYTES = 200_000_000
_MAX_CELLS = 25_000_000
_HEADER_SEARCH_ROWS = 60
_ROWS_AT_ONCE = 200  # between checks of the limits

_UNIT = re.compile(r"[(\[]([^\d()\[\]]{1,12})[)\]]|(m|cm|ft|ms|[uµμ]s|s|met(?:er|re)s|feet|%|-)")

Merit = tuple[int, int]  # of a row as the header: its known names, then its names of any kind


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
    uncalculated: tuple[str, ...] = ()  # columns whose formulas hold placeholders, not values

    def only(self, indices: Sequence[int]) -> "Table":
        """The table with these rows alone."""
        columns = {title: [cells[i] for i in indices] for title, cells in self.columns.items()}
        return replace(self, columns=columns, row_numbers=[self.row_numbers[i] for i in indices])

    def rows(self, indices: Iterable[int]) -> str:
        """Name rows for a message, as the user's editor numbers them."""
        numbers = [self.row_numbers[i] for i in indices]
        return f"{'rows' if len(numbers) > 1 else 'row'} {name_some(numbers)}"


def plain(text: str) -> str:
    """Fold case, width, spacing and punctuation, so that 'Dig_Result ' equals 'dig result'."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(4096)
def header_key(header: str) -> str:
    """A header without its unit, spacing or case: 'Easting (m)' becomes 'easting'."""
    return plain(re.sub(r"[(\[][^()\[\]]*[)\]]", "", header)).replace(" ", "")


def read_table(
    source: Source,
    count_known: Callable[[list[str]], int],
    *,
    sheet: str | None = None,
    max_rows: int = MAX_ROWS,
) -> Table:
    """Read the table under the row in which `count_known` finds the most column names."""
    if len(source.content) > MAX_BYTES:
        raise InputError(f"{source.name} is over the limit of {MAX_BYTES // 10**6} MB.")
    if not source.content.strip():
        raise InputError(f"{source.name} is empty.")
    if is_workbook(source.content):
        return _read_workbook(source, count_known, sheet, max_rows)
    if sheet is not None:
        raise InputError(f"{source.name} is not a workbook, so it has no sheet '{sheet}'.")
    return _read_text(source, count_known, max_rows)


def _read_text(source: Source, count_known: Callable[[list[str]], int], max_rows: int) -> Table:
    text = source.text()

    head = text[:100_000]

    @cache
    def header_with(mark: str) -> tuple[Merit, int]:
        rows: list[Row] = []
        with suppress(InputError):  # the wrong separator, or the cut, can unmatch a quotation mark
            rows.extend(islice(split(source.name, head, mark), _HEADER_SEARCH_ROWS))
        return _find_header(rows, count_known)

    absent = [mark for mark in SEPARATORS if mark not in head]  # these all read it alike
    marks = [mark for mark in SEPARATORS if mark not in absent[1:]]
    separator = max(marks, key=lambda mark: header_with(mark)[0])
    if max(header_with(separator)[0]) < 2 <= header_with(SPACES)[0][0]:
        separator = SPACES
    rows = split(source.name, text, separator)
    return _collect(source.name, rows, header_with(separator)[1], max_rows, separator)


def _read_workbook(
    source: Source, count_known: Callable[[list[str]], int], name: str | None, max_rows: int
) -> Table:
    sheets = read_sheets(source.name, source.content, max_rows + _HEADER_SEARCH_ROWS)
    if name is None:
        visible = [title for title, sheet in sheets.items() if not sheet.hidden] or [*sheets]
        merits = {title: _find_header(sheets[title].rows(), count_known)[0] for title in visible}
        name = _likely_sheet(source.name, merits)
    if name not in sheets:
        raise InputError(f"{source.name} has no sheet '{name}'; it has {name_some([*sheets])}.")
    sheet = sheets[name]
    _, header_row = _find_header(sheet.rows(), count_known)
    table = _collect(source.name, sheet.rows(), header_row, max_rows, separator=None)
    uncalculated = [title for title, at in table.places.items() if at in sheet.uncalculated]
    return replace(table, sheet=name, sheets=tuple(sheets), uncalculated=tuple(uncalculated))


def _likely_sheet(file_name: str, merits: dict[str, Merit]) -> str:
    """A second sheet with two known columns may be a later revision, so it is not passed over."""
    enough = min(max(known for known, _ in merits.values()), 2)
    likely = [title for title, (known, _) in merits.items() if known >= enough]
    tables = [title for title in likely if merits[title][1] > 1]
    if len(tables) > 1:
        choices = name_some([f"'{title}'" for title in tables])
        raise InputError(f"{file_name} has tables on sheets {choices}. Choose one.", field="sheet")
    return (tables or likely)[0]


def _find_header(rows: Iterable[Row], count_known: Callable[[list[str]], int]) -> tuple[Merit, int]:
    """The merit and the number of the first row that looks most like a header."""
    best: tuple[Merit, int] = ((0, 0), 1)
    for (number, cells), (_, below) in pairwise([*islice(rows, _HEADER_SEARCH_ROWS), (0, [])]):
        numbers = sum(cell.strip().replace(".", "").isdigit() for cell in cells)
        known = max(count_known([cell for cell in cells if cell]) - 2 * numbers, 0)
        is_title = not known and not any(below)
        merit = (known, 0 if is_title else sum(map(_is_name, cells)))
        if merit > best[0]:
            best = (merit, number)
    return best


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
    table = read_table(
        source, lambda cells: sum(header_key(cell) in roles for cell in cells), max_rows=max_rows
    )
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
    for header in found.values():
        refuse_uncalculated(table, header)
    return table, found


def refuse_uncalculated(table: Table, header: str) -> None:
    if header in table.uncalculated:
        raise InputError(
            f"The formulas in column '{header}' of {table.name} have never been calculated. "
            "Open the file in a spreadsheet, and save it."
        )


def _is_name(cell: str) -> bool:
    return cell.lstrip(" /")[:1].isalpha() and not cell.rstrip().endswith(":")


def _collect(
    name: str, rows: Iterable[Row], header_row: int, max_rows: int, separator: str | None
) -> Table:
    header, header_row, below = _header_and_data(rows, header_row, separator)
    numbers: list[int] = []
    body: list[list[str]] = []
    n_cells = 0
    while batch := [*islice(below, _ROWS_AT_ONCE)]:
        numbers += [number for number, _ in batch]
        body += [cells for _, cells in batch]
        n_cells += len(batch) * len(header)
        for number, cells in [row for row in batch if len(row[1]) != len(header)]:
            n_cells += max(len(cells) - len(header), 0)
            if separator:
                _check_width(f"{name}, row {number}", cells, header, separator)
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
    return Table(name, columns, numbers, separator, header_row=header_row, places=places)


def _header_and_data(
    rows: Iterable[Row], header_row: int, separator: str | None
) -> tuple[list[str], int, Iterator[Row]]:
    """The header with its units, its last row, and the rows below that hold anything."""
    filled = (row for row in rows if "".join(row[1]).strip())
    if separator == SPACES:  # of its comments, only the header counts
        own_row = header_row
        filled = (row for row in filled if row[0] == own_row or not row[1][0].startswith("/"))
    header: list[str] = []
    for number, cells in filled:
        if number == header_row:
            header = [cell.lstrip("/") for cell in cells]
        elif number > header_row and _is_row_of_units(cells):
            header = [_with_unit(*pair) for pair in zip_longest(header, cells, fillvalue="")]
            header_row = number
        elif number > header_row:
            return header, header_row, chain([(number, cells)], filled)
    return header, header_row, filled


def _check_width(where: str, cells: list[str], header: list[str], separator: str) -> None:
    """A short row is padded, unless spaces separate it: nothing then says which cell is empty."""
    mismatch = f"{where} has {len(cells)} cells, but the header has {len(header)}."
    if separator == SPACES:
        raise InputError(f"{mismatch} Write * for an empty cell, or save the table as CSV.")
    if "".join(cells[len(header) :]).strip():
        raise InputError(f"{mismatch} Put quotes round text that holds a separator.")


def _is_row_of_units(cells: list[str]) -> bool:
    return all(_UNIT.fullmatch(cell.strip()) for cell in cells if cell.strip())


def _with_unit(title: str, cell: str) -> str:
    unit = cell.strip("()[] -")
    return f"{title} ({unit})" if unit else title
