"""Scenarios as TOML. A saved scenario holds all its data; one written by hand may name files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tomli_w
from msgspec.structs import replace

from dss_core.emi.formats import is_sensor_file, read_library, read_noise, read_toml
from dss_core.emi.library import MeasuredItem, find_item
from dss_core.emi.noise import MeasuredNoise
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.forecast.scenario import IDEAL, Scenario
from dss_core.records import Record, parse
from dss_core.tables.reading import Source

FORMAT = 3
_MOST_SOUNDINGS = 200  # that noise is measured from


class NoiseFile(Record, frozen=True):
    """A table of standard deviations, background soundings, or soundings of one known item."""

    file: str
    holds: str = "std"
    known_item: str | None = None
    to_built_in: float | None = None


class _LibraryFile(Record, frozen=True):
    file: str
    to_built_in: float | None = None


def read_scenario(source: Source, folder: Path | None = None) -> Scenario:
    """Named files lie in `folder`. An upload has none, so it cannot read the server's."""

    def beside(name: str) -> Path:
        if folder is None:
            raise InputError(
                f"{source.name} names the file '{name}'. Remove that, and upload the file under "
                "“Your own data”."
            )
        return folder / name

    data = read_toml(source)
    version = data.pop("format", FORMAT)
    if version not in range(1, FORMAT + 1):
        raise InputError(
            f"{source.name} has format {version}, and this version reads up to format {FORMAT}. "
            "Upgrade uxo-dss."
        )
    if version == 1:
        data.setdefault("imperfections", IDEAL)
    if version < 3:
        data.setdefault("features", "L123")
    if is_sensor_file(data.get("sensor")):
        data["sensor"] = read_toml(Source.from_path(beside(data["sensor"])))
    if isinstance(data.get("library"), list):
        data["library"] = [item for entry in data["library"] for item in _items(entry, beside)]
    if isinstance(data.get("noise"), dict) and "file" in data["noise"]:
        named = parse(data["noise"], NoiseFile)
        data["noise"] = plain_data(noise_from_file(named, beside(named.file), data))
    return parse(data, Scenario)


def load_scenario(path: Path) -> Scenario:
    return read_scenario(Source.from_path(path), path.parent)


def files_of(path: Path) -> list[Path]:
    """A scenario's own file, and those that it names for its sensor, noise and library."""
    data = read_toml(Source.from_path(path))
    library = data.get("library")
    tables = [data.get("noise"), *(library if isinstance(library, list) else [])]
    names = [table["file"] for table in tables if isinstance(table, dict) and "file" in table]
    if is_sensor_file(data.get("sensor")):
        names.append(data["sensor"])
    return [path, *(path.parent / str(name) for name in names)]


def _items(entry: object, beside: Callable[[str], Path]) -> list[object]:
    if not (isinstance(entry, dict) and "file" in entry):
        return [entry]
    named = parse(entry, _LibraryFile)
    return [
        plain_data(item)
        for item in read_library(Source.from_path(beside(named.file)), named.to_built_in)
    ]


def noise_from_file(named: NoiseFile, path: Path, scenario: dict[str, Any]) -> MeasuredNoise:
    """`scenario` is plain data, and gives the sensor and the library."""
    if named.known_item is not None and named.holds != "known item":
        raise InputError('known_item applies only with holds = "known item".', field="known_item")
    if named.holds == "std":
        return read_noise(Source(named.file, Source.from_path(path).content), named.to_built_in)
    if named.holds not in ("backgrounds", "known item"):
        raise InputError(f"holds is '{named.holds}'; use std, backgrounds or known item.")
    # These load numba and h5py, which most scenarios do not need in order to be read.
    from dss_core.emi import measured_noise as measured  # noqa: PLC0415
    from dss_core.survey.formats.soundings import read_recording  # noqa: PLC0415

    recording = read_recording(named.file, path)
    backgrounds, data = recording.complete_backgrounds(), recording.read(0, _MOST_SOUNDINGS)
    data = data[np.isfinite(data).all(axis=(1, 2))]
    if named.holds == "backgrounds":
        std = measured.background_std(
            measured.without_outliers(backgrounds if len(backgrounds) else data)
        )
        factor = named.to_built_in or recording.notes.to_built_in()
        return MeasuredNoise(
            tuple(recording.time_ms.tolist()),
            tuple(std.tolist()),
            to_built_in=factor,
            basis="from background soundings",
        )
    context = parse(
        {key: scenario[key] for key in ("sensor", "height_m", "library") if key in scenario},
        _Context,
    )
    if (item := find_item(named.known_item or "", context.library)) is None:
        raise InputError("The known item must be one library item.")
    sensor, _ = recording.sensor(context.sensor, context.height_m)
    data -= backgrounds.mean(axis=0) if len(backgrounds) else 0
    noise = measured.noise_from_known_item(sensor, data, item.curves(sensor.time_ms), item.name)
    return replace(noise, to_built_in=None if getattr(item, "to_built_in", 1) is None else 1.0)


class _Context(Record, frozen=True):
    sensor: str | Sensor = "MetalMapper"
    height_m: float | None = None
    library: tuple[MeasuredItem, ...] = ()


def plain_data(value: object) -> Any:
    """As TOML holds it: lists for tuples, and no key whose value is nothing or empty."""

    def tidy(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: tidy(each) for key, each in part.items() if each not in (None, (), [])}
        return [tidy(each) for each in part] if isinstance(part, list | tuple) else part

    return tidy(msgspec.to_builtins(value))


def write_scenario(scenario: Scenario) -> str:
    return tomli_w.dumps({"format": FORMAT} | plain_data(scenario))
