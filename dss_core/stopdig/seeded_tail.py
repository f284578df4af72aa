"""The tail model for a list that was ranked together with synthetic seeds.

The seeds measure S, the share of munitions that rank at or after each place in the list. Real
munitions may be harder to rank than the seeds, so their share is taken to be

    U = (1 - e) S^g + e S^0.25,    with g <= 1

where e is a share of outliers. The finds weigh the values of g and e. They can show that the
seeds were too easy, and never that they were too hard.
"""

from copy import copy
from typing import Literal

import numpy as np
from scipy.special import betainc

from dss_core.arrays import Floats, Ints
from dss_core.stopdig.tail import CurveMixture

Assumption = Literal["usual", "outliers", "as the seeds"]

_POWERS = np.array([1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2])
_POWER_WEIGHTS = np.array([0.8, 0.08, 0.05, 0.03, 0.015, 0.01, 0.005, 0.005, 0.005])
_OUTLIER_SHARES, _OUTLIER_POWER = np.array([0, 0.02]), 0.25
_OUTLIER_WEIGHTS = {"usual": (0.98, 0.02), "outliers": (0.0, 1.0), "as the seeds": (1.0, 0.0)}
_G, _E = (each.ravel() for each in np.meshgrid(_POWERS, _OUTLIER_SHARES))
_POOLED_SHARE = 0.1  # a find ahead of all but this share of the seeds counts only as "this early"
_LEAST_SHARE = 1e-12
_REFUTED = 0.01  # the chance, by the seeds, of finds so late


class SeededTail(CurveMixture):
    """The posterior over (g, e), given the S at which each of the k finds lay.

    A curve that has reached R = 1 - U at the stop point has

        likelihood = (1 - U(0.1))^k0 * product over the later finds of dU/dS / R^k

    The prior on the number of TOI is uniform, so that it holds before any find, and the number
    left is negative binomial (k + 1, R).

    `share_at_finds` is S at each find. `share_by_clutter[j]` is S once j non-TOI are dug.
    `n_expected` is the number of munitions that the ranking itself suggests.
    """

    def __init__(
        self,
        share_at_finds: Floats,
        share_by_clutter: Floats,
        *,
        n_expected: float,
        assumption: Assumption = "usual",
    ) -> None:
        self.k, self.n_clutter = len(share_at_finds), len(share_by_clutter) - 1
        self.exponent = self.k + 1
        self._share, self._n_expected = share_by_clutter, n_expected
        log_likelihood = _log_likelihood(share_at_finds)
        by_power = _POWERS == 1 if assumption == "as the seeds" else _POWER_WEIGHTS
        prior = np.outer(_OUTLIER_WEIGHTS[assumption], by_power).ravel().astype(float)
        log_prior = np.log(prior, out=np.full(len(prior), -np.inf), where=prior > 0)
        self._log_weight = log_likelihood + log_prior

    def log_roc(self, clutter_dug: float) -> Floats:
        return np.log(np.maximum(1 - _left(self._share[int(clutter_dug)]), _LEAST_SHARE))

    def as_confidence(self, chance: Floats, most_left: Ints | int) -> Floats:
        """No margin: the seeds are made harder than munitions are expected to be instead."""
        return chance

    def clutter_needed(self, clutter_dug: int, confidence: float, most_left: int = 0) -> int:
        """Early on, most munitions are yet to be found. They are taken to rank as the seeds do."""
        share_now = self._share[clutter_dug]
        n_to_come = round(self._n_expected * share_now)
        evenly_spread = share_now * (np.arange(n_to_come) + 0.5) / max(n_to_come, 1)
        foreseen = copy(self)
        foreseen.k, foreseen.exponent = self.k + n_to_come, self.exponent + n_to_come
        foreseen._log_weight = self._log_weight + _log_likelihood(evenly_spread)
        needed = CurveMixture.clutter_needed(foreseen, clutter_dug, confidence, most_left)
        if needed > clutter_dug:
            return needed
        return super().clutter_needed(clutter_dug, confidence, most_left)

    def chance_of_toi(self, clutter_ahead: Ints, clutter_dug: int) -> Floats:
        """The munitions expected in the stretch round a gap, against the clutter in it."""
        posterior = self._posterior(clutter_dug)
        reach = np.maximum(3, clutter_ahead // 2)
        start, end = clutter_ahead - reach, np.minimum(clutter_ahead + reach, self.n_clutter)
        share_at_start = np.where(start < 0, 1, self._share[np.maximum(start, 0)])
        within = _left(share_at_start[:, None]) - _left(self._share[end][:, None])
        n_toi = np.minimum(self.exponent * np.exp(-posterior.log_r), self.k + self.n_clutter)
        expected = within[:, posterior.curves] @ (n_toi * posterior.weights)
        return np.asarray(expected / (expected + np.maximum(end - np.maximum(start, 0), 1)))


def munitions_expected(share: Floats) -> int:
    """Twice the anomalies that rank ahead of half the seeds, nearly all of which are munitions."""
    return 2 * int(np.sum(share > 0.5))


def finds_refute_seeds(share_at_finds: Floats) -> bool:
    """Whether the finds lie so late that some munitions are nothing like the seeds.

    If they were alike, S would be uniform, and the j-th least of k would be Beta(j, k + 1 - j).
    """
    ordered, k = np.sort(share_at_finds), len(share_at_finds)
    j = np.arange(1, k + 1)
    return bool(np.any((betainc(j, k + 1 - j, ordered) < _REFUTED) & (ordered < _POOLED_SHARE)))


def _log_likelihood(share_at_finds: Floats) -> Floats:
    """For each curve, but for its R^k."""
    later = np.maximum(share_at_finds[share_at_finds < _POOLED_SHARE], _LEAST_SHARE)[:, None]
    slope = (1 - _E) * _G * later ** (_G - 1)
    slope += _E * _OUTLIER_POWER * later ** (_OUTLIER_POWER - 1)
    n_early = len(share_at_finds) - len(later)
    return np.asarray(n_early * np.log1p(-_left(_POOLED_SHARE)) + np.log(slope).sum(axis=0))


def _left(share: Floats | float) -> Floats:
    """U for each curve."""
    return np.asarray((1 - _E) * share**_G + _E * share**_OUTLIER_POWER)
