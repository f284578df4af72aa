"""A user's own equipment: tables of polarizabilities or of noise, and a sensor as TOML."""

import re
import tomllib
from pathlib import PurePath
from typing import Any

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.library import MeasuredItem
from dss_core.emi.noise import MeasuredNoise
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.records import parse
from dss_core.tables.numbers import is_dummy, refuse_cells, require_numbers
from dss_core.tables.reading import Source, Table, read_named_columns

TIME = {"time_ms": ("time", "t", "gate_time", "time_us", "time_s")}
ID = {"id": ("target_id", "anomaly_id")}
AXES: dict[str, tuple[str, ...]] = {"L1": (), "L2": (), "L3": ()}
_MAX_TOML_BYTES = 5_000_000
_MS_IN = {
    "ms": 1,
    "us": 1e-3,
    "μs": 1e-3,
    "s": 1e3,
    "sec": 1e3,
    "msec": 1,
    "usec": 1e-3,
    "seconds": 1e3,
    "milliseconds": 1,
    "microseconds": 1e-3,
}


def milliseconds_in(header: str) -> float:
    """Times are in ms unless the header ends in another unit, as 'time (us)' or 'time_s' do."""
    *_, unit = re.findall(r"[^\W_]+", header.casefold())
    if unit not in _MS_IN and re.search(r"[(\[]", header):
        raise InputError(f"The unit of '{header}' is unknown; use ms, us or s.")
    return _MS_IN.get(unit, 1)


def positive_numbers(table: Table, header: str) -> Floats:
    values = require_numbers(table, header)
    refuse_cells(table, header, (values <= 0) | is_dummy(values), "a measured number above zero")
    return values


def read_library(source: Source, to_built_in: float | None = None) -> list[MeasuredItem]:
    """Columns time_ms, L1, L2 and L3. Without an item column, the file's name names the item."""
    table, headers = read_named_columns(source, TIME | AXES, {"item": ("name",)})
    time_ms, *axes = (positive_numbers(table, headers[role]) for role in (*TIME, *AXES))
    time_ms *= milliseconds_in(headers["time_ms"])
    names = np.full(len(time_ms), PurePath(source.name).stem)
    if "item" in headers:
        names = np.array(table.columns[headers["item"]])
        refuse_cells(table, headers["item"], names == "", "a name")
    items = []
    for name in dict.fromkeys(names.tolist()):
        rows = np.flatnonzero(names == name)
        rows = rows[np.argsort(time_ms[rows])]
        time, first, second, third = (tuple(column[rows].tolist()) for column in (time_ms, *axes))
        items.append(MeasuredItem(name, time, first, second, third, to_built_in))
    return items


def read_noise(source: Source, to_built_in: float | None = None) -> MeasuredNoise:
    table, headers = read_named_columns(
        source, TIME | {"std": ("sd", "sigma", "standard_deviation", "noise")}
    )
    time_ms = positive_numbers(table, headers["time_ms"]) * milliseconds_in(headers["time_ms"])
    order, std = np.argsort(time_ms), positive_numbers(table, headers["std"])
    return MeasuredNoise(
        tuple(time_ms[order].tolist()), tuple(std[order].tolist()), to_built_in=to_built_in
    )


def read_toml(source: Source) -> dict[str, Any]:
    if len(source.content) > _MAX_TOML_BYTES:
        raise InputError(f"{source.name} is over the limit of {_MAX_TOML_BYTES // 10**6} MB.")
    try:
        return tomllib.loads(source.text())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid TOML: {error}.") from error


def is_sensor_file(sensor: object) -> bool:
    """A sensor is given by a built-in one's name, or by the name of its TOML file."""
    return isinstance(sensor, str | PurePath) and str(sensor).lower().endswith(".toml")


def read_sensor(source: Source) -> Sensor:
    return parse(read_toml(source), Sensor)
