"""XLSX sheets as rows of text, within bounds on what a small file may unpack to."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from dss_core.errors import InputError

_MAX_UNPACKED_BYTES = 400_000_000
_MAX_GRID_CELLS = 15_000_000
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# References of cells that hold something, right of column Z or below row 99,999.
_FAR_COLUMN = re.compile(rb"""r=["']([A-Za-z]{2,})\d+["'][^<>/]*>""")
_FAR_ROW = re.compile(rb"""r=["'][A-Za-z]+(\d{6,12})\d*["'][^<>/]*>""")

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)

SheetReader = Callable[[], Iterator[tuple[int, list[str]]]]


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_OFFICE))


def read_sheets(name: str, content: bytes, max_rows: int) -> dict[str, SheetReader]:
    """For each worksheet, a function that yields its numbered rows."""
    if content.startswith(_OLD_OFFICE):
        raise InputError(f"{name} is an old or password-protected workbook. Save it as plain XLSX.")
    try:
        _check_size(name, content, max_rows)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets: dict[str, SheetReader] = {
            sheet.name: partial(_rows, book.get_sheet_by_name(sheet.name, load_merged_cells=False))
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }
    except InputError:
        raise
    except (CalamineError, *ZIP_ERRORS) as error:
        raise InputError(f"{name} is not a complete XLSX workbook ({error}).") from error
    if not sheets:
        raise InputError(f"{name} has no worksheet.")
    return sheets


def _check_size(name: str, content: bytes, max_rows: int) -> None:
    """Calamine allocates each sheet's whole rectangle, and aborts the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.getinfo("xl/workbook.xml")
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to more than {_MAX_UNPACKED_BYTES // 10**6} MB, which is the "
                "limit. Save the table as CSV."
            )
        cells = 0
        for part in archive.infolist():
            xml = archive.read(part)
            if b"sheetData" not in xml:
                continue
            height = max(map(int, _FAR_ROW.findall(xml)), default=0)
            if height > max_rows:
                raise InputError(f"{name} has cells in row {height:,}, past the limit on rows.")
            width = max(map(_column_number, set(_FAR_COLUMN.findall(xml))), default=0)
            if width or height:
                cells += max(width, 26) * (height or _last_row(xml))
        if cells > _MAX_GRID_CELLS:
            raise InputError(
                f"{name} spans more than {_MAX_GRID_CELLS:,} cells, which is the limit. "
                "Delete stray cells far from the table, or save it as CSV."
            )


def _last_row(xml: bytes) -> int:
    return max(map(int, re.findall(rb"""r=["'][A-Za-z]+(\d{1,5})["']""", xml)), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:6]))


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    if sheet.start is not None:
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for number, cells in enumerate(rows, 1):
            yield number, [cell if type(cell) is str else _text(cell) for cell in cells]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(getattr(cell, "value", cell))  # an error cell reads as '#N/A', not as a blank
