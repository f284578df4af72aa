"""Faults of a sensor or of its crew, for a simulated survey.

The self-checks are tried on these, so they must share no code and no constant with them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError, check_range

RAISED, RAISED_BY_M = "raised", 0.12  # the sensor stands higher than its file says
UNITS, UNITS_FACTOR = "units", 0.25  # the file's factor to the built-in units is too small


@dataclass(frozen=True)
class _Spoiling:
    """Soundings as (sounding, gate, transmitter, receiver), and the loops that go wrong."""

    data: Floats
    noise: Floats  # a fresh draw, of the same shape
    time_ms: Floats  # shaped to multiply the data
    axes: np.ndarray  # of the receivers
    transmitters: np.ndarray  # all of them, in a random order
    receivers: np.ndarray

    def on_a_receiver(self, gain: float, noise: float = 0) -> Floats:
        is_it = np.arange(len(self.receivers)) == self.receivers[0]
        return np.where(is_it, gain * self.data + noise * self.noise, self.data)

    def on_a_transmitter(self, gain: float) -> Floats:
        is_it = np.arange(len(self.transmitters))[:, None] == self.transmitters[0]
        return np.where(is_it, gain * self.data, self.data)

    def swapped(self, first: np.ndarray, second: np.ndarray, axis: int) -> Floats:
        order = np.arange(self.data.shape[axis])
        order[first], order[second] = second, first
        return self.data.take(order, axis=axis)

    def with_axes_swapped(self) -> Floats:
        """x for y in every cube. Receivers that are not cubes are put in reverse order."""
        along_x, along_y = (np.flatnonzero(self.axes == axis) for axis in "xy")
        if len(along_x) != len(along_y) or not len(along_x):
            return self.data[..., ::-1]
        return self.swapped(along_x, along_y, axis=3)

    def with_weaker_signal(self, gain: Floats | float) -> Floats:
        """The noise stays as loud as it was."""
        return np.asarray(gain * self.data + np.sqrt(1 - gain**2) * self.noise)


_SPOILERS: dict[str, Callable[[_Spoiling], Floats]] = {
    "sign": lambda s: -s.data,
    "reversed-receiver": lambda s: s.on_a_receiver(-1),
    "reversed-transmitter": lambda s: s.on_a_transmitter(-1),
    "swapped-receivers": lambda s: s.swapped(s.receivers[:1], s.receivers[1:2], axis=3),
    "swapped-transmitters": lambda s: s.swapped(s.transmitters[:1], s.transmitters[1:2], axis=2),
    "swapped-axes": _Spoiling.with_axes_swapped,
    "gain": lambda s: 0.3 * s.data,
    "weak-current": lambda s: s.with_weaker_signal(0.5),
    "receiver-gain": lambda s: s.on_a_receiver(0.5),
    "transmitter-gain": lambda s: s.on_a_transmitter(0.5),
    "dead-receiver": lambda s: s.on_a_receiver(0, noise=1),
    "missing-receiver": lambda s: s.on_a_receiver(np.nan),
    "fast-decay": lambda s: s.with_weaker_signal(np.exp(-s.time_ms / 3)),
    "clipped": lambda s: s.data.clip(-60, 60),
    "noisy": lambda s: s.data + 4 * s.noise,
    "stuck": lambda s: np.broadcast_to(s.data[:1], s.data.shape),
}
KINDS = (*_SPOILERS, RAISED, UNITS)


@dataclass(frozen=True)
class Fault:
    """What goes wrong, and in which soundings.

    Parameters
    ----------
    kind : one of `KINDS`.
    share : of the soundings. With all of them, the backgrounds are spoilt too.
    is_scattered : they are picked at random, and are not one stretch of the recording.
    """

    kind: str
    share: float = 1
    is_scattered: bool = False

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"The fault is '{self.kind}'; use {', '.join(KINDS)}.")
        check_range("The share of the soundings", self.share, 0.001, 1)
        if self.kind == UNITS and self.share < 1:
            raise InputError("A factor of units is wrong for the whole file, so give no share.")

    def spoils(self, n: int, seed: int) -> Bools:
        """Which of a survey's n soundings."""
        rng, n_spoilt = np.random.default_rng([seed, 5]), round(self.share * n)
        place = rng.permutation(n) if self.is_scattered else np.arange(n)
        start = rng.integers(n - n_spoilt + 1)
        return np.asarray((place >= start) & (place < start + n_spoilt))

    def applied_to(self, data: Floats, noise: Floats, sensor: Sensor, seed: int) -> Floats:
        """Both arrays are (sounding, gate, pair), in units of the noise."""
        if self.kind not in _SPOILERS:
            return data
        rng, axes = np.random.default_rng([seed, 6]), np.array(sensor.receiver_axes)
        shape = (*data.shape[:2], sensor.n_transmitters, len(axes))
        spoiling = _Spoiling(
            data=data.reshape(shape),
            noise=noise.reshape(shape),
            time_ms=sensor.time_ms[:, None, None],
            axes=axes,
            transmitters=rng.permutation(sensor.n_transmitters),
            receivers=rng.permutation(len(axes)),
        )
        return _SPOILERS[self.kind](spoiling).reshape(data.shape)
