"""Polarizabilities that other software has found, as a table or as an array."""

from dataclasses import replace
from itertools import compress

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.sources import MODEL
from dss_core.emi.formats import AXES, milliseconds_in
from dss_core.emi.matching import in_order
from dss_core.errors import InputError, check_range
from dss_core.survey.anomalies import Anomalies
from dss_core.survey.formats.columns import POLARIZABILITIES, is_aside
from dss_core.survey.inputs import Polarizabilities
from dss_core.tables.numbers import is_dummy, read_numbers, refuse_cells, require_numbers
from dss_core.tables.reading import MAX_ROWS, Source, Table, read_named_columns
from dss_core.tables.writing import table_bytes

_MOST_OBJECTS = 6
_FEWEST_GATES, _MOST_GATES = 6, 200


def read_polarizabilities(source: Source) -> Polarizabilities:
    """A row for each anomaly, object and gate."""
    table, headers = read_named_columns(
        source, POLARIZABILITIES, {"object": ("model", "solution")}, MAX_ROWS
    )
    table = _without_asides(table, headers)
    names = table.columns[headers["id"]]
    refuse_cells(table, headers["id"], np.array([not name for name in names]), "an ID")
    times = require_numbers(table, headers["time_ms"]) * milliseconds_in(headers["time_ms"])
    refuse_cells(table, headers["time_ms"], times <= 0, "a time above zero")

    # The gates are the times that most anomalies share. A stray one spoils only its own anomaly.
    distinct, often = np.unique(times, return_counts=True)
    time_ms = distinct[often > often.max() / 2]
    gates = len(time_ms)
    shared = f"The number of gates that the anomalies of {source.name} share"
    check_range(shared, gates, _FEWEST_GATES, _MOST_GATES)

    labels = table.columns[headers["object"]] if "object" in headers else [""] * len(names)
    ids, anomaly, slot = _numbered(names, labels)
    objects = slot.max() + 1
    check_range(f"The number of objects of one anomaly in {source.name}", objects, 1, _MOST_OBJECTS)
    needed = f"The rows that {source.name} would need for its anomalies"
    check_range(needed, len(ids) * gates, 1, 3 * len(names))

    values = np.column_stack([read_numbers(table, headers[axis]) for axis in AXES])
    on_a_gate = np.isin(times, time_ms)
    gate = np.searchsorted(time_ms, times[on_a_gate])
    curves = np.full((len(ids), objects, 3, gates), np.nan)
    curves[anomaly[on_a_gate], slot[on_a_gate], :, gate] = values[on_a_gate]
    rows = np.zeros((len(ids), objects), np.int64)
    np.add.at(rows, (anomaly, slot), 1)
    curves[rows != gates] = np.nan
    return _survey(source.name, ids, time_ms, curves, present=rows > 0)


def polarizabilities_of(
    name: str, ids: list[str], time_ms: Floats, curves: Floats
) -> Polarizabilities:
    """From (anomaly, axis, gate), or (anomaly, object, axis, gate) with NaN for absent objects."""
    given = curves.shape
    if curves.ndim == 3:
        curves = curves[:, None]
    if curves.ndim != 4 or (len(curves), *curves.shape[2:]) != (len(ids), 3, len(time_ms)):
        raise InputError(
            f"{name}: polarizabilities must be (anomaly, axis, gate) or (anomaly, object, axis, "
            f"gate), with {len(ids):,} anomalies, 3 axes and {len(time_ms)} gates, not {given}."
        )
    check_range(f"The number of gates in {name}", len(time_ms), _FEWEST_GATES, _MOST_GATES)
    check_range(f"The number of objects in {name}", curves.shape[1], 1, _MOST_OBJECTS)
    if not np.all(np.diff(time_ms, prepend=0) > 0):
        raise InputError(f"The times of {name} must be positive and must not repeat or fall.")
    present = np.asarray(~np.isnan(curves).all(axis=(2, 3)))
    return _survey(name, ids, time_ms, curves, present=present)


def _without_asides(table: Table, headers: dict[str, str]) -> Table:
    names, has_time = (
        table.columns[headers["id"]],
        ~np.isnan(read_numbers(table, headers["time_ms"])),
    )
    kept = [
        not is_aside(name, headers["id"], has_time=timed)
        for name, timed in zip(names, has_time.tolist(), strict=True)
    ]
    if not any(kept):
        raise InputError(f"{table.name} has no rows of data under a header row.")
    columns = {header: [*compress(cells, kept)] for header, cells in table.columns.items()}
    return replace(table, columns=columns, row_numbers=[*compress(table.row_numbers, kept)])


def _numbered(names: list[str], labels: list[str]) -> tuple[list[str], Ints, Ints]:
    """The distinct IDs; and for each row, its anomaly and its object within that anomaly."""
    objects: dict[str, dict[str, int]] = {}
    slots = []
    for name, label in zip(names, labels, strict=True):
        own = objects.setdefault(name, {})
        slots.append(own.setdefault(label, len(own)))
    index = {name: i for i, name in enumerate(objects)}
    return [*index], np.array([index[name] for name in names]), np.array(slots)


def _survey(
    name: str, ids: list[str], time_ms: Floats, curves: Floats, *, present: Bools
) -> Polarizabilities:
    """One faulty object makes its whole anomaly cannot-analyze: it could be the munition."""
    complete = (np.isfinite(curves) & ~is_dummy(curves)).all(axis=(2, 3))
    no_axis_is_zero = np.abs(curves).max(axis=3).min(axis=2) > 1e-30
    faulty = np.any(present & ~(complete & no_axis_is_zero), axis=1) | ~present.any(axis=1)
    curves = np.where(faulty[:, None, None, None], np.nan, curves)
    weights = np.sqrt(time_ms)  # the inverse of the usual noise, as an inversion orders its axes
    anomalies = Anomalies(
        problems=np.where(faulty, "values are missing, repeated, zero or not numbers", "").tolist(),
        polarizabilities=(in_order(curves * weights) / weights).astype("f4"),
        depth_m=np.full(present.shape, np.nan),
    )
    return Polarizabilities(
        name=name, ids=ids, time_ms=time_ms, to_built_in=None, anomalies=anomalies
    )


def polarizability_table(
    name: str, ids: list[str], time_ms: Floats, curves: Floats, n_objects: Ints | None
) -> bytes:
    """From (anomaly, object, axis, gate): the model of `n_objects`, or else every object."""
    is_kept = ~np.isnan(curves[:, :, 0, 0])
    if n_objects is not None:
        is_kept &= n_objects[:, None] - 1 == MODEL
    anomaly, _ = np.nonzero(is_kept)
    if name.lower().endswith(".xlsx"):
        check_range("The number of rows of a workbook", len(anomaly) * len(time_ms), 0, MAX_ROWS)
    columns: dict[str, list[object]] = {
        "id": np.repeat(np.array(ids, object)[anomaly], len(time_ms)).tolist(),
        "object": np.repeat(np.cumsum(is_kept, axis=1)[is_kept], len(time_ms)).tolist(),
        "time_ms": np.tile(_to_six_figures(time_ms), len(anomaly)).tolist(),
    }
    for axis, values in zip(AXES, np.moveaxis(curves[is_kept], 1, 0), strict=True):
        columns[axis] = _to_six_figures(values.ravel().astype(float)).tolist()
    return table_bytes(name, columns, ["id"])


def _to_six_figures(values: Floats) -> Floats:
    scale = 10 ** (5 - np.floor(np.log10(np.abs(values) + 1e-37)))
    return np.asarray(np.rint(values * scale) / scale)
