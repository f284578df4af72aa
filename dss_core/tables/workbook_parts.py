"""What calamine does not tell of a workbook: what it would unpack to, and some of its structure.

Calamine allocates each sheet's whole rectangle, with a copy of the text in every cell, and aborts
the process if it cannot. So a small file is measured before it is opened.
"""

import io
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from dss_core.errors import InputError
from dss_core.tables.column_gaps import Gaps, Run, column_number, far_columns_in_xlsx

Cell = tuple[int, int]  # row and column, counted from 0

_MAX_UNPACKED_BYTES = 400_000_000
_MAX_GRID_CELLS = 15_000_000
_MAX_TEXT_BYTES = 100_000_000
_LONG_TEXT_BYTES = 100

# References of cells that hold something, below row 99,999.
_FAR_ROW = re.compile(rb"""r=["'][A-Za-z]+(\d{6,12})\d*["'][^<>/]*>""")
_NEAR_ROW = re.compile(rb"""r=["'][A-Za-z]+(\d{1,5})["']""")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
_FORMULA = re.compile(
    rb"""<c r="([A-Z]+)\d+"[^<>]*><f(?:[^<>]*/>|[^<>]*>[^<>]*</f>)(?:<v>([^<>]*)</v>)?"""
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass(frozen=True)
class SheetFacts:
    uncalculated: set[int] = field(default_factory=set)  # columns whose formulas have no values
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)  # first and last cell; ODS only


def inspect(name: str, content: bytes, max_rows: int) -> tuple[bytes, dict[str, SheetFacts]]:
    """Refuse an XLSX or ODS file past the limits. Returns it fit to open, and its sheets' facts."""
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to more than {_MAX_UNPACKED_BYTES // 10**6} MB, which is the "
                "limit. Save the table as CSV."
            )
        size = _Size(name, max_rows)
        inspect_parts = _inspect_ods if "content.xml" in archive.namelist() else _inspect_xlsx
        facts, narrowed = inspect_parts(archive, size)
        return _with_parts(archive, narrowed) if narrowed else content, facts


def _with_parts(archive: ZipFile, replaced: dict[str, bytes]) -> bytes:
    with ZipFile(content := io.BytesIO(), "w") as copy:
        for part in dict.fromkeys(archive.namelist()):
            copy.writestr(part, replaced.get(part) or archive.read(part))
    return content.getvalue()


@dataclass
class _Size:
    """A running total, which refuses as soon as it passes a limit."""

    name: str
    max_rows: int
    cells: int = 0
    text_bytes: int = 0

    def add_sheet(self, height: int, width: int) -> None:
        if height > self.max_rows:
            raise InputError(f"{self.name} has cells in row {height:,}, past the limit on rows.")
        self.cells += height * width
        if self.cells > _MAX_GRID_CELLS:
            raise InputError(
                f"{self.name} spans more than {_MAX_GRID_CELLS:,} cells, which is the limit. "
                "Delete stray cells far from the table, or save it as CSV."
            )

    def add_text(self, n_bytes: int) -> None:
        self.text_bytes += n_bytes
        if self.text_bytes > _MAX_TEXT_BYTES:
            raise InputError(
                f"The cells of {self.name} hold more than {_MAX_TEXT_BYTES // 10**6} MB of text, "
                "which is the limit. Delete the column that repeats a long note."
            )


def _inspect_xlsx(archive: ZipFile, size: _Size) -> tuple[dict[str, SheetFacts], dict[str, bytes]]:
    """The facts, and each sheet that had to be narrowed."""
    workbook = archive.read("xl/workbook.xml")
    names, long_texts = _sheet_names(archive, workbook), _long_texts(archive)
    # Programs that write formulas without calculating them set this flag, and store 0 or nothing.
    may_be_uncalculated = re.search(rb'fullCalcOnLoad="(1|true)"', workbook)
    facts, narrowed = {}, {}
    for part in archive.namelist():
        xml = archive.read(part)
        if b"sheetData" not in xml:
            continue
        far_row = max(map(int, _FAR_ROW.findall(xml)), default=0)
        columns = far_columns_in_xlsx(xml)
        if (gaps := Gaps.between((each, each) for each in columns)).runs:
            xml = narrowed[part] = gaps.closed_in_xlsx(xml)
        far_column = gaps.kept_up_to(max(columns, default=0))
        if far_row or far_column:
            height = far_row or max(map(int, _NEAR_ROW.findall(xml)), default=0)
            size.add_sheet(height, max(far_column, 26))
        if long_texts:
            uses = Counter(map(int, _SHARED_TEXT_USE.findall(xml)))
            size.add_text(sum(length * uses[index] for index, length in long_texts.items()))
        if may_be_uncalculated and b"<f" in xml:
            facts[names.get(PurePosixPath(part).name, "")] = SheetFacts(_uncalculated(xml))
    return facts, narrowed


def _sheet_names(archive: ZipFile, workbook: bytes) -> dict[str, str]:
    """From the name of a sheet's part in the archive to the name that the user sees."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return {
        parts[link]: sheet.get("name", "")
        for sheet in ElementTree.fromstring(workbook).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _long_texts(archive: ZipFile) -> dict[int, int]:
    """The size of each long shared string, by its index."""
    parts = [part for part in archive.namelist() if part.lower() == "xl/sharedstrings.xml"]
    items = re.split(rb"<(?:\w+:)?si\b", archive.read(parts[0]))[1:] if parts else []
    return {index: len(item) for index, item in enumerate(items) if len(item) > _LONG_TEXT_BYTES}


def _uncalculated(xml: bytes) -> set[int]:
    values = defaultdict(set)
    for letters, value in _FORMULA.findall(xml):
        values[letters].add(value)
    return {column_number(letters) - 1 for letters in values if values[letters] <= {b"", b"0"}}


@dataclass
class _OdsSheet:
    name: str = ""
    height: int = 0
    filled: set[Run] = field(default_factory=set)
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # first row, last, and column


def _inspect_ods(archive: ZipFile, size: _Size) -> tuple[dict[str, SheetFacts], dict[str, bytes]]:
    """The facts, and the content if it had to be narrowed. The sheets share their gaps."""
    sheets = _ods_sheets(archive, size)
    merging = [(column, column) for sheet in sheets for *_, column in sheet.merged]
    gaps = Gaps.between([*(run for sheet in sheets for run in sheet.filled), *merging])
    facts = {}
    for sheet in sheets:
        width = max((last for _, last in sheet.filled), default=0)
        size.add_sheet(sheet.height, gaps.kept_up_to(width))
        merged = [(top, end, gaps.kept_up_to(column) - 1) for top, end, column in sheet.merged]
        facts[sheet.name] = SheetFacts(merged=[((top, at), (end, at)) for top, end, at in merged])
    if not gaps.runs:
        return facts, {}
    return facts, {"content.xml": gaps.closed_in_ods(archive.read("content.xml"))}


def _ods_sheets(archive: ZipFile, size: _Size) -> list[_OdsSheet]:
    """ODS stores a run of equal rows or cells once, with a count."""
    sheets, sheet, row = [], _OdsSheet(), 0
    with archive.open("content.xml") as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag == f"{_ODS}table-row":
                column, rows = 1, int(element.get(f"{_ODS}number-rows-repeated", 1))
                for cell in element:
                    columns = int(cell.get(f"{_ODS}number-columns-repeated", 1))
                    span = int(cell.get(f"{_ODS}number-rows-spanned", 1))
                    if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
                        sheet.height = row + rows
                        sheet.filled.add((column, column + columns - 1))
                        size.add_text(rows * columns * sum(map(len, cell.itertext())))
                    if span > 1:
                        sheet.merged.append((row, row + span - 1, column))
                    column += columns
                row += rows
                element.clear()
            elif element.tag == f"{_ODS}table":
                sheet.name = element.get(f"{_ODS}name", "")
                sheets.append(sheet)
                sheet, row = _OdsSheet(), 0
    return sheets
