"""The tail model applied to a list as the field leaves it: with gaps, and digs out of order."""

import numpy as np
from scipy.special import betaln, xlog1py, xlogy

from dss_core.arrays import Bools, Floats, Ints
from dss_core.stopdig import tail_prior
from dss_core.stopdig.dig_list import DigList, Group
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.queue import DigQueue
from dss_core.stopdig.sampling import log_choose
from dss_core.stopdig.seeded_tail import Assumption, Finds, SeededTail, munitions_expected
from dss_core.stopdig.tail import ALMOST_SURE, MIN_TOI, CurveMixture, TailModel, with_margin

_LARGE_TIE = 20  # members, from which a tie's own results give a rate for the rest of it
_NEGLIGIBLE = 1e-9


class Outlook:
    """The chance of meeting a goal, now and after further digs, on one reading of a list.

    `seeds` says whether the planted seeds count as finds. `assumption` serves to show how much
    the answer depends on the prior.
    """

    def __init__(
        self, queue: DigQueue, *, seeds: bool = True, assumption: Assumption = "usual"
    ) -> None:
        self.queue, digs = queue, queue.digs
        munitions = digs.toi & ~digs.seed
        self.n_munitions = int(munitions.sum())  # a seed never buys a munition left
        finds = (digs.toi if seeds else munitions) & digs.ranked
        self.model = _model(queue, finds, assumption)
        # With every ranked anomaly dug, there is no tail to model.
        self.exists = self.model is not None or bool(np.all(digs.dug[digs.ranked]))
        self._owed_chances = self._chances_of_owed()

    def chance_at_most(self, left: Ints, further_digs: int = 0) -> Floats:
        """Confidence that at most each number m of TOI is left, after further digs.

        The TOI left are G among the anomalies still owed and T in the tail, independently:

            P(G + T <= m) = sum over g of P(G = g) P(T <= m - g)

        The model's margin then turns that probability into a confidence.
        """
        mass_of_g = _count_distribution(self._owed_chances[further_digs:], most=int(left.max()))
        g = np.flatnonzero(mass_of_g > _NEGLIGIBLE)
        tail_within_allowance = self._chance_in_tail(left[:, None] - g, further_digs)
        chance = np.minimum(tail_within_allowance @ mass_of_g[g], ALMOST_SURE)
        n_undug = len(self.queue.entries) - further_digs
        as_confidence = self.model.as_confidence if self.model else with_margin
        return as_confidence(np.where(left >= n_undug, 1, chance), left)

    def confidence(self, goal: Goal, further_digs: int = 0) -> float:
        allowed = np.array([goal.most_left(self.n_munitions)])
        return float(self.chance_at_most(allowed, further_digs)[0])

    def length_needed(self, goal: Goal, confidence: float) -> int:
        """The length of the list to dig, with all that is owed, if that finds no more TOI."""
        queue = self.queue
        length = max(queue.stop_point, queue.length_to_last_toi)
        if self.model is None:
            return length
        passed = int(queue.clutter_within[length])
        needed = self.model.clutter_needed(passed, confidence, goal.most_left(self.n_munitions))
        return queue.length_with_clutter(needed) if needed > passed else length

    def _chance_in_tail(self, allowed: Ints, further_digs: int) -> Floats:
        """P(T <= allowed), for an array of any shape. A negative allowance cannot be met."""
        queue = self.queue
        distinct, where = np.unique(np.maximum(allowed, 0), return_inverse=True)
        chance = np.ones(len(distinct))
        if self.model and len(distinct):
            clutter_dug = int(queue.clutter_within[queue.length_after(further_digs)])
            model, clutter_now = self.model, int(queue.clutter_within[queue.stop_point])
            model = model.foreseen(clutter_now) if clutter_dug > clutter_now else model
            chance = model.chance_at_most(distinct, clutter_dug)
        dug_onward = max(further_digs - len(queue.owed), 0)
        if queue.n_skipped > dug_onward:
            chance = np.minimum(chance, self._chance_among_skipped(distinct, dug_onward))
        return np.where(allowed < 0, 0, chance[where])

    def _chance_among_skipped(self, allowed: Ints, dug_onward: int) -> Floats:
        """A cap on P(T <= allowed) while a TOI lies beyond the stop point, against the model.

        The digs beyond the stop point are read as a plain sample, with f TOI and c clean. With a
        uniform prior on their rate, the TOI among the n skipped anomalies are beta-binomial:

            P(k) = C(n, k) B(k + f + 1, n - k + c + 1) / B(f + 1, c + 1)
        """
        digs, beyond = self.queue.digs, slice(self.queue.stop_point, None)
        f = int(digs.toi[beyond].sum())
        c = int(digs.dug[beyond].sum()) - f + dug_onward
        n = self.queue.n_skipped - dug_onward
        k = np.arange(n + 1)
        log_mass = log_choose(n, k) + betaln(k + f + 1, n - k + c + 1) - betaln(f + 1, c + 1)
        return np.asarray(np.cumsum(np.exp(log_mass))[np.minimum(allowed, n)])

    def _chances_of_owed(self) -> Floats:
        """The chance that each owed anomaly is a TOI. A known seed is one for certain."""
        digs, owed = self.queue.digs, self.queue.owed
        chances = np.zeros(len(owed))
        is_gap = digs.ranked[owed]
        if self.model and is_gap.any():
            chances[is_gap] = self._chances_of_gaps(self.model, owed[is_gap])
        for group in (Group.TRAINING, Group.CANNOT_ANALYZE):
            dug_alike = digs.dug & (digs.group == group)
            chances[digs.group[owed] == group] = _by_succession(
                n_toi=digs.toi[dug_alike].sum(), n_dug=dug_alike.sum()
            )
        return np.where(digs.seed[owed], 1, chances)

    def _chances_of_gaps(self, model: CurveMixture, gaps: Ints) -> Floats:
        """What the model gives a gap's rank, or the rate in its tie if that is large and higher."""
        queue, digs = self.queue, self.queue.digs
        clutter_dug = int(queue.clutter_within[queue.stop_point])
        by_rank = model.chance_of_toi(queue.clutter_within[gaps], clutter_dug)
        start, end = digs.tie_around(gaps)
        dug_within, toi_within = (np.append(0, np.cumsum(each)) for each in (digs.dug, digs.toi))
        by_tie = _by_succession(
            n_toi=toi_within[end] - toi_within[start], n_dug=dug_within[end] - dug_within[start]
        )
        return np.where(end - start >= _LARGE_TIE, np.maximum(by_rank, by_tie), by_rank)


def placed_finds(digs: DigList, finds: Bools) -> Finds:
    """By their synthetic seeds, wherever they have been moved. Whatever is undug may be clutter."""
    assert digs.synthetic_share is not None
    return Finds.among(digs.synthetic_share[finds], digs.synthetic_share[digs.ranked & ~digs.toi])


def _model(queue: DigQueue, finds: Bools, assumption: Assumption) -> CurveMixture | None:
    """From the synthetic seeds where the list has them, or else from enough finds."""
    digs = queue.digs
    if digs.synthetic_share is not None and digs.ranked.any():
        # If anomalies have been moved, the seeds speak only for those ahead of the best one left.
        of_clutter = np.append(digs.synthetic_share[queue.is_clutter], 0)
        best_left = np.maximum.accumulate(of_clutter[::-1])[::-1]
        return SeededTail(
            finds=placed_finds(digs, finds),
            share_by_clutter=best_left,
            n_expected=munitions_expected(digs.synthetic_share[digs.ranked]),
            assumption=assumption,
        )
    if finds.sum() < MIN_TOI:
        return None
    shapes = tail_prior.OUTLIER_SHAPES if assumption == "outliers" else tail_prior.SHAPE_WEIGHTS
    return TailModel(
        clutter_ahead=queue.clutter_within[:-1][finds],
        n_clutter=int(queue.clutter_within[-1]),
        log_prior=tail_prior.log_prior(shapes),
    )


def _by_succession(*, n_toi: Ints, n_dug: Ints) -> Floats:
    """Laplace's rule: the chance that one more is a TOI is (t + 1) / (n + 2)."""
    return (n_toi + 1) / (n_dug + 2)


def _count_distribution(chances: Floats, *, most: int) -> Floats:
    """P(0, 1, ... `most` successes) among independent trials, many of which share a chance."""
    mass = np.ones(1)
    for p, n in zip(*np.unique(chances, return_counts=True), strict=True):
        k = np.arange(min(n, most) + 1)
        binomial = np.exp(log_choose(n, k) + xlogy(k, p) + xlog1py(n - k, -p))
        mass = np.convolve(mass, binomial)[: most + 1]
    return mass
