"""A background that changes with time or place, followed by the nearest ones that were recorded."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from dss_core.arrays import Bools, Floats

_NEAREST = (1, 2, 4, 8)  # how many backgrounds may be averaged
_WORTH_FOLLOWING = 1.1  # the mean of all is less noisy, so the nearest must beat it by this
_FEWEST = 3  # different times or places
_HOUR_S = 3600
_STRAY = 4  # times the usual energy of the difference between neighbours


@dataclass(frozen=True)
class Track:
    """When or where each was recorded, as (background, coordinate) and (sounding, coordinate)."""

    backgrounds: Floats
    soundings: Floats

    @property
    def overlaps(self) -> bool:
        """Of a track of times: whether a tenth of the soundings lie in the backgrounds' hours."""
        known = self.backgrounds[np.isfinite(self.backgrounds)]
        if len(np.unique(known)) < _FEWEST:
            return True
        times = self.soundings[np.isfinite(self.soundings)]
        return bool(np.mean(np.abs(times - times.clip(known.min(), known.max())) < _HOUR_S) >= 0.1)


@dataclass(frozen=True)
class Drift:
    """`size` is the error of the mean of all backgrounds, over that of the nearest ones."""

    size: float
    along: str  # the track's name
    n_nearest: int
    track: Track
    departures: Floats  # (background, gate, pair), from their mean
    steadied: Floats  # those backgrounds, each less its own neighbours' departure

    @property
    def is_followed(self) -> bool:
        return self.size > _WORTH_FOLLOWING

    def at(self, start: int, stop: int) -> Floats:
        """The departure under each of these soundings; none for one with no time or place."""
        where = self.track.soundings[start:stop]
        ranks = range(1, self.n_nearest + 1)
        nearest = KDTree(self.track.backgrounds).query(np.nan_to_num(where), ranks)[1]
        is_known = np.isfinite(where.sum(axis=1))
        return np.asarray(self.departures[nearest].mean(axis=1) * is_known[:, None, None])


def drift_of(backgrounds: Floats, tracks: Mapping[str, Track]) -> Drift | None:
    """The track, and the number of neighbours, that best predict each background from the others.

    None if no track places three or more of the (background, gate, pair) soundings.
    """
    found = []
    for name, track in tracks.items():
        is_usable = np.isfinite(track.backgrounds).all(axis=1)
        is_usable &= np.isfinite(backgrounds).all(axis=(1, 2))
        if len(np.unique(track.backgrounds[is_usable], axis=0)) < _FEWEST:
            continue
        values, where = backgrounds[is_usable], track.backgrounds[is_usable]
        is_kept = ~_strays(values, where)
        found += [
            _followed(values[is_kept], Track(where[is_kept], track.soundings), name, n_nearest)
            for n_nearest in _NEAREST
            if n_nearest < is_kept.sum() - 1
        ]
    return max(found, key=lambda drift: drift.size, default=None)


def _neighbours(where: Floats, n: int) -> np.ndarray:
    """(background, n): the nearest others. Several may share one time or place."""
    nearest = KDTree(where).query(where, n + 1)[1]
    itself_last = np.argsort(nearest == np.arange(len(where))[:, None], axis=1, kind="stable")
    return np.take_along_axis(nearest, itself_last, axis=1)[:, :n]


def _energy(differences: Floats, of: Floats) -> Floats:
    """Of each background's, with every gate weighted alike."""
    usual = np.maximum(np.median(np.mean((of - of.mean(axis=0)) ** 2, axis=2), axis=0), 1e-300)
    return np.asarray(np.mean(differences**2 / usual[:, None], axis=(-2, -1)))


def _strays(values: Floats, where: Floats) -> Bools:
    """Unlike both of its neighbours, as one that was taken over metal is."""
    apart = _energy(values[:, None] - values[_neighbours(where, 2)], values).min(axis=1)
    return np.asarray(apart > _STRAY * np.median(apart))


def _followed(values: Floats, track: Track, along: str, n_nearest: int) -> Drift:
    n, mean = len(values), values.mean(axis=0)
    departures = values - mean
    left = departures - departures[_neighbours(track.backgrounds, n_nearest)].mean(axis=1)
    by_the_mean = departures * n / (n - 1)  # of the others
    ratio = _energy(by_the_mean, values).mean() / max(_energy(left, values).mean(), 1e-300)
    return Drift(
        size=float(np.sqrt(max(ratio, 1))),
        along=along,
        n_nearest=n_nearest,
        track=track,
        departures=departures,
        steadied=mean + left - left.mean(axis=0),
    )
