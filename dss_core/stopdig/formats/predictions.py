"""The columns in which a dig list says how it was ranked, and what lies at each flag."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.errors import InputError
from dss_core.stopdig.usability import Predictions
from dss_core.tables.numbers import read_numbers
from dss_core.tables.reading import Table, header_key

# Each of these stands in one row, whichever it is.
LIBRARY, SENSOR, DRIFT = "ranked_library", "ranked_sensor", "background_drift"
OF_THE_RANKING = (LIBRARY, SENSOR, DRIFT)
OVERRIDE = "override"
_OF_AN_ANOMALY = (
    "best_match", "depth_m", "offset_m", "coherence", "source_easting", "source_northing", OVERRIDE,
)  # fmt: skip
BETWEEN_TYPES = " | "


def prediction_headers(headers: Iterable[str]) -> dict[str, str]:
    """How a file spells each of these columns. A list with no library is not one of ours."""
    by_key = {header_key(header): header for header in headers}
    if header_key(LIBRARY) not in by_key:
        return {}
    names = (*OF_THE_RANKING, *_OF_AN_ANOMALY)
    return {name: by_key[header_key(name)] for name in names if header_key(name) in by_key}


def read_predictions(table: Table, ids: list[str], rows: Ints) -> Predictions | None:
    """`rows` holds each entry's row, which is past the end where the file lacks it."""
    if not (headers := prediction_headers(table.columns)):
        return None
    absent = len(rows) - len(table.row_numbers)

    def texts(name: str) -> list[str]:
        cells = [*table.columns[headers[name]], *[""] * absent] if name in headers else None
        return [cells[row] for row in rows.tolist()] if cells else [""] * len(rows)

    def numbers(name: str) -> Floats:
        """These bear on no verdict, so a column that cannot be read costs only itself."""
        values = np.full(len(rows), np.nan)
        with suppress(InputError, KeyError):
            values[: len(table.row_numbers)] = read_numbers(table, headers[name])
        return values[rows]

    stated = [cell for cell in texts(LIBRARY) if cell]
    if not stated:
        raise InputError(
            f"The column '{headers[LIBRARY]}' of {table.name} is empty. Its one cell names the "
            "munitions that were looked for; restore it, or download the list again."
        )
    drift = numbers(DRIFT)
    return Predictions(
        library=tuple(name.strip() for name in stated[0].split(BETWEEN_TYPES.strip())),
        sensor=max(texts(SENSOR)),
        drift=None if np.isnan(drift).all() else float(np.nanmax(drift)),
        best_match=texts("best_match"),
        depth_m=numbers("depth_m"),
        offset_m=numbers("offset_m"),
        coherence=numbers("coherence"),
        source_m=np.column_stack([numbers("source_easting"), numbers("source_northing")]),
        overrides={name: why for name, why in zip(ids, texts(OVERRIDE), strict=True) if why},
    )
