"""The tail model: how many TOI remain, with undug anomalies treated as unknown."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, ndtri

from dss_core.arrays import Floats, Ints, as_labels
from dss_core.errors import InputError, check_confidence
from dss_core.roc.empirical import clutter_before
from dss_core.stopdig import tail_prior
from dss_core.stopdig.goals import NONE_LEFT, Goal

MIN_TOI = 5
_POOLED_CLUTTER = 3  # the false positive fraction is too uncertain before the third clutter item
_TAIL_TOI = 100  # earlier TOI count, but their exact places say little about the last ones


class TailModel:
    """The posterior over ROC curves, given where the TOI found so far lay.

    With a log-uniform prior on the number of TOI, a curve that has reached R at the stop point
    has likelihood prod(slope at each find) / R^k, and the number left is negative binomial
    (k, R). Digging more clutter changes R alone, so one model serves every later stop point.
    """

    def __init__(self, places: Ints, n_clutter: int, log_prior: Floats | None = None) -> None:
        """`places`: the sorted count of non-TOI ahead of each find; `n_clutter`: all the rest."""
        self.k, self.n_clutter = len(places), n_clutter
        self._log_roc, self._log_slope = tail_prior.curve_tables()
        early = int(places[-_TAIL_TOI - 1]) + 1 if self.k > _TAIL_TOI else 0
        self._pool = max(_POOLED_CLUTTER, early)
        tail = places[places >= self._pool]
        self.log_likelihood = (self.k - len(tail)) * self.log_roc(self._pool)
        if len(tail):
            row, part = self._locate(tail + 0.5)
            first, size = row[0], row[-1] - row[0] + 2
            shares = np.bincount(row - first, 1 - part, size) + np.bincount(row - first + 1, part)
            self.log_likelihood += shares @ self._log_slope[first : first + size]
        prior = tail_prior.log_prior() if log_prior is None else log_prior
        self._log_weight = self.log_likelihood + prior

    def log_roc(self, clutter_dug: float) -> Floats:
        return self._look_up(self._log_roc, clutter_dug)

    def chance_at_most(self, left: ArrayLike, clutter_dug: int) -> Floats:
        """P(at most `left` TOI lie beyond the stop point), before the margin."""
        most = np.atleast_1d(left)
        undug = self.n_clutter - clutter_dug
        _, weights, log_roc = self._posterior(clutter_dug)
        if not most.any():
            chance = np.full(len(most), weights @ np.exp(self.k * log_roc))
        else:
            chance = betainc(self.k, most[:, None] + 1, np.exp(log_roc)) @ weights
        return np.where(most >= undug, 1, np.minimum(chance, 1 - 1e-9))

    def confidence(self, clutter_dug: int, most_left: int = 0) -> float:
        return float(with_margin(self.chance_at_most(most_left, clutter_dug), most_left)[0])

    def clutter_needed(self, clutter_dug: int, confidence: float, most_left: int = 0) -> int:
        """The clutter count at which the confidence is reached, if no more TOI turn up."""
        if self.confidence(clutter_dug, most_left) >= confidence:
            return clutter_dug
        later = range(clutter_dug, self.n_clutter + 1)
        return later[bisect_left(later, confidence, key=lambda j: self.confidence(j, most_left))]

    def chance_of_toi(self, places: Ints, clutter_dug: int) -> Floats:
        """The chance that an unknown hole is a TOI, by the number of non-TOI ahead of it."""
        kept, weights, log_roc = self._posterior(clutter_dug)
        rows, which = np.unique(self._locate(places + 0.5)[0], return_inverse=True)
        z = tail_prior.Z[rows, None]
        log_ratio = self._log_slope[rows][:, kept] + z**2 / 2 + np.log(2 * np.pi) / 2
        odds = self.k / (self.n_clutter + 1) * np.exp(log_ratio - log_roc)
        chance = ((odds / (1 + odds)) @ weights)[which]
        # Ahead of the third clutter item, the finds themselves give the rate.
        top = self.k * np.exp(self.log_roc(_POOLED_CLUTTER)[kept] - log_roc) @ weights
        return np.where(places < _POOLED_CLUTTER, top / (top + _POOLED_CLUTTER), chance)

    def _posterior(self, clutter_dug: int) -> tuple[Ints, Floats, Floats]:
        """The curves that matter, their weights and their log R."""
        log_roc = self.log_roc(clutter_dug)
        log_weight = self._log_weight - self.k * log_roc
        log_weight -= log_weight.max()
        kept = np.flatnonzero(log_weight > -20)
        weights = np.exp(log_weight[kept])
        return kept, weights / weights.sum(), log_roc[kept]

    def _locate(self, clutter: ArrayLike) -> tuple[Ints, Floats]:
        z = ndtri(
            np.minimum(np.maximum(clutter, 0.25), self.n_clutter + 0.75) / (self.n_clutter + 1)
        )
        place = np.minimum(
            np.maximum(z - tail_prior.Z[0], 0) / tail_prior.Z_STEP, len(tail_prior.Z) - 1.001
        )
        row = place.astype(np.int64)
        return row, place - row

    def _look_up(self, table: Floats, clutter: float) -> Floats:
        row, part = self._locate(clutter)
        return np.asarray((1 - part) * table[row] + part * table[row + 1])


def with_margin(chance: Floats, most_left: Ints | int) -> Floats:
    """Turn a posterior probability into a confidence that holds site by site."""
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
    confidence_now: float | None
    dig_to_rank: int | None
    additional_digs: int | None
    reason: str | None = None


def too_few_toi(n_toi: int) -> str:
    found = "No TOI has" if n_toi == 0 else f"Only {n_toi} TOI {'has' if n_toi == 1 else 'have'}"
    return f"{found} been found among the ranked digs, and the model needs at least {MIN_TOI}."


def assess_stop(
    dug: ArrayLike, n_anomalies: int, confidence: float = 0.95, *, goal: Goal = NONE_LEFT
) -> StopAssessment:
    """Assess a list dug in rank order. `dug` is True for each TOI and False for clutter.

    `dig_to_rank` reaches `confidence` provided that those digs find no more TOI. After a find,
    assess again. The claim covers only the `n_anomalies` that the survey detected.
    """
    labels = as_labels(dug, "dug")
    check_confidence(confidence)
    n_dug, k = len(labels), int(labels.sum())
    if not (max(n_dug, 1) <= n_anomalies <= 10**7 and n_anomalies == int(n_anomalies)):
        raise InputError(
            f"n_anomalies is {n_anomalies}; give a whole number from {max(n_dug, 1)} "
            "(the anomalies dug) to 10,000,000."
        )
    inputs = (int(n_anomalies), n_dug, k, confidence, goal)
    if n_dug == n_anomalies:
        return StopAssessment(*inputs, 1.0, n_dug, 0)
    if k < MIN_TOI:
        return StopAssessment(*inputs, None, None, None, too_few_toi(k))
    model = TailModel(clutter_before(labels), int(n_anomalies) - k)
    most_left = goal.most_left(k)
    rank = k + model.clutter_needed(n_dug - k, confidence, most_left)
    return StopAssessment(*inputs, model.confidence(n_dug - k, most_left), rank, rank - n_dug)
