"""The tail model applied to a list as the field leaves it: with gaps and digs out of order."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, xlog1py, xlogy

from dss_core.arrays import Floats, Ints
from dss_core.stopdig.dig_list import DigList, Group
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.sampling import log_choose
from dss_core.stopdig.tail import MIN_TOI, TailModel, with_margin

_LARGE_TIE = 20


@dataclass(frozen=True)
class Plan:
    """Where a goal stands, and the digs that reach it if they find no more TOI."""

    goal: Goal
    confidence_now: float
    dig_to_rank: int
    additional_digs: int


class DigQueue:
    """The undug anomalies in the order to dig them: holes first, then down the list.

    A hole is owed whatever the model says of the tail: an unranked anomaly, a gap or a known seed.
    """

    def __init__(self, digs: DigList) -> None:
        self.digs, self.front = digs, digs.front
        behind = np.arange(len(digs)) < self.front
        is_hole = ~digs.dug & (behind | digs.seed)
        self.holes = np.flatnonzero(is_hole)
        self.onward = np.flatnonzero(~digs.dug & ~is_hole)
        self.entries = np.append(self.holes, self.onward)
        # Each ranked non-TOI is one step along the ROC's false positive axis. Holes are left out.
        self.is_step = digs.ranked & ~digs.toi & ~is_hole
        self.steps = np.append(0, np.cumsum(self.is_step))
        known_toi = np.flatnonzero(digs.toi | (digs.seed & ~digs.dug))
        # The last entry that a known TOI obliges digging to reach: the end of that TOI's tie.
        self.last_toi = int(digs.tie_around(known_toi[-1:])[1].max(initial=0)) - 1
        self.skipped = int(np.searchsorted(self.onward, self.last_toi + 1))
        owed = np.any(~digs.ranked[self.holes] | digs.seed[self.holes])
        self.may_stop = not owed and not self.skipped

    def length_for(self, steps: int) -> int:
        """The shortest stretch of the list that holds this many steps, with its last tie whole."""
        length = int(np.searchsorted(self.steps, steps))
        return length and int(self.digs.tie_around(np.array([length - 1]))[1][0])

    def digs_through(self, length: int) -> int:
        return len(self.holes) + int(np.searchsorted(self.onward, length))


class Outlook:
    """The chance of meeting a goal, now and after further clean digs."""

    def __init__(
        self, queue: DigQueue, *, seeds: bool = True, log_prior: Floats | None = None
    ) -> None:
        self.queue, digs = queue, queue.digs
        counted = digs.toi & (seeds | ~digs.seed)
        self.n_found = int(np.sum(digs.toi & ~digs.seed))  # seeds never buy a munition left
        places = queue.steps[:-1][counted & digs.ranked]
        self.n_ranked_toi = len(places)
        enough = self.n_ranked_toi >= MIN_TOI
        self.model = TailModel(places, int(queue.steps[-1]), log_prior) if enough else None
        self.exists = enough or bool(np.all(digs.dug[digs.ranked]))
        self._hole_chances = self._chances_of_holes()

    def chance_at_most(self, left: Ints, further_digs: int = 0) -> Floats:
        """Confidence that at most each number of TOI is left after further clean digs."""
        queue = self.queue
        in_holes = _count_distribution(self._hole_chances[further_digs:], int(left.max()))
        onward = further_digs - len(queue.holes)
        length = int(queue.onward[onward - 1]) + 1 if onward > 0 else queue.front
        counts = np.flatnonzero(in_holes > 1e-9)
        room, where = np.unique(left[:, None] - counts, return_inverse=True)
        beyond = np.ones(len(room))
        if self.model and len(room):
            beyond = self.model.chance_at_most(np.maximum(room, 0), int(queue.steps[length]))
        if queue.skipped > max(onward, 0) and len(room):
            beyond = np.minimum(beyond, self._chance_among_skipped(room, max(onward, 0)))
        chance = np.minimum(np.where(room < 0, 0, beyond)[where] @ in_holes[counts], 1 - 1e-9)
        return with_margin(np.where(left >= len(queue.entries) - further_digs, 1, chance), left)

    def confidence(self, goal: Goal, further_digs: int = 0) -> float:
        return float(self.chance_at_most(np.array([goal.most_left(self.n_found)]), further_digs)[0])

    def plan(self, goal: Goal, confidence: float) -> Plan:
        queue, now = self.queue, self.confidence(goal)
        if now >= confidence and queue.may_stop:
            return Plan(goal, now, queue.digs.rank_at(queue.front), 0)
        length = max(queue.front, queue.last_toi + 1)
        if self.model:
            most_left, steps = goal.most_left(self.n_found), int(queue.steps[length])
            needed = self.model.clutter_needed(steps, confidence, most_left)
            if needed > steps:
                length = queue.length_for(needed)
        return Plan(goal, now, queue.digs.rank_at(length), queue.digs_through(length))

    def _chance_among_skipped(self, left: Ints, dug_since: int) -> Floats:
        """A TOI beyond the front contradicts the model, so until digging reaches it the
        out-of-order digs cap the confidence as a plain sample would (beta-binomial)."""
        queue, digs = self.queue, self.queue.digs
        found = int(digs.toi[queue.front :].sum())
        clean = int(digs.dug[queue.front :].sum()) - found + dug_since
        n = queue.skipped - dug_since
        k = np.arange(n + 1)
        log_mass = (
            log_choose(n, k)
            + betaln(k + found + 1, n - k + clean + 1)
            - betaln(found + 1, clean + 1)
        )
        return np.asarray(np.cumsum(np.exp(log_mass))[np.clip(left, 0, n)])

    def _chances_of_holes(self) -> Floats:
        queue, digs = self.queue, self.queue.digs
        chances = np.zeros(len(queue.holes))
        group = digs.group[queue.holes]
        if self.model and len(gaps := queue.holes[group == Group.RANKED]):
            front = int(queue.steps[queue.front])
            by_rank = self.model.chance_of_toi(queue.steps[gaps], front)
            # In a large tie, the dug members give the rate for the rest.
            start, end = digs.tie_around(gaps)
            dug, toi = (np.append(0, np.cumsum(each)) for each in (digs.dug, digs.toi))
            n, found = dug[end] - dug[start], toi[end] - toi[start]
            by_tie = np.where(end - start >= _LARGE_TIE, (found + 1) / (n + 2), 0)
            chances[group == Group.RANKED] = np.maximum(by_rank, by_tie)
        for unranked in (Group.TRAINING, Group.CANNOT_ANALYZE):
            found = digs.toi[digs.dug & (digs.group == unranked)]
            chances[group == unranked] = (found.sum() + 1) / (len(found) + 2)  # rule of succession
        return np.where(digs.seed[queue.holes], 1, chances)


def _count_distribution(chances: Floats, most: int) -> Floats:
    """P(0, 1, ... `most` successes) among independent trials, many of which share a chance."""
    mass = np.ones(1)
    for p, n in zip(*np.unique(chances, return_counts=True), strict=True):
        k = np.arange(min(n, most) + 1)
        mass = np.convolve(mass, np.exp(log_choose(n, k) + xlogy(k, p) + xlog1py(n - k, -p)))[
            : most + 1
        ]
    return mass


def more_cautious(plans: list[Plan]) -> Plan:
    furthest = max(plans, key=lambda plan: (plan.additional_digs, plan.dig_to_rank))
    lowest = min(plan.confidence_now for plan in plans)
    return Plan(furthest.goal, lowest, furthest.dig_to_rank, furthest.additional_digs)
