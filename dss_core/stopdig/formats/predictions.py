"""The columns in which a dig list says how it was ranked, and what lies at each flag."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple

import msgspec
import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.emi.munition_types import type_key
from dss_core.errors import InputError
from dss_core.stopdig.controls import LEAST_SHARE, KnownItem
from dss_core.stopdig.holes import Expected
from dss_core.stopdig.usability import Predictions
from dss_core.tables.numbers import read_numbers
from dss_core.tables.reading import Table, header_key
from dss_core.tables.writing import Columns

# Each of these stands in one row, whichever it is.
LIBRARY, SENSOR, DRIFT, SMALLEST, KNOWN_ITEMS, SELF_CHECKS, SCALE_DOUBT = OF_THE_RANKING = (
    "ranked_library", "ranked_sensor", "background_drift", "ranked_smallest", "ranked_known_items",
    "ranked_self_checks", "ranked_scale_doubt",
)  # fmt: skip
OVERRIDE, MATCH_SIZE, OTHER_OBJECTS = "override", "match_size", "other_objects"
_OF_AN_ANOMALY = (
    "best_match", MATCH_SIZE, "depth_m", "offset_m", "coherence", "source_easting",
    "source_northing", "reason", OTHER_OBJECTS, OVERRIDE,
)  # fmt: skip
BETWEEN_TYPES = " | "
_MOST_KNOWN_ITEMS = 250  # so that their cell fits a spreadsheet
_SAYS_IT_MATCHES = re.compile(
    r"(?P<second>a second object )?matches (?!no munition)(?P<item>.+?)(, which was not .*)?"
)


def prediction_headers(headers: Iterable[str]) -> dict[str, str]:
    """How a file spells each of these columns. A list with no library is not one of ours."""
    by_key = {header_key(header): header for header in headers}
    if header_key(LIBRARY) not in by_key:
        return {}
    names = (*OF_THE_RANKING, *_OF_AN_ANOMALY)
    return {name: by_key[header_key(name)] for name in names if header_key(name) in by_key}


def for_the_controls(columns: Columns) -> str:
    """How many cells each column fills, of those that can withhold a stop."""
    headers = prediction_headers(columns)
    needed = (LIBRARY, SMALLEST, SCALE_DOUBT, KNOWN_ITEMS, "best_match", MATCH_SIZE, "depth_m")
    filled = {
        name: sum(cell not in (None, "") for cell in columns[headers[name]])
        for name in needed
        if name in headers
    }
    return "".join(f" {name} {n}" for name, n in filled.items() if n)


def known_items_cell(items: Sequence[KnownItem]) -> str:
    """Of very many, some are taken evenly."""
    rows = [astuple(each) for each in items[:: len(items) // _MOST_KNOWN_ITEMS + 1]]
    return msgspec.json.encode(rows).decode() if rows else ""


class _Cells:
    """A list's columns of predictions, over its rows and then any anomalies that it lacks."""

    def __init__(self, table: Table, n: int) -> None:
        self.table, self.headers, self.n = table, prediction_headers(table.columns), n

    def texts(self, name: str) -> list[str]:
        cells = self.table.columns[self.headers[name]] if name in self.headers else []
        return [*cells, *[""] * (self.n - len(cells))]

    def one(self, name: str) -> str:
        return max(self.texts(name))

    def types(self, name: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.one(name).split(BETWEEN_TYPES.strip()))))

    def numbers(self, name: str) -> Floats:
        """A column that cannot be read costs only itself."""
        values = np.full(self.n, np.nan)
        with suppress(InputError, KeyError):
            values[: len(self.table.row_numbers)] = read_numbers(self.table, self.headers[name])
        return values


def read_predictions(
    table: Table, ids: list[str], share: Floats | None
) -> tuple[Predictions | None, dict[int, Expected]]:
    """For each of the list's rows; and the munitions that the ranking was sure of, by their row."""
    cells = _Cells(table, len(ids))
    if not cells.headers:
        return None, {}
    if not (library := cells.types(LIBRARY)):
        raise InputError(
            f"The column '{cells.headers[LIBRARY]}' of {table.name} is empty. Its one cell names "
            "the munitions that were looked for; restore it, or download the list again."
        )
    best_match, size = cells.texts("best_match"), cells.numbers(MATCH_SIZE)
    depth_m = cells.numbers("depth_m")
    source_m = np.column_stack([cells.numbers("source_easting"), cells.numbers("source_northing")])
    is_plain, by_another = size > 0, dict[int, str]()
    if not cells.one(SMALLEST):
        is_plain, by_another = _matches_by_reason(cells, share)
    expected = {}
    for row in np.flatnonzero(is_plain & (share is None or share >= LEAST_SHARE)).tolist():
        if row in by_another:
            best_match[row] = by_another[row]
            expected[row] = Expected(best_match[row], depth_m=np.nan, place_m=(np.nan, np.nan))
        else:
            easting, northing = source_m[row].tolist()
            expected[row] = Expected(best_match[row], depth_m[row].item(), (easting, northing))
    drift = cells.numbers(DRIFT)
    predicted = Predictions(
        library=library,
        sensor=cells.one(SENSOR),
        drift=None if np.isnan(drift).all() else float(np.nanmax(drift)),
        smallest=cells.types(SMALLEST),
        known_items=_known_items(table.name, cells.one(KNOWN_ITEMS)),
        self_checks=cells.one(SELF_CHECKS),
        scale_doubt=cells.one(SCALE_DOUBT),
        best_match=best_match,
        is_plain=is_plain,
        match_size=np.where(size > 0, size, np.nan),
        depth_m=depth_m,
        offset_m=cells.numbers("offset_m"),
        coherence=cells.numbers("coherence"),
        source_m=source_m,
        overrides={name: why for name, why in zip(ids, cells.texts(OVERRIDE), strict=True) if why},
    )
    return predicted, expected


def _matches_by_reason(cells: _Cells, share: Floats | None) -> tuple[Bools, dict[int, str]]:
    """For a list with no `match_size`: which rows match, by their reasons or else by their ranks.

    Such a row may describe another object than the one that matched, if its reason names a second
    object or another munition. That munition is returned too, by the row.
    """
    if share is not None and not cells.one("reason"):  # it was ranked by another classifier
        return share >= LEAST_SHARE, {}
    said = [*map(_SAYS_IT_MATCHES.fullmatch, cells.texts("reason"))]
    by_another = {
        row: why["item"]
        for row, (why, nearest) in enumerate(zip(said, cells.texts("best_match"), strict=True))
        if why and (why["second"] or type_key(why["item"]) != type_key(nearest))
    }
    return np.array([*map(bool, said)]), by_another


def _known_items(name: str, cell: str) -> tuple[KnownItem, ...]:
    try:
        rows = msgspec.json.decode(
            cell or "[]", type=list[tuple[str, str, str, float | None, float]]
        )
    except msgspec.DecodeError as error:
        raise InputError(
            f"The cell of '{KNOWN_ITEMS}' in {name} has been edited. Download the list again."
        ) from error
    return tuple(KnownItem(*row) for row in rows)
