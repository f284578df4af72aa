"""The three ways into site difficulty: metrics, polarizabilities and soundings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import h5py
import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.formats import AXES, ID, TIME, milliseconds_in
from dss_core.emi.library import MeasuredItem, built_in_items
from dss_core.emi.matching import in_order
from dss_core.emi.measured_noise import background_std, without_outliers
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError, check_range, look_up
from dss_core.survey.anomalies import Anomalies, Batch
from dss_core.survey.ddd import CHANNELS, METRICS, NEEDED, SiteMetrics
from dss_core.survey.formats.soundings import NO_DATA, SoundingsFile
from dss_core.tables.numbers import read_numbers, refuse_cells, require_numbers
from dss_core.tables.reading import MAX_ROWS, Source, plain, read_named_columns
from dss_core.tables.workbooks import is_workbook

Kind = Literal["metrics", "polarizabilities", "soundings"]

_BATCH_VALUES = 170_000  # 64 MetalMapper soundings
_MOST_OBJECTS = 6


def kind_of(path: Path, name: str) -> Kind:
    """By the names at the head of the file."""
    head = Source.from_path(path, 20_000)
    if h5py.is_hdf5(path):
        return "soundings"
    if is_workbook(head.content):
        table, _ = read_named_columns(
            Source(name, Source.from_path(path).content),
            {},
            AXES | dict.fromkeys(METRICS, ()),
            MAX_ROWS,
        )
        words = set(map(plain, table.columns))
    else:
        words = set(plain(head.text()).split())
    if words & {"transmitter", "tx"} and words & {"receiver", "rx"}:
        return "soundings"
    if words & {"zmos", "msnr"}:
        return "metrics"
    if "l1" in words:
        return "polarizabilities"
    raise InputError(
        f"{name} has no columns for soundings (transmitter, receiver), polarizabilities (L1) or "
        "metrics (ZMOS). "
        "If it holds dig results, add it as ground truth."
    )


def read_metrics(source: Source) -> list[SiteMetrics]:
    """A row for each site. Other columns, such as a `ddd`, are ignored."""
    names = {name: (label, f"{name} best", f"{label} best") for name, (label, _) in METRICS.items()}
    optional = {"site": ("name", "site_name"), "pol_uncertainty": names["pol_uncertainty"]}
    table, headers = read_named_columns(
        source, {name: names[name] for name in NEEDED}, optional, 1000
    )
    columns = {name: read_numbers(table, headers[name]) for name in METRICS if name in headers}
    for name in NEEDED:
        most = CHANNELS if name.endswith("reliability") else 1e9
        refuse_cells(
            table,
            headers[name],
            ~((columns[name] >= 1e-9) & (columns[name] <= most)),
            f"a number above 0 and at most {most:,.0f}",
        )
    sites = table.columns[headers["site"]] if "site" in headers else [""] * len(table.row_numbers)
    return [
        SiteMetrics(
            site or f"Row {row}",
            {name: float(values[i]) for name, values in columns.items() if np.isfinite(values[i])},
        )
        for i, (site, row) in enumerate(zip(sites, table.row_numbers, strict=True))
    ]


def read_polarizabilities(source: Source) -> tuple[list[str], Floats, Anomalies]:
    """A row for each anomaly, object and gate. Returns the IDs, the gates and the curves."""
    table, headers = read_named_columns(
        source, ID | TIME | AXES, {"object": ("model", "solution")}, MAX_ROWS
    )
    names = table.columns[headers["id"]]
    refuse_cells(table, headers["id"], np.array([not name for name in names]), "an ID")
    times = require_numbers(table, headers["time_ms"]) * milliseconds_in(headers["time_ms"])
    refuse_cells(table, headers["time_ms"], times <= 0, "a time above zero")
    distinct, gate, often = np.unique(times, return_inverse=True, return_counts=True)
    usual = often > often.max() / 2
    check_range(
        f"The number of gates that the anomalies of {source.name} share", usual.sum(), 6, 200
    )

    objects: dict[str, dict[str, int]] = {}
    labels = table.columns[headers["object"]] if "object" in headers else [""] * len(names)
    slot = np.array(
        [
            (own := objects.setdefault(name, {})).setdefault(label, len(own))
            for name, label in zip(names, labels, strict=True)
        ]
    )
    check_range(
        f"The number of objects of one anomaly in {source.name}", slot.max() + 1, 1, _MOST_OBJECTS
    )
    index = {name: i for i, name in enumerate(objects)}
    anomaly = np.array([index[name] for name in names])
    check_range(
        f"The rows that {source.name} would need for its anomalies",
        len(index) * usual.sum(),
        1,
        3 * len(names),
    )

    curves = np.full((len(index), slot.max() + 1, 3, usual.sum()), np.nan)
    at = (
        anomaly[usual[gate]],
        slot[usual[gate]],
        slice(None),
        (np.cumsum(usual) - 1)[gate[usual[gate]]],
    )
    curves[at] = np.column_stack([read_numbers(table, headers[axis]) for axis in AXES])[usual[gate]]
    curves[np.isin(curves, NO_DATA)] = np.nan
    rows = np.zeros(curves.shape[:2], np.int64)
    np.add.at(rows, (anomaly, slot), 1)
    whole = (
        (np.abs(curves) < 1e30).all(axis=(2, 3))
        & (np.abs(curves).max(axis=3).min(axis=2) > 1e-30)
        & (rows == usual.sum())
    )
    bad = np.any((rows > 0) & ~whole, axis=1)
    curves[bad] = np.nan
    weights = np.sqrt(distinct[usual])
    problems = np.where(bad, "values are missing, repeated, zero or not numbers", "").tolist()
    ordered = (in_order(curves * weights) / weights).astype("f4")
    return [*index], distinct[usual], Anomalies(problems, ordered, np.full(rows.shape, np.nan))


def library_for(
    name: str,
    time_ms: Floats,
    items: Sequence[str],
    own: Sequence[MeasuredItem],
    to_built_in: float | None,
) -> dict[str, Floats]:
    """The munitions to look for, in the site's units. With none named, all the built-in ones."""
    chosen = [
        look_up("item", item, built_in_items())
        for item in items or ([] if own else built_in_items())
    ]
    if chosen and to_built_in is None:
        raise InputError(
            f"The units of {name} are unknown, so it cannot be matched to the built-in library. "
            "Give the factor "
            "to the built-in units (--to-built-in), or a library in its own units (--library).",
            field="to_built_in",
        )
    check_range("to_built_in", 1 if to_built_in is None else to_built_in, 1e-30, 1e30)
    library = {item.name: item.curves(time_ms) / (to_built_in or 1) for item in chosen}
    return library | {item.name: item.curves(time_ms) for item in own}


@dataclass(frozen=True)
class Batches(Sequence[Batch]):
    """A file's soundings, less their mean background. A batch is read only when it is asked for."""

    file: SoundingsFile
    sensor: Sensor
    n_anomalies: int

    @cached_property
    def background(self) -> tuple[Floats, Floats]:
        """Its mean, and the standard deviation at each gate of a sounding with that taken off."""
        empty = without_outliers(self.file.backgrounds())
        std = background_std(empty) * np.sqrt(1 + 1 / len(empty))
        return empty.mean(axis=0), std

    @property
    def notes(self) -> list[str]:
        every = self.file.backgrounds()
        dropped = len(every) - len(without_outliers(every))
        return [
            f"{dropped} of {len(every)} backgrounds differ sharply from the rest, and were left "
            "out."
        ] * bool(dropped)

    @cached_property
    def _size(self) -> int:
        return max(1, _BATCH_VALUES // (self.sensor.n_pairs * len(self.sensor.time_ms)))

    def __len__(self) -> int:
        return (self.n_anomalies + self._size - 1) // self._size

    def __getitem__(self, index: Any) -> Any:
        if not 0 <= index < len(self):
            raise IndexError(index)
        return self.between(index * self._size, (index + 1) * self._size)

    def between(self, start: int, stop: int) -> Batch:
        mean, std = self.background
        raw = self.file.read(start, stop)
        return Batch(
            self.sensor, std, raw - mean, np.any(np.all(raw == raw[:, :1], axis=1), axis=1)
        )
