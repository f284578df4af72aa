"""Soundings as they were stored, whether in HDF5, in a long CSV or in arrays."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from math import prod
from typing import Any, Protocol

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.emi.formats import milliseconds_in
from dss_core.emi.sensors import Sensor, find_sensor
from dss_core.errors import InputError, check_range
from dss_core.survey.formats.notes import Notes, as_texts
from dss_core.tables.numbers import is_dummy
from dss_core.tables.reading import header_key, plain

MAX_ANOMALIES = 200_000
_MAX_SOUNDING_VALUES = 200_000
_MAX_BACKGROUND_VALUES = 50_000_000
_OTHER_NAMES = {
    "id": ("ids", "target_id", "anomaly_id"),
    "time_ms": (),
    "data": (),
    "background": ("backgrounds",),
    "easting": ("eastings", "easting_m", "x"),
    "northing": ("northings", "northing_m", "y"),
    "polarizabilities": (),
    "measurement": ("repeat",),
    "known_item": ("known_items",),
    "heading_deg": ("heading",),
    "recorded": ("recorded_s", "timestamp"),
    "background_recorded": ("background_recorded_s", "background_timestamp"),
    "background_easting": (),
    "background_northing": (),
}
_OF_A_SOUNDING = ("measurement", "heading_deg", "recorded")
_OF_A_BACKGROUND = ("background_recorded", "background_easting", "background_northing")
_NO_ITEM = ("", "nan", "none", "na", "n a", "null", "no", "n", "false", "0", "0 0", "unknown")
_NO_NAME = ("yes", "y", "true", "1", "1 0", "x")
MAY_BE_TEXT = ("id", "known_item", "measurement", "recorded", "background_recorded")


class Stored(Protocol):
    """An array, or a dataset that is read only when it is sliced."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, at: Any, /) -> Any: ...


@dataclass(frozen=True, kw_only=True)
class Recording:
    name: str
    ids: list[str]  # a flag that was measured again has its ID again
    known_item: list[str]  # what each sounding was taken over, or empty for an anomaly
    time_ms: Floats
    data: Stored  # (anomaly, transmitter, receiver, gate)
    background: np.ndarray  # the same, over backgrounds
    easting: Floats | None
    northing: Floats | None
    extras: dict[str, Floats]  # the layout's other optional arrays, by name
    notes: Notes
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, arrays: Mapping[str, Stored], notes: Notes) -> "Recording":
        """Check arrays that go by the names of the HDF5 layout."""
        for role in ("id", "time_ms", "data"):
            if role not in arrays:
                raise InputError(f"{name} has no dataset '{role}'.")
        shape = arrays["data"].shape
        if not (
            len(shape) == 4
            and is_vector(arrays["id"], shape[0])
            and is_vector(arrays["time_ms"], shape[3])
        ):
            raise InputError(
                f"{name}: data must be (anomaly, transmitter, receiver, gate), with an id for "
                f"each anomaly and a time_ms for each gate. The shapes are {shape}, "
                f"{arrays['id'].shape} and {arrays['time_ms'].shape}."
            )
        check_range(f"The number of anomalies in {name}", shape[0], 0, MAX_ANOMALIES)
        check_range(f"The size of a sounding in {name}", prod(shape[1:]), 1, _MAX_SOUNDING_VALUES)
        background = arrays.get("background", np.empty((0, *shape[1:])))
        if background.shape[1:] != shape[1:]:
            raise InputError(
                f"{name}: a background has shape {background.shape[1:]}, unlike a sounding."
            )
        size = prod(background.shape)
        check_range(f"The number of background values in {name}", size, 0, _MAX_BACKGROUND_VALUES)

        unit = notes.time_unit()
        in_ms = milliseconds_in(f"time ({unit})") if unit else 1
        easting, northing, warnings = places_in(arrays, shape[0])
        extras, about_extras = _extras(arrays, shape[0], background.shape[0])
        known_item = _known_items(name, arrays, shape[0])
        # A known item is measured again every day, so each of its soundings is a measurement.
        measurement = extras.get("measurement", np.zeros(shape[0]))
        measurement = np.where([*map(bool, known_item)], -1 - np.arange(shape[0]), measurement)
        return cls(
            name=name,
            ids=distinct_ids(name, arrays["id"][...], measurement),
            known_item=known_item,
            time_ms=in_ms * np.ravel(arrays["time_ms"][...]).astype(float),
            data=arrays["data"],
            background=background[...],
            easting=easting,
            northing=northing,
            extras=extras,
            notes=notes,
            warnings=(*warnings, *about_extras),
        )

    def read(self, start: int, stop: int) -> Floats:
        """(sounding, gate, pair), as recorded, with NaN for each dummy."""
        return self._by_gate(self.data[start:stop])

    def complete_backgrounds(self) -> Floats:
        """Those with no value missing, as (sounding, gate, pair)."""
        values = self.all_backgrounds()
        return values[np.isfinite(values).all(axis=(1, 2))]

    def all_backgrounds(self) -> Floats:
        return self._by_gate(self.background)

    def sensor(self, sensor: str | Sensor | None, height_m: float | None) -> tuple[Sensor, str]:
        """The sensor with these gates, and where its height came from. None asks the file."""
        if not (sensor := sensor or self.notes.sensor()):
            raise InputError(
                f"{self.name} does not say which sensor recorded it. Choose one.", field="sensor"
            )
        found = find_sensor(sensor)
        transmitters, receivers = self.data.shape[1:3]
        if (found.n_transmitters, len(found.receiver_axes)) != (transmitters, receivers):
            raise InputError(
                f"{self.name} has {transmitters} transmitters and {receivers} receivers, but "
                f"{found.name} has {found.n_transmitters} and {len(found.receiver_axes)}.",
                field="sensor",
            )
        if height_m is not None:
            height_from = "as you gave it"
        elif stated := self.notes.height():
            height_m, height_from = stated[0], f"from '{stated[1]}' in {self.name}"
        else:
            height_m, height_from = found.height_m, f"its usual height, as {self.name} gives none"
        return replace(found, height_m=height_m, gates_ms=self.time_ms), height_from

    def _by_gate(self, values: np.ndarray) -> Floats:
        n, transmitters, receivers, gates = values.shape
        numbers = np.array(values.reshape(n, transmitters * receivers, gates).mT, float, order="C")
        numbers[is_dummy(numbers)] = np.nan
        for dummy in self.notes.dummies():
            numbers[np.isclose(numbers, dummy, rtol=1e-7, atol=0)] = np.nan  # in either precision
        return numbers


def roles_of(name: str, keys: Iterable[str]) -> dict[str, str]:
    """The key that fills each role of the layout, however it is capitalised."""
    roles = {
        header_key(each): role for role, others in _OTHER_NAMES.items() for each in (role, *others)
    }
    found: dict[str, str] = {}
    for key in sorted(keys, key=lambda key: key not in _OTHER_NAMES):  # the layout's own first
        role = roles.get(header_key(key))
        if role and found.setdefault(role, key) not in (key, role):
            raise InputError(f"{name} has two arrays for {role}: '{found[role]}' and '{key}'.")
    return found


def is_vector(array: Stored, length: int) -> bool:
    """Flat, or one row or one column, as MATLAB stores it."""
    return array.shape in ((length,), (1, length), (length, 1))


def distinct_ids(name: str, stored: np.ndarray, measurement: Floats | None = None) -> list[str]:
    """An ID may repeat only with another `measurement`."""
    ids = as_texts(stored)
    if stored.dtype.kind == "f":  # as MATLAB stores whole numbers
        ids = [each.removesuffix(".0") for each in ids]
    numbers = [0] * len(ids) if measurement is None else measurement.tolist()
    for (each, _), times in Counter(zip(ids, numbers, strict=True)).most_common(1):
        if times > 1:
            raise InputError(
                f"{name} has the ID '{each}' {times} times. If a flag was measured again, number "
                "its soundings in 'measurement'."
            )
    return ids


def _known_items(name: str, arrays: Mapping[str, Stored], n: int) -> list[str]:
    if "known_item" not in arrays:
        return [""] * n
    if not is_vector(arrays["known_item"], n):
        raise InputError(
            f"{name}: known_item needs a name, or a blank, for each of {n:,} soundings."
        )
    texts = ["" if plain(t) in _NO_ITEM else t for t in as_texts(arrays["known_item"][...])]
    for text in (each for each in texts if plain(each) in _NO_NAME):
        raise InputError(
            f"{name} gives known_item as '{text}'. Name the item, such as ISO Small, or leave it "
            "blank for an anomaly."
        )
    return texts


def _extras(
    arrays: Mapping[str, Stored], n_soundings: int, n_backgrounds: int
) -> tuple[dict[str, Floats], list[str]]:
    """Those that can be used, and a warning for each of the others."""
    lengths = dict.fromkeys(_OF_A_SOUNDING, n_soundings) | dict.fromkeys(
        _OF_A_BACKGROUND, n_backgrounds
    )
    extras, warnings = {}, []
    for role in (each for each in lengths if each in arrays):
        if not is_vector(arrays[role], lengths[role]):
            warnings.append(f"'{role}' was left out: it needs {lengths[role]:,} values.")
            continue
        try:
            extras[role] = _as_numbers(role, np.ravel(arrays[role][...]))
        except ValueError:
            warnings.append(f"'{role}' was left out: give numbers, or times as 2026-06-01T14:30.")
    return extras, warnings


def _as_numbers(role: str, values: np.ndarray) -> Floats:
    """Measurements are only told apart. Times become seconds; a blank or a dummy is NaN."""
    if role == "measurement":
        return np.unique(as_texts(values), return_inverse=True)[1].astype(float)
    if values.dtype.kind not in "iuf":
        values = np.array([*map(_number_or_time, as_texts(values))])
    return np.where(is_dummy(values), np.nan, values).astype(float)


def _number_or_time(text: str) -> float:
    if ":" in text:
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return float(text.replace(",", ".") or "nan")


def places_in(
    arrays: Mapping[str, Stored], n: int
) -> tuple[Floats | None, Floats | None, tuple[str, ...]]:
    """Easting and northing, with NaN for each dummy; or a warning, if they cannot be used."""
    given = [arrays[axis] for axis in ("easting", "northing") if axis in arrays]
    if len(given) == 2 and all(is_vector(each, n) for each in given):
        places = np.array([np.ravel(each[...]) for each in given], float)
        easting, northing = np.where(is_dummy(places), np.nan, places)
        return easting, northing, ()
    if not given:
        return None, None, ()
    warning = "The coordinates were left out: each anomaly needs one easting and one northing."
    return None, None, (warning,)
