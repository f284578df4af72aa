"""The tail model for a list that was ranked together with synthetic seeds.

The seeds measure S, the share of munitions that rank at or after each place in the list. Real
munitions may be harder to rank than the seeds, so their share is taken to be

    U = (1 - e) S^g + e S^0.25,    with g <= 1

where e is a share of outliers. The finds weigh the values of g and e. They can show that the
seeds were too easy, and never that they were too hard.

How finds rank among themselves says nothing of the clutter that must be dug to reach the last one.
So a find is placed only by the clutter ahead of it.
"""

from copy import copy
from dataclasses import dataclass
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
_POWER, _OUTLIER_SHARE = (each.ravel() for each in np.meshgrid(_POWERS, _OUTLIER_SHARES))
POOLED_SHARE = 0.1  # a find ahead of all but this share of the seeds counts only as "this early"
_POOLED_CLUTTER = 3  # as does one ahead of this piece of clutter
_LEAST_SHARE = 1e-12
_REFUTED = 0.01  # the chance, by the seeds, of finds so late


@dataclass(frozen=True)
class Finds:
    """Where the finds lay: `n_early` with an S above `pooled_share`, and the rest at `later`."""

    n_early: int
    later: Floats
    pooled_share: float

    @classmethod
    def among(cls, of_finds: Floats, of_clutter: Floats) -> "Finds":
        """From the S of each. A find takes that of the last piece of clutter ahead of it."""
        rising = np.sort(np.append(of_clutter, np.ones(1)))
        pooled_share = min(POOLED_SHARE, rising[max(len(of_clutter) - _POOLED_CLUTTER, 0)])
        placed = rising[np.searchsorted(rising, of_finds)]
        later = np.sort(placed[(placed <= pooled_share) & (of_finds < POOLED_SHARE)])
        return cls(len(of_finds) - len(later), np.maximum(later, _LEAST_SHARE), pooled_share)

    def __len__(self) -> int:
        return self.n_early + len(self.later)

    @property
    def refute_the_seeds(self) -> bool:
        """Whether they lie so late that some munitions are nothing like the seeds.

        If they were alike, S would be uniform, and the j-th least of k would be Beta(j, k + 1 - j).
        """
        j = np.arange(1, len(self.later) + 1)
        return bool(np.any(betainc(j, len(self) + 1 - j, self.later) < _REFUTED))

    def log_likelihood(self) -> Floats:
        """Of these finds under each curve, without the factor that depends on the stop point:

        n_early ln(1 - U(pooled_share)) + the sum over the later finds of ln dU/dS
        """
        later, g, e = self.later[:, None], _POWER, _OUTLIER_SHARE
        slope = (1 - e) * g * later ** (g - 1) + e * _OUTLIER_POWER * later ** (_OUTLIER_POWER - 1)
        of_early = self.n_early * np.log1p(-share_of_munitions_left(self.pooled_share))
        return np.asarray(of_early + np.log(slope).sum(axis=0))


class SeededTail(CurveMixture):
    """The posterior over (g, e), given the S at which each of the k finds lay.

    A curve that has reached R = 1 - U at the stop point has

        likelihood = (1 - U(S0))^k0 * product over the later finds of dU/dS / R^(k + 1)

    where k0 finds lay ahead of the pooled share S0. The prior on the number of TOI is uniform, so
    that it holds before any find. Summing over that number gives the power k + 1, and leaves a
    negative binomial (k + 1, R) for the number in the ground.

    `share_by_clutter[j]` is S once j non-TOI are dug.
    `n_expected` is the number of munitions that the ranking itself suggests.
    """

    def __init__(
        self,
        finds: Finds,
        share_by_clutter: Floats,
        *,
        n_expected: float,
        assumption: Assumption = "usual",
    ) -> None:
        self.k, self.n_clutter = len(finds), len(share_by_clutter) - 1
        self.exponent = self.k + 1
        self._share, self._n_expected = share_by_clutter, n_expected
        by_power = _POWERS == 1 if assumption == "as the seeds" else _POWER_WEIGHTS
        prior = np.outer(_OUTLIER_WEIGHTS[assumption], by_power).ravel().astype(float)
        log_prior = np.log(prior, out=np.full(len(prior), -np.inf), where=prior > 0)
        self._log_weight = finds.log_likelihood() + log_prior

    def log_roc(self, clutter_dug: float) -> Floats:
        left = share_of_munitions_left(self._share[int(clutter_dug)])
        return np.log(np.maximum(1 - left, _LEAST_SHARE))

    def as_confidence(self, chance: Floats, most_left: Ints | int) -> Floats:
        """No margin: the seeds are made harder than munitions are expected to be instead."""
        return chance

    def foreseen(self, clutter_dug: int) -> "SeededTail":
        """With the munitions that are yet to be found, which are taken to rank as the seeds do."""
        share_now = self._share[clutter_dug]
        n_to_come = round(self._n_expected * share_now)
        evenly_spread = share_now * (np.arange(n_to_come) + 0.5) / max(n_to_come, 1)
        is_early = evenly_spread >= POOLED_SHARE
        to_come = Finds(
            n_early=int(is_early.sum()),
            later=np.maximum(evenly_spread[~is_early], _LEAST_SHARE),
            pooled_share=POOLED_SHARE,
        )
        foreseen = copy(self)
        foreseen.k, foreseen.exponent = self.k + n_to_come, self.exponent + n_to_come
        foreseen._log_weight = self._log_weight + to_come.log_likelihood()
        return foreseen

    def chance_of_toi(self, clutter_ahead: Ints, clutter_dug: int) -> Floats:
        """The munitions expected in the stretch round a gap, against the clutter in it."""
        posterior = self._posterior(clutter_dug)
        reach = np.maximum(3, clutter_ahead // 2)
        start, end = clutter_ahead - reach, np.minimum(clutter_ahead + reach, self.n_clutter)
        share_at_start = np.where(start < 0, 1, self._share[np.maximum(start, 0)])
        at_start, at_end = (
            share_of_munitions_left(share[:, None]) for share in (share_at_start, self._share[end])
        )
        within = at_start - at_end
        n_toi = np.minimum(self.exponent * np.exp(-posterior.log_r), self.k + self.n_clutter)
        expected = within[:, posterior.curves] @ (n_toi * posterior.weights)
        return np.asarray(expected / (expected + np.maximum(end - np.maximum(start, 0), 1)))


def munitions_expected(share: Floats) -> int:
    """Twice the anomalies that rank ahead of half the seeds, nearly all of which are munitions."""
    return 2 * int(np.sum(share > 0.5))


def share_of_munitions_left(share_of_seeds_left: Floats | float) -> Floats:
    """U = (1 - e) S^g + e S^0.25, along a last axis with an entry for each curve (g, e)."""
    s, g, e = share_of_seeds_left, _POWER, _OUTLIER_SHARE
    return np.asarray((1 - e) * s**g + e * s**_OUTLIER_POWER)
