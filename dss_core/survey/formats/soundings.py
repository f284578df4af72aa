"""Cued soundings in the HDF5 layout of docs/file-formats.md, read a slice at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.sensors import Sensor, find_sensor
from dss_core.errors import InputError, check_range
from dss_core.records import changed

MAX_BYTES = 2_000_000_000
MAX_ANOMALIES = 200_000
NO_DATA = (-9999, -99999, -999999)  # what survey software writes for a missing value
_MAX_BACKGROUND_VALUES = 50_000_000
_MAX_CHUNK_VALUES = 30_000_000
_NAMES = ("id", "time_ms", "data", "background", "easting", "northing")


@dataclass(frozen=True)
class Survey:
    """All about a file of soundings but their values."""

    name: str
    ids: list[str]
    time_ms: Floats
    n_transmitters: int
    n_receivers: int
    easting: Floats | None
    northing: Floats | None
    sensor: str | None
    height_m: float | None
    to_built_in: float | None
    synthetic: bool

    def fitted(self, sensor: str | Sensor | None, height_m: float | None = None) -> Sensor:
        """The sensor, named by the user or else by the file, with the file's gates."""
        if not (sensor := sensor or self.sensor):
            raise InputError(
                f"{self.name} does not say which sensor recorded it. Choose one.", field="sensor"
            )
        found = find_sensor(sensor).at_height(self.height_m if height_m is None else height_m)
        layout = (found.n_transmitters, len(found.receiver_axes))
        if layout != (self.n_transmitters, self.n_receivers):
            raise InputError(
                f"{self.name} has {self.n_transmitters} transmitters and {self.n_receivers} "
                "receivers, "
                f"but {found.name} has {layout[0]} and {layout[1]}.",
                field="sensor",
            )
        return changed(found, gates_ms=tuple(self.time_ms.tolist()))


@dataclass(frozen=True)
class SoundingsFile:
    name: str
    path: Path

    def survey(self) -> Survey:
        with self._open() as file:
            data, n = file["data"], len(file["data"])
            if (
                data.ndim != 4
                or file["time_ms"].shape != data.shape[3:]
                or file["id"].shape != (n,)
            ):
                raise InputError(
                    f"{self.name}: data must be (anomaly, transmitter, receiver, gate), with an "
                    "id for "
                    f"each anomaly and a time_ms for each gate, but it has shape {data.shape}."
                )
            check_range(f"The number of anomalies in {self.name}", n, 0, MAX_ANOMALIES)
            check_range(
                f"The size of a sounding in {self.name}",
                np.prod(data.shape[1:], dtype=float),
                1,
                200_000,
            )
            ids = [
                (each.decode(errors="replace") if isinstance(each, bytes) else str(each)).strip()
                for each in file["id"][()]
            ]
            for name, times in Counter(ids).most_common(1):
                if times > 1:
                    raise InputError(f"{self.name} has the ID '{name}' {times} times.")
            located = all(
                axis in file and file[axis].shape == (n,) for axis in ("easting", "northing")
            )
            easting, northing = (
                np.array(file[axis], float) if located else None for axis in ("easting", "northing")
            )
            notes = {
                key: value.decode() if isinstance(value, bytes) else value
                for key, value in file.attrs.items()
            }
            height, factor = (
                float(notes[key]) if key in notes else None for key in ("height_m", "to_built_in")
            )
            return Survey(
                self.name,
                ids,
                np.array(file["time_ms"], float),
                data.shape[1],
                data.shape[2],
                easting,
                northing,
                str(notes.get("sensor", "")) or None,
                height,
                factor,
                str(notes.get("synthetic", "")).lower() in ("true", "1", "yes"),
            )

    def read(self, start: int, stop: int) -> Floats:
        """(sounding, gate, pair), as recorded."""
        with self._open() as file:
            return _by_gate(file["data"][start:stop])

    def backgrounds(self) -> Floats:
        """The complete background soundings, as (sounding, gate, pair)."""
        with self._open() as file:
            if "background" not in file:
                return _by_gate(file["data"][:0])
            stored = file["background"]
            if stored.shape[1:] != file["data"].shape[1:]:
                raise InputError(
                    f"{self.name}: a background has shape {stored.shape[1:]}, unlike a sounding."
                )
            check_range(
                f"The number of background values in {self.name}",
                stored.size,
                0,
                _MAX_BACKGROUND_VALUES,
            )
            values = _by_gate(stored[()])
            return values[np.isfinite(values).all(axis=(1, 2))]

    @contextmanager
    def _open(self) -> Iterator[h5py.File]:
        try:
            with h5py.File(self.path, "r") as file:
                for name in _NAMES:
                    self._check(file, name)
                yield file
        except InputError:
            raise
        except (OSError, KeyError, TypeError, ValueError, RuntimeError, OverflowError) as error:
            raise InputError(
                f"{self.name} is not a complete HDF5 file of soundings ({error})."
            ) from error

    def _check(self, file: h5py.File, name: str) -> None:
        """HDF5 can point at other files on the server, and unpack a huge chunk for one value."""
        link = file.get(name, getlink=True)
        if link is None:
            if name in _NAMES[:3]:
                raise InputError(f"{self.name} has no dataset '{name}'.")
            return
        found = file[name] if isinstance(link, h5py.HardLink) else None
        if not isinstance(found, h5py.Dataset) or found.external or found.is_virtual:
            raise InputError(f"{self.name}: '{name}' must be a dataset stored in the file itself.")
        if (
            np.prod(found.chunks or 1, dtype=float) > _MAX_CHUNK_VALUES
            or found.dtype.itemsize > 256
        ):
            raise InputError(f"{self.name}: '{name}' is stored in pieces too large to read.")


def _by_gate(values: Any) -> Floats:
    """From the file's (sounding, transmitter, receiver, gate)."""
    n, transmitters, receivers, gates = values.shape
    values = np.where(np.isin(values, NO_DATA), np.nan, values)
    return np.ascontiguousarray(np.reshape(values, (n, transmitters * receivers, gates)).mT, float)


@contextmanager
def writing(
    path: Path,
    ids: Sequence[str],
    time_ms: Floats,
    shape: tuple[int, int],
    backgrounds: Floats,
    arrays: Mapping[str, Floats],
    notes: Mapping[str, object],
) -> Iterator[h5py.Dataset]:
    """Create a file in the layout, and yield its data, still NaN, to be filled in."""
    try:
        with h5py.File(path, "w") as file:
            file.attrs.update(notes)
            file["id"] = np.array(ids, h5py.string_dtype())
            file["time_ms"], file["background"] = time_ms, backgrounds.astype("f4")
            file.update(arrays)
            yield file.create_dataset(
                "data", (len(ids), *shape, len(time_ms)), "f4", fillvalue=np.nan
            )
    except OSError as error:
        raise InputError(f"Cannot write {path.name}: {error.strerror or error}.") from error


def open_soundings(name: str, path: Path, converted: Path) -> SoundingsFile:
    """A long CSV is turned into HDF5 at `converted` first, unless that has been done."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if size > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES // 10**9} GB.")
    if h5py.is_hdf5(path):
        return SoundingsFile(name, path)
    if not converted.exists():
        from dss_core.survey.formats.long_csv import convert  # noqa: PLC0415  (pandas is slow to import)

        convert(name, path, converted)
    return SoundingsFile(name, converted)
