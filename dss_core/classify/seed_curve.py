"""From the synthetic seeds' scores to the share of munitions that rank after each anomaly."""

import numpy as np
from scipy.special import ndtr, ndtri

from dss_core.arrays import Floats

_WORST_SEEDS = 100  # whose weight stands for that of one more seed, not drawn
_LEVELS, _SPAN, _HIGHEST_LEVEL = 20, 100, 0.1  # the shares that the line is fitted through
_USUAL_SLOPE = 0.85  # the binormal b of seeds on simulated surveys, which runs from 0.7 to 1.05
_MOST_BELOW_THE_COUNT = 3


def synthetic_share(anomaly_scores: Floats, seed_scores: Floats, weight: Floats) -> Floats:
    """For each anomaly, S: the share of munitions that score below the anomaly ranked before it.

    A stop lies where few seeds are left, so a count of them would depend on luck. The tail is
    therefore a binormal line, fitted through the ranks at which the count passes 20 levels:

        probit(1 - S) = a + b probit(the share of the clutter that ranks ahead)

    The levels run evenly in ln S, from 50 seeds' mean weight down to half a seed's. The slope 1/b
    is the mean of the fitted one and the usual one. Above those levels S is the count itself, and
    it is never under a third of the count, so that a group of hard seeds cannot be smoothed away.

    Parameters
    ----------
    anomaly_scores, seed_scores : high is like a munition.
    weight : each seed's share of the munitions. They sum to 1.
    """
    order = np.argsort(-anomaly_scores, kind="stable")
    counted = _counted_share(anomaly_scores[order], seed_scores, weight)
    highest = min(_SPAN / (2 * len(weight)), _HIGHEST_LEVEL)
    levels = np.geomspace(highest, highest / _SPAN, _LEVELS)

    z = ndtri(_share_of_clutter_ahead(counted))
    reached = np.minimum(np.searchsorted(-counted, -levels), len(z) - 1)
    z_at_levels, y_at_levels = z[reached], -ndtri(levels)
    inverse_slope = (np.polyfit(y_at_levels, z_at_levels, 1)[0] + 1 / _USUAL_SLOPE) / 2
    line = ndtr(-y_at_levels.mean() - (z - z_at_levels.mean()) / inverse_slope)

    in_the_tail = np.maximum(np.minimum(line, highest), counted / _MOST_BELOW_THE_COUNT)
    share = np.empty(len(order))
    share[order] = np.where(counted > highest, counted, in_the_tail)
    return share


def _counted_share(falling: Floats, seed_scores: Floats, weight: Floats) -> Floats:
    """For each rank, the weight of the seeds at or after it, and of one that was not drawn.

    The extra seed is what makes the share a prediction and not only a count. It lies anywhere
    after the last seed that was drawn, with equal chance.
    """
    n = len(falling)
    n_ahead = np.searchsorted(-falling, -seed_scores, side="right")  # ties too
    left_at = np.cumsum(np.bincount(n_ahead, weight, minlength=n + 1)[::-1])[::-1][:n]

    counted = np.flatnonzero(weight > 0)
    worst = counted[np.argsort(seed_scores[counted])[:_WORST_SEEDS]]
    last, extra_weight = n_ahead[worst[0]], weight[worst].mean()
    extra_left = np.minimum(1, (n - np.arange(n)) / max(n - last, 1))
    return np.asarray(np.minimum((left_at + extra_weight * extra_left) / (1 + extra_weight), 1))


def _share_of_clutter_ahead(share: Floats) -> Floats:
    """Of each rank. The munitions are taken as twice the anomalies ahead of half the seeds."""
    n_munitions_ahead = 2 * np.sum(share > 0.5) * (1 - share)
    n_ahead = np.maximum.accumulate(np.maximum(np.arange(len(share)) - n_munitions_ahead, 0))
    return np.asarray((n_ahead + 1) / (n_ahead[-1] + 3))
