"""Tables for download, in which users' text cannot turn into a formula."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from dss_core.errors import InputError

Columns = Mapping[str, Sequence[object]]

_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
_EXACT_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?")  # survives a trip through a float


def to_csv(columns: Columns, separator: str = ",") -> bytes:
    """UTF-8 with a byte-order mark, which Excel needs. A leading ' disarms formulas.

    Where spreadsheets separate cells by semicolons, they expect a decimal comma too.
    """
    text = io.StringIO()
    rows = ([_csv_cell(cell, separator) for cell in row] for row in _rows(columns))
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def to_xlsx(columns: Columns, text_columns: Sequence[str] = ()) -> bytes:
    """Plain numbers become number cells, except in `text_columns`; all else is a text cell."""
    import xlsxwriter  # noqa: PLC0415  (slow to import, and rarely needed)

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for x, (title, cells) in enumerate(columns.items()):
            sheet.set_column(x, x, max(14, len(title) + 2))
            sheet.write_string(0, x, title)
            for y, cell in enumerate(cells, 1):
                text = "" if cell is None else str(cell)
                if title not in text_columns and len(text) <= 15 and _EXACT_NUMBER.fullmatch(text):
                    sheet.write_number(y, x, float(text))
                elif text:
                    sheet.write_string(y, x, text)
    return content.getvalue()


def table_bytes(
    name: str, columns: Columns, text_columns: Sequence[str] = (), separator: str = ","
) -> bytes:
    """XLSX if the name ends that way, otherwise CSV."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".xls", ".ods", ".pdf", ".h5", ".toml"):
        raise InputError(f"A table cannot be written as {name}; end its name in .csv or .xlsx.")
    if suffix == ".xlsx":
        return to_xlsx(columns, text_columns)
    return to_csv(columns, "\t" if suffix == ".tsv" else separator)


def _rows(columns: Columns) -> Iterator[Sequence[object]]:
    yield list(columns)
    yield from zip(*columns.values(), strict=True)


def _csv_cell(cell: object, separator: str) -> object:
    if isinstance(cell, float) and separator == ";":
        return str(cell).replace(".", ",")
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
