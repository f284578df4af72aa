"""Cued soundings in the HDF5 layout of docs/file-formats.md, read a slice at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.survey.formats.notes import Notes, is_note
from dss_core.survey.formats.recording import MAX_ANOMALIES, Recording, roles_of

_MAX_CHUNK_VALUES = 30_000_000
_MAX_VALUE_BYTES = 256


def read(name: str, path: Path) -> Recording:
    """Everything but the soundings' values, which stay in the file until they are asked for."""
    with _opened(name, path) as file:
        keys = roles_of(name, map(str, file))
        arrays = {role: _dataset(name, file, key) for role, key in keys.items()}
        recording = Recording.of(name, arrays, _notes(name, file))
        return replace(recording, data=_OnDisk(name, path, keys["data"], recording.data.shape))


@dataclass(frozen=True)
class _OnDisk:
    """A dataset whose file is open only while a slice is read."""

    name: str
    path: Path
    key: str
    shape: tuple[int, ...]

    def __getitem__(self, at: Any) -> Floats:
        with _opened(self.name, self.path) as file:
            return np.asarray(_dataset(self.name, file, self.key)[at], float)


@contextmanager
def _opened(name: str, path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    except InputError:
        raise
    except (OSError, KeyError, TypeError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError(f"{name} is not a complete HDF5 file of soundings ({error}).") from error


def _dataset(name: str, file: h5py.File, key: str) -> h5py.Dataset:
    """HDF5 can point at other files on the server, and unpack a huge chunk for one value."""
    found = file[key] if isinstance(file.get(key, getlink=True), h5py.HardLink) else None
    if not isinstance(found, h5py.Dataset) or found.external or found.is_virtual:
        raise InputError(f"{name}: '{key}' must be a dataset stored in the file itself.")
    if prod(found.chunks or ()) > _MAX_CHUNK_VALUES or found.dtype.itemsize > _MAX_VALUE_BYTES:
        raise InputError(f"{name}: '{key}' is stored in pieces too large to read.")
    return found


def _notes(name: str, file: h5py.File) -> Notes:
    """From the attributes of the file, of its groups and of its datasets, and from datasets."""
    notes = Notes(name)

    def gather(path: str, item: h5py.HLObject) -> None:
        own_name = str(path).rpartition("/")[2]
        for key in item.attrs:
            note = f"{own_name} {key}" if key.lower() in ("unit", "units") else key
            if is_note(note) and not isinstance(value := item.attrs[key], h5py.Empty):
                notes.add(note, value)
        if isinstance(item, h5py.Dataset) and is_note(own_name) and item.size:
            notes.add(own_name, _values_of(name, file, path))

    gather("", file)
    file.visititems(gather)  # which follows no link out of the file
    return notes


def _values_of(name: str, file: h5py.File, path: str) -> Any:
    found = _dataset(name, file, path)
    if found.size > MAX_ANOMALIES:
        raise InputError(f"{name}: '{path}' has {found.size:,} values, and should have one.")
    return found[()]


@contextmanager
def writing(
    path: Path,
    *,
    ids: Sequence[str],
    time_ms: Floats,
    background: np.ndarray,
    easting: Floats | None,
    northing: Floats | None,
    notes: Mapping[str, object],
    extras: Mapping[str, Floats] = {},
) -> Iterator[h5py.Dataset]:
    """Create a file in the layout, and yield its data, still NaN, to be filled in."""
    # Through Python's own file, so that a full disk raises an OSError, even as the file closes.
    with path.open("w+b") as stream, h5py.File(stream, "w") as file:
        file.attrs.update(notes)
        file["id"] = np.array(ids, h5py.string_dtype())
        file["time_ms"], file["background"] = time_ms, background.astype("f4")
        for name, values in {"easting": easting, "northing": northing, **extras}.items():
            if values is not None:
                file[name] = values
        yield file.create_dataset("data", (len(ids), *background.shape[1:]), "f4", fillvalue=np.nan)


def write_batches(
    path: Path,
    sensor: Sensor,
    *,
    ids: Sequence[str],
    batches: Iterable[Floats],
    backgrounds: Floats,
    notes: Mapping[str, object],
    easting: Floats | None = None,
    northing: Floats | None = None,
    extras: Mapping[str, Floats] = {},
) -> None:
    """From (sounding, gate, pair) arrays, one batch at a time."""

    def stored(values: Floats) -> Floats:
        return values.mT.reshape(len(values), sensor.n_transmitters, len(sensor.receiver_axes), -1)

    with writing(
        path,
        ids=ids,
        time_ms=sensor.time_ms,
        background=stored(backgrounds),
        easting=easting,
        northing=northing,
        extras=extras,
        notes=notes,
    ) as data:
        start = 0
        for batch in batches:
            data[start : start + len(batch)] = stored(batch)
            start += len(batch)


def write(recording: Recording, path: Path) -> None:
    with writing(
        path,
        ids=recording.ids,
        time_ms=recording.time_ms,
        background=recording.background,
        easting=recording.easting,
        northing=recording.northing,
        extras=recording.extras
        | {"known_item": np.array(recording.known_item, h5py.string_dtype())},
        notes=recording.notes.values,
    ) as data:
        data[...] = recording.data[...]
