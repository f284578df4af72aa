"""Columns of numbers as people type them: either decimal mark, with or without grouping."""

import re
import unicodedata
from dataclasses import replace
from string import ascii_letters

import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.errors import InputError
from dss_core.tables.reading import Table, plain


def _notation(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?", re.A)


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 and 1.234 read both ways

METRES_IN = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("cm", "centimeter", "centimeters", "centimetre", "centimetres"), 0.01),
    **dict.fromkeys(("mm", "millimeter", "millimeters", "millimetre", "millimetres"), 0.001),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
}
_BLANK = ("", "na", "n a", "nan", "null")

_DUMMIES = -np.array([999, 999.25, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999, 9999999])
_HUGE = 1e30  # Geosoft writes -1e32, and GIS tools the largest single-precision number


def is_dummy(values: Floats) -> Bools:
    """Which values are what survey software writes for "no data", in either precision."""
    return np.isin(values, [_DUMMIES, _DUMMIES.astype("f4")]) | (np.abs(values) >= _HUGE)


def read_numbers(table: Table, column: str, *, whole: bool = False) -> Floats:
    """The column's values, with NaN for each cell that is not a finite number."""
    cells = table.columns[column]
    # In a workbook or a comma-separated file, a point can only be a decimal point.
    if table.separator in (None, ",") or not any(map(_EITHER.fullmatch, cells)):
        try:
            return _finite(np.array(cells, float))
        except ValueError:
            pass
    cells = [unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-") for cell in cells]
    fits = {
        mark: np.array([notation.fullmatch(cell) is not None for cell in cells])
        for mark, notation in _NOTATIONS.items()
    }
    mark = _decimal_mark(table, column, cells, fits["."].sum() - fits[","].sum(), whole)
    clean = str.maketrans({" ": "", "'": "", ",": "", ".": "", mark: "."})
    values = [
        cell.translate(clean) if ok else "nan" for cell, ok in zip(cells, fits[mark], strict=True)
    ]
    return _finite(np.array(values, float))


def require_numbers(table: Table, column: str, *, whole: bool = False) -> Floats:
    values = read_numbers(table, column, whole=whole)
    refuse_cells(table, column, np.isnan(values), "a number")
    return values


def refuse_cells(table: Table, column: str, bad: np.ndarray, expected: str) -> None:
    if bad.any():
        rows = np.flatnonzero(bad)
        cell = table.columns[column][rows[0]]
        found = f"'{cell[:40]}'" if cell else "an empty cell"
        raise InputError(
            f"{table.name}, {table.rows(rows)}: column '{column}' needs {expected}, but has "
            f"{found}."
        )


def _decimal_mark(table: Table, column: str, cells: list[str], votes: int, whole: bool) -> str:
    if votes:
        return "." if votes > 0 else ","
    unsure = [i for i, cell in enumerate(cells) if _EITHER.fullmatch(cell)]
    if not unsure:
        return "."
    example = cells[unsure[0]]
    mark, other = (".", ",") if "." in example else (",", ".")
    if whole:
        padded = all(cell.endswith(f"{mark}000") for cell in cells if cell)
        return mark if padded else other
    if (table.separator == ";") == (mark == ","):
        return mark
    raise InputError(
        f"{table.name}, {table.rows(unsure[:1])}: '{example}' in column '{column}' could be a "
        "decimal or a number of thousands. Save the column without thousands separators, "
        "or with more decimals."
    )


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def read_metres(table: Table, column: str) -> Floats:
    """Lengths are in metres unless the header ends in another unit, as 'Depth (cm)' does.

    A cell may give its own unit, as '12 in' does. One that is blank or a dummy gives NaN.
    """
    *_, unit = plain(column).split()
    if unit not in METRES_IN and re.search(r"[(\[]", column):
        raise InputError(f"The unit of '{column}' in {table.name} is unknown; use m, cm, ft or in.")
    split = [_number_and_unit(cell, unit) for cell in table.columns[column]]
    values = read_numbers(replace(table, columns={column: [each for each, _ in split]}), column)
    is_blank = np.array([plain(cell) in _BLANK for cell in table.columns[column]], bool)
    refuse_cells(table, column, np.isnan(values) & ~is_blank, "a number")
    return np.where(is_dummy(values), np.nan, values) * [METRES_IN.get(u, 1) for _, u in split]


def _number_and_unit(cell: str, usual_unit: str) -> tuple[str, str]:
    number = cell.rstrip(ascii_letters)
    unit = cell[len(number) :].lower()
    return (number.strip(), unit) if unit in METRES_IN else (cell, usual_unit)
