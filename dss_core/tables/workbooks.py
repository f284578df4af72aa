"""The sheets of an XLSX, ODS or XLS workbook as rows of text."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from dss_core.errors import InputError
from dss_core.tables.workbook_parts import Cell, SheetFacts, inspect

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_OFFICE))


class Sheet:
    """A worksheet, which is loaded when its rows are first asked for."""

    def __init__(
        self, file_name: str, book: CalamineWorkbook, name: str, hidden: bool, facts: SheetFacts
    ) -> None:
        self._file_name, self._book, self._name = file_name, book, name
        self.hidden, self._facts = hidden, facts

    @property
    def uncalculated(self) -> set[int]:
        """The places in a row of the cells whose formulas hold placeholders."""
        return {column - self._margin for column in self._facts.uncalculated}

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's number and cells. A cell merged over several rows stands in each of them."""
        sheet, merged = self._loaded
        if sheet.start is None:
            return
        starting = defaultdict(list)
        for (first_row, column), (last_row, _) in merged:
            starting[first_row].append((column - self._margin, last_row))
        carried: list[tuple[int, int, str]] = []
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for row, values in enumerate(rows):
            cells = [cell if type(cell) is str else _text(cell) for cell in values]
            if merged:
                carried = [each for each in carried if row <= each[1]]
                carried += [(c, last, cells[c]) for c, last in starting[row] if 0 <= c < len(cells)]
                for column, _, text in carried:
                    cells[column] = text
            yield row + 1, cells

    @property
    def _margin(self) -> int:
        """Calamine leaves out the empty columns on the left, though not the empty rows above."""
        return (self._loaded[0].start or (0, 0))[1]

    @cached_property
    def _loaded(self) -> tuple[CalamineSheet, list[tuple[Cell, Cell]]]:
        with _reading(self._file_name):
            try:
                sheet = self._book.get_sheet_by_name(self._name, load_merged_cells=True)
            except MergedCellsNotSupported:
                sheet = self._book.get_sheet_by_name(self._name, load_merged_cells=False)
                return sheet, self._facts.merged
            return sheet, sheet.merged_cell_ranges


def read_sheets(name: str, content: bytes, max_rows: int) -> dict[str, Sheet]:
    with _reading(name):
        facts: dict[str, SheetFacts] = {}
        if content.startswith(_ZIP):
            content, facts = inspect(name, content, max_rows)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {
        about.name: Sheet(
            file_name=name,
            book=book,
            name=about.name,
            hidden=about.visible != SheetVisibleEnum.Visible,
            facts=facts.get(about.name, SheetFacts()),
        )
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet
    }
    if not sheets:
        raise InputError(f"{name} has no worksheet.")
    return sheets


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except PasswordError as error:
        raise InputError(f"{name} has a password. Save a copy without one.") from error
    except (CalamineError, ParseError, *ZIP_ERRORS) as error:
        raise InputError(
            f"{name} is not a complete XLSX, ODS or XLS workbook, or it has a password ({error})."
        ) from error


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(getattr(cell, "value", cell))  # an error cell reads as '#N/A', not as a blank
