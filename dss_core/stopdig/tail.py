"""The tail model: how many TOI remain, with undug anomalies treated as unknown.

The symbols are those of docs/methods-stop-dig.md. A place in the list is given by the number of
non-TOI ahead of it, j, so that its false positive fraction is j / (N_F + 1).
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, ndtri

from dss_core.arrays import Floats, Ints, as_labels
from dss_core.errors import InputError, check_confidence
from dss_core.roc.empirical import clutter_before
from dss_core.stopdig import tail_prior
from dss_core.stopdig.goals import NONE_LEFT, Goal
from dss_core.stopdig.settings import CONFIDENCE

MIN_TOI = 5
ALMOST_SURE = 1 - 1e-9  # only a list with too few undug anomalies to fail gives certainty
_POOLED_CLUTTER = 3  # the false positive fraction is too uncertain before the third clutter item
_TAIL_TOI = 100  # earlier TOI count, but their exact places say little about the last ones
_NEGLIGIBLE_LOG_WEIGHT = -20  # of a curve, against the likeliest one


@dataclass(frozen=True)
class _Posterior:
    curves: Ints  # those that matter
    weights: Floats  # summing to 1
    log_r: Floats  # log R: the share of all TOI that each curve has reached at the stop point


class CurveMixture(ABC):
    """ROC curves weighted by k finds. Under each, the number of TOI left is negative binomial."""

    k: int
    n_clutter: int  # N_F: the anomalies that are not known to be TOI
    exponent: float  # n: k with a log-uniform prior on the number of TOI, k + 1 with a uniform one
    _log_weight: Floats  # prior times likelihood, without the factor R^-n of the stop point

    @abstractmethod
    def log_roc(self, clutter_dug: float) -> Floats:
        """log R for each curve, once this much clutter is dug."""

    @abstractmethod
    def as_confidence(self, chance: Floats, most_left: Ints | int) -> Floats:
        """From the posterior probability that at most so many are left."""

    @abstractmethod
    def chance_of_toi(self, clutter_ahead: Ints, clutter_dug: int) -> Floats:
        """The chance that a gap is a TOI, by the number of non-TOI ahead of it."""

    def foreseen(self, clutter_dug: int) -> "CurveMixture":
        """The model for digs that are yet to be made. By default they find no TOI."""
        return self

    def chance_at_most(self, left: ArrayLike, clutter_dug: int) -> Floats:
        """P(at most m TOI lie beyond the stop point) for each m in `left`, before the margin.

        It is the posterior mean of I_R(n, m + 1), the negative binomial's distribution function,
        which for m = 0 is R^n. Here n is `exponent`.
        """
        m = np.atleast_1d(left)
        posterior = self._posterior(clutter_dug)
        if m.any():
            by_curve = betainc(self.exponent, m[:, None] + 1, np.exp(posterior.log_r))
        else:
            by_curve = np.tile(np.exp(self.exponent * posterior.log_r), (len(m), 1))
        n_undug = self.n_clutter - clutter_dug
        return np.where(m >= n_undug, 1, np.minimum(by_curve @ posterior.weights, ALMOST_SURE))

    def confidence(self, clutter_dug: int, most_left: int = 0) -> float:
        return float(self.as_confidence(self.chance_at_most(most_left, clutter_dug), most_left)[0])

    def clutter_needed(self, clutter_dug: int, confidence: float, most_left: int = 0) -> int:
        """The clutter count at which the confidence is reached, if the digs go as foreseen."""
        if self.confidence(clutter_dug, most_left) >= confidence:
            return clutter_dug
        later, ahead = range(clutter_dug + 1, self.n_clutter + 1), self.foreseen(clutter_dug)
        return later[bisect_left(later, confidence, key=lambda j: ahead.confidence(j, most_left))]

    def _posterior(self, clutter_dug: int) -> _Posterior:
        log_r = self.log_roc(clutter_dug)
        log_weight = self._log_weight - self.exponent * log_r
        log_weight -= log_weight.max()
        curves = np.flatnonzero(log_weight > _NEGLIGIBLE_LOG_WEIGHT)
        weights = np.exp(log_weight[curves])
        return _Posterior(curves, weights / weights.sum(), log_r[curves])


class TailModel(CurveMixture):
    """The posterior over ROC curves, given where the k TOI found so far lay.

    With a log-uniform prior on the number of TOI, a curve that has reached R at the stop point has

        likelihood = ROC(j0)^k0 * product over the later finds of ROC'(j + 1/2) / R^k

    where the k0 finds before j0 clutter items count only as "this early". The number left is then
    negative binomial (k, R). Digging more clutter changes R alone, so one model serves every later
    stop point.

    `clutter_ahead` is j for each find, in rising order. `n_clutter` is N_F, the number of
    anomalies that are not known to be TOI.
    """

    def __init__(
        self, clutter_ahead: Ints, n_clutter: int, log_prior: Floats | None = None
    ) -> None:
        self.k, self.n_clutter = len(clutter_ahead), n_clutter
        self.exponent = self.k
        self._log_roc, self._log_slope = tail_prior.curve_tables()
        j0 = _POOLED_CLUTTER
        if self.k > _TAIL_TOI:
            j0 = max(j0, int(clutter_ahead[-_TAIL_TOI - 1]) + 1)
        later = clutter_ahead[clutter_ahead >= j0]
        k0 = self.k - len(later)
        # All of the likelihood but its R^k, which depends on the stop point.
        self.log_likelihood = k0 * self.log_roc(j0) + self._sum_of_log_slopes(later)
        prior = tail_prior.log_prior() if log_prior is None else log_prior
        self._log_weight = self.log_likelihood + prior

    def log_roc(self, clutter_dug: float) -> Floats:
        row, fraction = self._locate(clutter_dug)
        return np.asarray((1 - fraction) * self._log_roc[row] + fraction * self._log_roc[row + 1])

    def chance_of_toi(self, clutter_ahead: Ints, clutter_dug: int) -> Floats:
        """A curve implies k / R TOI in all, and its slope is the likelihood ratio, so

            odds = (k / R) / (N_F + 1) * dROC/dFPF,   with dROC/dFPF = (dROC/dz) / phi(z).

        Ahead of the third clutter item, the odds are the TOI expected there over those three.
        """
        posterior = self._posterior(clutter_dug)
        n_toi = self.k * np.exp(-posterior.log_r)
        rows, which = np.unique(self._locate(clutter_ahead + 0.5)[0], return_inverse=True)
        slope_in_z = np.exp(self._log_slope[rows][:, posterior.curves])
        slope = slope_in_z / tail_prior.normal_density(tail_prior.Z[rows, None])
        odds = n_toi / (self.n_clutter + 1) * slope
        chance = ((odds / (1 + odds)) @ posterior.weights)[which]

        share_early = np.exp(self.log_roc(_POOLED_CLUTTER)[posterior.curves])
        n_early = (n_toi * share_early) @ posterior.weights
        early_chance = n_early / (n_early + _POOLED_CLUTTER)
        return np.where(clutter_ahead < _POOLED_CLUTTER, early_chance, chance)

    def as_confidence(self, chance: Floats, most_left: Ints | int) -> Floats:
        return with_margin(chance, most_left)

    def _sum_of_log_slopes(self, clutter_ahead: Ints) -> Floats | float:
        """For each curve. Each find is shared between the two rows of the table beside it."""
        if not len(clutter_ahead):
            return 0
        row, fraction = self._locate(clutter_ahead + 0.5)
        first, n_rows = row[0], row[-1] - row[0] + 2
        on_row_below = np.bincount(row - first, 1 - fraction, n_rows)
        on_row_above = np.bincount(row - first + 1, fraction, n_rows)
        return np.asarray((on_row_below + on_row_above) @ self._log_slope[first : first + n_rows])

    def _locate(self, clutter: ArrayLike) -> tuple[Ints, Floats]:
        """The row of the tables below z = Phi^-1(FPF), and how far z lies towards the next."""
        inside = np.minimum(np.maximum(clutter, 0.25), self.n_clutter + 0.75)  # so z is finite
        z = ndtri(inside / (self.n_clutter + 1))
        last_interval_end = len(tail_prior.Z) - 1.001
        place = np.minimum(
            np.maximum(z - tail_prior.Z[0], 0) / tail_prior.Z_STEP, last_interval_end
        )
        row = place.astype(np.int64)
        return row, place - row


def with_margin(chance: Floats, most_left: Ints | int) -> Floats:
    """Turn a posterior probability p into a confidence that holds site by site.

    The odds of more than m TOI being left are multiplied by c = MARGIN (1 + m)^MARGIN_GROWTH:

        confidence = p / (p + c (1 - p))
    """
    margin = tail_prior.MARGIN * (1 + most_left) ** tail_prior.MARGIN_GROWTH
    return np.asarray(chance / (chance + margin * (1 - chance)))


@dataclass(frozen=True)
class StopAssessment:
    """With too few TOI for a model, the three figures are None and `reason` says so."""

    n_anomalies: int
    n_dug: int
    n_toi: int
    confidence: float
    goal: Goal
    confidence_now: float | None = None
    dig_to_rank: int | None = None
    additional_digs: int | None = None
    reason: str | None = None


def assess_stop(
    dug: ArrayLike, n_anomalies: int, confidence: float = CONFIDENCE, *, goal: Goal = NONE_LEFT
) -> StopAssessment:
    """The tail model alone, for a list that was dug strictly in rank order.

    This is not the page's verdict, which `assess_list` gives. The two agree on a tidy list. But
    this takes every find for a munition, and knows nothing of seeds, training digs, gaps, ties,
    validation digs or the checklist, each of which can only call for more digging.

    Parameters
    ----------
    dug
        The results so far, in rank order: True for each TOI and False for clutter.
    n_anomalies
        How many the survey detected, dug or not. The claim covers only these.
    confidence
        The confidence required, from 0.5 to 0.999.
    goal
        What must be true with that confidence. By default, that no TOI is left.

    Returns
    -------
    StopAssessment
        Its `dig_to_rank` reaches `confidence` provided that those digs find no more TOI. After a
        find, assess again.

    Examples
    --------
    >>> dug = [True] * 30 + [False] * 9 + [True] + [False] * 160
    >>> assess_stop(dug, n_anomalies=1000).additional_digs > 0
    True
    """
    labels = as_labels(dug, "dug")
    check_confidence(confidence)
    n_dug, k = len(labels), int(labels.sum())
    if not (max(n_dug, 1) <= n_anomalies <= 10**7 and n_anomalies == int(n_anomalies)):
        raise InputError(
            f"n_anomalies is {n_anomalies}; give a whole number from {max(n_dug, 1)} "
            "(the anomalies dug) to 10,000,000."
        )
    asked = StopAssessment(
        n_anomalies=int(n_anomalies), n_dug=n_dug, n_toi=k, confidence=confidence, goal=goal
    )
    if n_dug == n_anomalies:
        return replace(asked, confidence_now=1.0, dig_to_rank=n_dug, additional_digs=0)
    if k < MIN_TOI:
        return replace(asked, reason=f"Only {k} TOI found; the model needs at least {MIN_TOI}.")
    model = TailModel(clutter_before(labels), n_clutter=asked.n_anomalies - k)
    clutter_dug, most_left = n_dug - k, goal.most_left(k)
    rank = k + model.clutter_needed(clutter_dug, confidence, most_left)
    return replace(
        asked,
        confidence_now=model.confidence(clutter_dug, most_left),
        dig_to_rank=rank,
        additional_digs=rank - n_dug,
    )
