"""Soundings in either layout, made ready to invert."""

from pathlib import Path

import h5py
import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime.outputs import writing_whole
from dss_core.survey.background import Background
from dss_core.survey.drift import Track, drift_of
from dss_core.survey.formats import hdf5
from dss_core.survey.formats.recording import Recording
from dss_core.survey.inputs import Setup, Soundings

MAX_BYTES = 2_000_000_000
_ONE_FLAG_M = 1.5  # measurements further apart than this are of two anomalies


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
    stood_m = _places(recording.easting, recording.northing, len(recording.ids))
    drift = drift_of(recording.all_backgrounds(), _tracks(recording, stood_m))
    followed = drift if drift and drift.is_followed else None
    backgrounds = followed.steadied if followed else complete
    background = Background.of(backgrounds, recording.time_ms)
    ids, flag, first = _flags(recording, stood_m)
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
        ids=ids,
        time_ms=recording.time_ms,
        to_built_in=recording.notes.to_built_in() if to_built_in is None else to_built_in,
        easting=None if recording.easting is None else recording.easting[first],
        northing=None if recording.northing is None else recording.northing[first],
        synthetic=recording.notes.synthetic(),
        warnings=(*recording.warnings, *warnings),
        setup=Setup(
            sensor=placed,
            height_from=height_from,
            background=background,
            drift=drift.size if drift else None,
            nearest_in=followed.along if followed else None,
        ),
        backgrounds=backgrounds,
        read=recording.read,
        flag=flag,
        stood_m=stood_m,
        heading_deg=recording.extras.get("heading_deg", np.full(len(flag), np.nan)),
        drift=followed,
    )


def _places(easting: Floats | None, northing: Floats | None, n: int) -> Floats:
    if easting is None or northing is None:
        return np.full((n, 2), np.nan)
    return np.column_stack([easting, northing])


def _tracks(recording: Recording, stood_m: Floats) -> dict[str, Track]:
    """Those that both the backgrounds and some soundings have."""
    extras, n = recording.extras, len(recording.background)
    of_backgrounds = _places(extras.get("background_easting"), extras.get("background_northing"), n)
    tracks = {"place": Track(of_backgrounds, stood_m)}
    if "recorded" in extras and "background_recorded" in extras:
        tracks["time"] = Track(extras["background_recorded"][:, None], extras["recorded"][:, None])
    return {name: track for name, track in tracks.items() if np.isfinite(track.soundings).any()}


def _flags(recording: Recording, stood_m: Floats) -> tuple[list[str], Ints, Ints]:
    """The distinct IDs, each sounding's place among them, and each one's first sounding."""
    places = {name: place for place, name in enumerate(dict.fromkeys(recording.ids))}
    flag = np.array([places[name] for name in recording.ids], np.int64)
    first = np.unique(flag, return_index=True)[1]
    apart_m = np.hypot(*(stood_m - stood_m[first[flag]]).T)
    for sounding in np.flatnonzero(apart_m > _ONE_FLAG_M)[:1]:
        raise InputError(
            f"{recording.name} has two measurements of '{recording.ids[sounding]}' that are "
            f"{apart_m[sounding]:.1f} m apart. Give each anomaly its own ID."
        )
    return [*places], flag, first
