"""Soundings in either layout, made ready to invert."""

from pathlib import Path

import h5py

from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime.outputs import writing_whole
from dss_core.survey.background import Background
from dss_core.survey.formats import hdf5
from dss_core.survey.formats.recording import Recording
from dss_core.survey.inputs import Setup, Soundings

MAX_BYTES = 2_000_000_000


def read_recording(name: str, path: Path, converted: Path | None = None) -> Recording:
    """A long CSV is slow to read, so it can be kept as HDF5 at `converted` for the next time."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if size > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES // 10**9} GB.")
    if h5py.is_hdf5(path):
        return hdf5.read(name, path)
    from dss_core.survey.formats import long_csv  # noqa: PLC0415  (pandas is slow to import)

    if converted is None:
        return long_csv.read(name, path)
    if not converted.exists():
        recording = long_csv.read(name, path)
        with writing_whole(converted) as partial:
            hdf5.write(recording, partial)
    return hdf5.read(name, converted)


def soundings_of(
    recording: Recording,
    *,
    sensor: str | Sensor | None,
    height_m: float | None,
    to_built_in: float | None,
) -> Soundings:
    """What the user gives takes the place of what the recording says."""
    placed, height_from = recording.sensor(sensor, height_m)
    complete = recording.complete_backgrounds()
    background = Background.of(complete, recording.time_ms)
    left_out = {
        "have values missing": len(recording.background) - len(complete),
        "differ sharply from the rest": len(complete) - background.n_used,
    }
    warnings = [
        f"{n} of {len(recording.background)} backgrounds {reason}, and were left out."
        for reason, n in left_out.items()
        if n
    ]
    return Soundings(
        name=recording.name,
        ids=recording.ids,
        time_ms=recording.time_ms,
        to_built_in=recording.notes.to_built_in() if to_built_in is None else to_built_in,
        easting=recording.easting,
        northing=recording.northing,
        synthetic=recording.notes.synthetic(),
        warnings=(*recording.warnings, *warnings),
        setup=Setup(sensor=placed, height_from=height_from, background=background),
        backgrounds=complete,
        read=recording.read,
    )
