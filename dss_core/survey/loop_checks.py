"""Finding a loop that is reversed, swapped, dead or at another gain.

Several fitted objects can explain such a fault away, but one object cannot. So each likely repair
is tried on soundings that one object fits badly. No repair helps a sound sounding.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.sources import MODEL_ERROR, Sources, response
from dss_core.classify.windows import Windows
from dss_core.emi.inversion import invert_whitened
from dss_core.emi.sensors import Sensor
from dss_core.runtime.executor import run_briefly
from dss_core.survey.repairs import Change, LoopKind

_ILL_FITTED = 3  # the reduced chi-square of one object
_PART, _MOST_SUSPECTS = 1000, 60  # soundings that are searched at a time, and suspects among them
_WORST_TRANSMITTERS, _WORST_RECEIVERS = 5, 3
_MENDS, _LEAST_MENDED = 1.2, 4  # a fall in ln chi-square, and the soundings that must show it
_HELPS, _HARMS = 0.7, -0.4  # the same fall, for one sounding to be a witness
_GAINS = np.geomspace(1 / 8, 8, 25)
_EARLY = slice(None, 3)  # of the windows
_DUE, _SILENT = 200, 0.1  # a loop's fitted energy over its error; the share of it that is recorded
_HEARD = 150  # a loop's recorded energy over the noise, which is more than soil alone gives
_BLOCK = 500


@dataclass(frozen=True)
class LoopFault:
    """Its loops are numbered among those in use. The arrays are over soundings."""

    change: Change  # that mends it
    is_faulty: Bools
    is_sound: Bools


@dataclass(frozen=True)
class LoopCheck:
    sensor: Sensor
    windows: Windows
    data: Floats  # (sounding, window, pair), with the soil still in
    sources: Sources

    def miswired(self) -> LoopFault | None:
        """The repair that mends most of some part of the recording, and what it does to all."""
        every = np.arange(len(self.data))
        parts = np.array_split(every, max(len(every) // _PART, 1))
        if (change := next(filter(None, map(self._best_repair, parts)), None)) is None:
            return None
        blocks = np.array_split(every, len(every) // _BLOCK + 1)
        fall = np.concatenate(run_briefly(lambda block: self._fall(change, block), blocks))
        return LoopFault(change, is_faulty=fall > _HELPS, is_sound=fall < _HARMS)

    def dead(self) -> LoopFault | None:
        """The loop that most often records next to nothing where the fit expects a signal."""
        recorded = self._energy_by_loop(self.data[:, _EARLY])
        due = self._energy_by_loop(self._one_object[:, _EARLY])
        is_due = due > _DUE * np.mean(self._error(slice(None))[:, _EARLY] ** 2, axis=1)
        is_silent = is_due & (recorded < np.minimum(_SILENT * due, _HEARD))
        is_heard = recorded > _HEARD
        loop = int(is_silent.sum(axis=0).argmax())
        n_silent, n_due = is_silent[:, loop].sum(), is_due[:, loop].sum()
        if n_silent < max(_LEAST_MENDED, 0.05 * n_due):
            return None
        kind: LoopKind = "transmitter" if loop < self._shape[0] else "receiver"
        number = loop + 1 - self._shape[0] * (kind == "receiver")
        change = Change("leave out", kind, (number,))
        return LoopFault(change, is_faulty=is_silent[:, loop], is_sound=is_heard[:, loop])

    def _best_repair(self, part: Ints) -> Change | None:
        """It is tried on the suspects: some soundings that one object fits badly."""
        suspects = part[self.sources.misfit[part, 0] > _ILL_FITTED]
        suspects = suspects[:: len(suspects) // _MOST_SUSPECTS + 1]
        if len(suspects) < _LEAST_MENDED:
            return None
        changes = [*self._candidates(suspects)]
        falls = np.array(run_briefly(lambda change: self._fall(change, suspects), changes))
        best = np.sum(falls * (falls > _MENDS), axis=1).argmax()
        change, mended = changes[best], suspects[falls[best] > _MENDS]
        if len(mended) < _LEAST_MENDED:
            return None
        if change.action == "swap" or change.factor < 0:
            return change
        gains = [replace(change, factor=float(gain)) for gain in _GAINS]
        return max(gains, key=lambda each: self._fall(each, mended).sum())

    def _candidates(self, suspects: Ints) -> Iterator[Change]:
        """For the loops at which the suspects are fitted worst, and for the usual mix-ups."""
        left = self.windows.without_soil(self.data[suspects] - self._one_object[suspects])
        energy = self._energy_by_loop(left / self._error(suspects))
        by_kind: dict[LoopKind, tuple[Floats, int]] = {
            "transmitter": (energy[:, : self._shape[0]], _WORST_TRANSMITTERS),
            "receiver": (energy[:, self._shape[0] :], _WORST_RECEIVERS),
        }
        for kind, (of_kind, most) in by_kind.items():
            share = of_kind / of_kind.sum(axis=1, keepdims=True)
            worst = sorted((1 + np.argsort(-np.mean(share**2, axis=0))[:most]).tolist())
            for loop in worst:
                yield from (Change("multiply", kind, (loop,), factor=by) for by in (-1, 0.5, 2))
            yield from (Change("swap", kind, (a,), (b,)) for a, b in combinations(worst, 2))
        axes = np.array(self.sensor.receiver_axes)
        along = [tuple((1 + np.flatnonzero(axes == axis)).tolist()) for axis in np.unique(axes)]
        if len(along) > 1:
            yield from (Change("multiply", "receiver", each, factor=-1) for each in along)
        for first, second in combinations(along, 2):
            if len(first) == len(second):
                yield Change("swap", "receiver", first, second)

    def _fall(self, change: Change, soundings: Ints) -> Floats:
        """By how much a repair lowers ln chi-square of the one-object fit.

        What the new fit leaves is scaled back to the data as recorded. Otherwise any loop that
        fits badly could be hidden, by turning it down.
        """
        data, error, windows = self.data[soundings], self._error(soundings), self.windows
        changed = windows.without_soil(change.applied_to(data, self.sensor)) / error
        fits = invert_whitened(self.sensor, changed, 1, ignored=windows.soil)
        parts = (fits.locations, fits.axes, fits.polarizabilities)
        left = changed - windows.without_soil(response(self.sensor, *(p[:, 0] for p in parts)))
        left = replace(change, factor=1 / change.factor).applied_to(left, self.sensor)
        return np.asarray(
            np.nan_to_num(np.log(self._left[soundings] / np.sum(left**2, axis=(1, 2))))
        )

    def _error(self, soundings: Ints | slice) -> Floats:
        """Of each window, as in `fit_sources`."""
        return np.asarray(np.sqrt(1 + MODEL_ERROR**2 * self.sources.energy[soundings, :, None]))

    @cached_property
    def _left(self) -> Floats:
        """The chi-square of each one-object fit, as recorded."""
        left = self.windows.without_soil(self.data - self._one_object) / self._error(slice(None))
        return np.asarray(np.sum(left**2, axis=(1, 2)))

    @cached_property
    def _one_object(self) -> Floats:
        fitted = self.sources
        parts = (fitted.places_m, fitted.axes, fitted.curves)
        return response(self.sensor, *(each[:, :1] for each in parts))

    @property
    def _shape(self) -> tuple[int, int]:
        return self.sensor.n_transmitters, len(self.sensor.receiver_axes)

    def _energy_by_loop(self, values: Floats) -> Floats:
        """The mean square, as (sounding, loop): the transmitters, and then the receivers."""
        squares = np.mean(values**2, axis=1).reshape(len(values), *self._shape)
        return np.hstack([squares.mean(axis=2), squares.mean(axis=1)])
