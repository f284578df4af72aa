"""Soundings in either layout, made ready to invert."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime.outputs import writing_whole
from dss_core.survey.background import Background
from dss_core.survey.drift import Drift, Track, drift_of
from dss_core.survey.formats import hdf5
from dss_core.survey.formats.recording import Recording
from dss_core.survey.inputs import FaultySurvey, Setup, Soundings
from dss_core.survey.repairs import Change, LoopKind, Repair, Wiring

MAX_BYTES = 2_000_000_000
_SAMPLED = 24  # soundings, spread through the file, that are read before any is inverted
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
    repairs: Sequence[Repair] = (),
) -> Soundings:
    """What the user gives takes the place of what the recording says."""
    placed, height_from = recording.sensor(sensor, height_m)
    number = _in_order_of_recording(recording)
    wiring, about_loops = _wiring(recording, placed, repairs)
    wiring = replace(wiring, spared=dict(_spared(recording, wiring, number)))
    recorded = wiring.repaired(
        recording.all_backgrounds(), np.zeros(len(recording.background), int)
    )
    complete = recorded[np.isfinite(recorded).all(axis=(1, 2))]
    stood_m = _places(recording.easting, recording.northing, len(recording.ids))
    drift, about_clocks = _drift(recording, recorded, stood_m, wiring)
    followed = drift if drift and drift.is_followed else None
    backgrounds = followed.steadied if followed else complete
    background = Background.of(backgrounds, recording.time_ms)
    ids, flag, first = _flags(recording, stood_m)
    left_out = {
        "have values missing": len(recording.background) - len(complete),
        "differ sharply from the rest": len(complete) - background.n_used,
    }
    about_backgrounds = [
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
        warnings=(*recording.warnings, *about_loops, *about_clocks, *about_backgrounds),
        setup=Setup(
            sensor=wiring.sensor,
            height_from=height_from,
            background=background,
            drift=drift.size if drift else None,
            nearest_in=followed.along if followed else None,
            repairs=tuple(repairs),
        ),
        backgrounds=backgrounds,
        read=lambda start, stop: wiring.repaired(recording.read(start, stop), number[start:stop]),
        wiring=wiring,
        names=recording.ids,
        flag=flag,
        known_item=recording.known_item,
        number=number,
        stood_m=stood_m,
        heading_deg=recording.extras.get("heading_deg", np.full(len(flag), np.nan)),
        drift=followed,
    )


def _wiring(
    recording: Recording, sensor: Sensor, repairs: Sequence[Repair]
) -> tuple[Wiring, list[str]]:
    """A loop that is missing or flat in most soundings, or in most backgrounds, is left out."""
    changes, n = [Change.of(each.what) for each in repairs], len(recording.ids)
    for change in changes:
        change.check(sensor, n)
    is_lost = np.zeros(sensor.n_pairs, bool)
    for values in (recording.all_backgrounds(), _some_of(recording, np.arange(n))):
        never_changes = ~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
        is_lost |= 2 * never_changes.sum(axis=0) > len(values)
    by_loop, warnings = is_lost.reshape(sensor.n_transmitters, -1), []
    kinds: dict[LoopKind, int] = {"transmitter": 1, "receiver": 0}
    for kind, axis in kinds.items() if not is_lost.all() else ():
        for loop in (1 + np.flatnonzero(by_loop.all(axis=axis))).tolist():
            changes.append(Change("leave out", kind, (loop,)))
            warnings.append(
                f"{kind.capitalize()} {loop} is dead or missing. The rest are used without it."
            )
    return Wiring(sensor, tuple(changes)), warnings


def _some_of(recording: Recording, soundings: Ints) -> Floats:
    chosen = soundings[:: len(soundings) // _SAMPLED + 1].tolist()
    return np.concatenate([recording.read(0, 0), *(recording.read(at, at + 1) for at in chosen)])


def _spared(recording: Recording, wiring: Wiring, number: Ints) -> Iterator[tuple[Change, Floats]]:
    """A fault spoils the sensor's own response too, unless that was corrected for each day.

    The faintest soundings of a stretch are little else than that response, so they tell which.
    """
    for change in (each for each in wiring.changes if each.stretch and each.action != "accept"):
        backgrounds = np.nan_to_num(recording.all_backgrounds())
        own = np.median(backgrounds, axis=0) if len(backgrounds) else np.zeros(1)
        some = _some_of(recording, np.flatnonzero(change.covers(number)))
        if_spared, if_spoilt = (
            np.nansum(left**2, axis=(1, 2)).min()
            for left in (
                change.applied_to(some - own, wiring.recorded_by),
                change.applied_to(some, wiring.recorded_by) - own,
            )
        )
        if if_spared < if_spoilt:
            yield change, own


def _in_order_of_recording(recording: Recording) -> Ints:
    """Each sounding's number, from 1: by its time if every one has a time, or else by the file."""
    times = recording.extras.get("recorded")
    if times is None or np.isnan(times).any():
        return 1 + np.arange(len(recording.ids))
    return 1 + np.argsort(np.argsort(times, kind="stable"))


def _drift(
    recording: Recording, backgrounds: Floats, stood_m: Floats, wiring: Wiring
) -> tuple[Drift | None, list[str]]:
    """Times that do not overlap cannot pair a sounding with its background."""
    tracks = _tracks(recording, stood_m)
    if any(change.action == "ignore times" for change in wiring.changes):
        tracks.pop("time", None)
    drift = drift_of(backgrounds, tracks)
    if "time" not in tracks or tracks["time"].overlaps:
        return drift, []
    fault = (
        f"In {recording.name}, the clocks of the soundings and of the backgrounds do not overlap. "
        "Are both in seconds, and in one time zone?"
    )
    if drift and drift.is_followed and drift.along == "time":
        raise FaultySurvey(fault, "ignore times")
    del tracks["time"]
    return drift_of(backgrounds, tracks), [f"{fault} The backgrounds' times are not used."]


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
    """The anomalies' IDs, each sounding's place among them, and each one's first sounding."""
    each_sounding = [*zip(recording.ids, recording.known_item, strict=True)]
    anomalies = dict.fromkeys(name for name, known in each_sounding if not known)
    places = {name: place for place, name in enumerate(anomalies)}
    flag = np.array([-1 if known else places[name] for name, known in each_sounding], np.int64)
    of_anomalies = np.flatnonzero(flag >= 0)
    first = of_anomalies[np.unique(flag[of_anomalies], return_index=True)[1]]
    apart_m = np.zeros(len(flag))
    apart_m[of_anomalies] = np.hypot(
        *(stood_m[of_anomalies] - stood_m[first[flag[of_anomalies]]]).T
    )
    for sounding in np.flatnonzero(apart_m > _ONE_FLAG_M)[:1]:
        raise InputError(
            f"{recording.name} has two measurements of '{recording.ids[sounding]}' that are "
            f"{apart_m[sounding]:.1f} m apart. Give each anomaly its own ID."
        )
    return [*places], flag, first
