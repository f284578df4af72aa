"""Finding the stretch of a recording that a fault lasted for. Arrays are in recording order."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dss_core.arrays import Bools, Floats

_MAJORITY_OF = 9  # neighbouring witnesses, who outvote a stray one
_SCATTERED_COUNT, _SCATTERED_SHARE = 4, 0.03  # of the witnesses outside any stretch
_SHORTEST = 12
_SIGNIFICANT = 4.6  # standard errors, for the best of all stretches
_END_DOUBT = 5  # an end may lie wherever the log-likelihood is within this of its best


def affected(*, is_faulty: Bools, is_sound: Bools) -> Bools:
    """The soundings that may have a fault, where some show it and some show that they lack it.

    Those are the witnesses; the rest are too faint or too cluttered to tell. A stretch in which
    most witnesses are faulty is affected, out to the nearest sound one. If the fault also comes
    and goes elsewhere, so is every sounding that is not shown to be sound.
    """
    witnesses = np.flatnonzero(is_faulty | is_sound)
    votes = is_faulty[witnesses]
    if not votes.any():
        return np.zeros(len(is_faulty), bool)
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(votes, _MAJORITY_OF // 2, mode="symmetric"), _MAJORITY_OF
    )
    in_a_stretch = around.mean(axis=1) > 0.5
    strays = votes[~in_a_stretch]
    if strays.sum() >= max(_SCATTERED_COUNT, _SCATTERED_SHARE * len(strays)):
        return ~is_sound
    return np.asarray(is_faulty | next_to(witnesses, in_a_stretch, len(is_faulty)))


def next_to(witnesses: np.ndarray, is_faulty: Bools, n: int) -> Bools:
    """Which of n soundings have a faulty one as their nearest witness before, or after."""
    before = np.searchsorted(witnesses, np.arange(n), side="right") - 1
    after = np.searchsorted(witnesses, np.arange(n))
    return np.asarray(is_faulty[before.clip(0)] | is_faulty[after.clip(max=len(witnesses) - 1)])


@dataclass(frozen=True)
class Step:
    """A stretch whose values differ from all the others."""

    likeliest: slice
    widest: slice  # with the doubt about its two ends

    def shift(self, values: Floats) -> float:
        """The median within the stretch, less the median outside it."""
        return float(np.median(values[self.likeliest]) - np.median(np.delete(values, self.widest)))


def greatest_step(values: Floats) -> Step | None:
    """Of the stretches of up to half the values, the one that differs most, if it is significant.

    The values are replaced by their normal scores, so that no outlier counts for much. A stretch
    of m of the n scores, with the sum s, then lies z standard errors from the rest:

        z = |s| / sqrt(m (1 - m / n))

    and z^2 / 2 is the log-likelihood of a step there.
    """
    n = len(values)
    if n < 3 * _SHORTEST:
        return None
    distinct = np.sort(values)
    middle_rank = (
        np.searchsorted(distinct, values) + np.searchsorted(distinct, values, "right")
    ) / 2
    scores = ndtri(middle_rank / n)
    sums = np.append(0, np.cumsum(scores - scores.mean()))

    def log_likelihood(start: np.ndarray | int, stop: np.ndarray | int) -> Floats:
        m = np.subtract(stop, start)
        return np.asarray((sums[stop] - sums[start]) ** 2 / (2 * m * (1 - m / n)))

    best, start, stop = 0.0, 0, 0
    for length in np.unique(np.geomspace(_SHORTEST, n // 2, 60).astype(int)).tolist():
        found = log_likelihood(np.arange(n - length + 1), np.arange(length, n + 1))
        if found.max() > best:
            best, start = found.max(), int(found.argmax())
            stop = start + length
    if best < _SIGNIFICANT**2 / 2:
        return None

    # Each end is moved in turn, with the other held.
    reach = (stop - start) // 2
    starts = np.arange(max(start - reach, 0), start + reach)
    stops = np.arange(stop - reach + 1, min(stop + reach, n, n + starts[0] - 1) + 1)
    stop = int(stops[log_likelihood(start, stops).argmax()])
    start = int(starts[(by_start := log_likelihood(starts, stop)).argmax()])
    by_stop = log_likelihood(start, stops)
    widest = slice(
        int(starts[by_start > by_start.max() - _END_DOUBT][0]),
        int(stops[by_stop > by_stop.max() - _END_DOUBT][-1]),
    )
    return Step(likeliest=slice(start, stop), widest=widest)
