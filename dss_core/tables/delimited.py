"""The rows of a text table: CSV, TSV, or the space-separated XYZ of Geosoft."""

import csv
import io
import re
from collections.abc import Iterator

from dss_core.errors import InputError

Row = tuple[int, list[str]]  # its number, as the user's editor shows it, and its cells

SEPARATORS, SPACES = ",;\t|", " "
# A comment, or the label that Geosoft puts before each line of a survey.
_NOT_DATA = re.compile(r"/.*|# .*|(?:line|tie|flight|date)\s+[\w.:/-]+", re.I)
_END = "\N{END OF TEXT}"


def split(name: str, text: str, separator: str) -> Iterator[Row]:
    """As a spreadsheet would, except that a quotation mark may not swallow the rows after it."""
    if separator == SPACES:
        yield from enumerate(map(_words, text.splitlines()), 1)
        return
    stream = io.StringIO(f"{text}\n{_END}", newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and _swallows_rows(cells, separator):
                raise csv.Error("it takes in the rows after it")
            if len(cells) == 1 and (cells[0] == _END or _NOT_DATA.fullmatch(cells[0].strip())):
                cells.clear()
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number}: a quotation mark is unmatched ({error}). If it is a ditto "
            "mark, write the value out."
        ) from error


def _words(line: str) -> list[str]:
    """The header of an XYZ file is a comment, and is told from the others by its names."""
    line = line.strip()
    if line.startswith("/"):
        return [f"/{word}" for word in line.lstrip("/").split()]
    return [] if _NOT_DATA.fullmatch(line) else line.split()


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds rows of the table, as between two ditto marks.

    In a note of several lines, a space follows each comma.
    """
    bare_separator = re.compile(f"{re.escape(separator)}(?! )")
    for column, cell in enumerate(cells):
        first, *later = cell.splitlines() or [""]
        opens_on_nothing = not first.strip() or first.startswith(separator)
        for line in later:
            found = line.count(separator) if opens_on_nothing else len(bare_separator.findall(line))
            if line == _END or found >= max(column, 1):
                return True
    return False
