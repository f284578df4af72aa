"""The stopping rule: the most cautious of every fair reading of a list.

It gives the confidence and the digs that reach it. `decision.decide` says whether digging may stop.
"""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.outlook import Outlook, placed_finds
from dss_core.stopdig.queue import DigQueue
from dss_core.stopdig.seeded_tail import POOLED_SHARE, Assumption

CLEAN_RUN = 50  # digs


@dataclass(frozen=True)
class Plan:
    """Where a goal stands, and the digs that reach it if they find no more TOI."""

    goal: Goal
    confidence_now: float
    dig_to_rank: int
    additional_digs: int


@dataclass(frozen=True)
class Reading:
    """One way to count the finds. `entries` maps its own list's entries to the given list's."""

    outlook: Outlook
    seeds: bool
    labelled: bool
    entries: Ints


class StoppingRule:
    """Reads a list in several ways, so that no label can raise the confidence.

    Seeds may be easier to find than munitions, so the finds are counted with and without them.
    Analysts train on the hard cases, so training and cannot-analyze anomalies that have a rank or
    a score are both left out, and put back at their place. Where the finds refute the list's
    synthetic seeds, it is also read by its ranks alone.

    `least_length` is a length of the list that must be dug whatever the confidence.
    """

    def __init__(
        self, digs: DigList, *, assumption: Assumption = "usual", least_length: int = 0
    ) -> None:
        self.queue, self.least_length = DigQueue(digs), least_length
        self._must_reach = max(least_length, _length_past_the_finds(self.queue))
        queues = [(True, self.queue, np.arange(len(digs)))]
        if restored := digs.unlabelled():
            queues.append((False, DigQueue(restored[0]), restored[1]))
        self.seeds_refuted = any(_seeds_are_refuted(queue.digs) for _, queue, _ in queues)
        if self.seeds_refuted and assumption != "as the seeds":
            queues += [
                (labelled, DigQueue(replace(queue.digs, synthetic_share=None)), entries)
                for labelled, queue, entries in queues
            ]
        with_or_without = (True, False) if np.any(digs.seed & digs.toi) else (True,)
        self.readings = [
            Reading(Outlook(queue, seeds=seeds, assumption=assumption), seeds, labelled, entries)
            for labelled, queue, entries in queues
            for seeds in with_or_without
        ]

    @property
    def exists(self) -> bool:
        """Whether there are enough finds on every reading. Planted seeds cannot make them up."""
        return all(reading.outlook.exists for reading in self.readings)

    @property
    def lacks_a_clean_run(self) -> bool:
        """After a find that lay behind most synthetic seeds, or one in the validation sample."""
        return self._must_reach > self.queue.stop_point

    def has_a_find_beyond(self, readings: list[Reading] | None = None) -> bool:
        """Whether anything is undug ahead of a TOI that lies beyond the stop point."""
        queues = [self.queue, *(reading.outlook.queue for reading in readings or self.readings)]
        return any(queue.n_skipped for queue in queues)

    def plan(self, goal: Goal, confidence: float, readings: list[Reading] | None = None) -> Plan:
        """The lowest confidence and the furthest rank of the readings, by default of all."""
        queue, readings = self.queue, readings or self.readings
        now = min(reading.outlook.confidence(goal) for reading in readings)
        must_dig = queue.owes_a_dig or queue.digs.unresolved or self.lacks_a_clean_run
        if now >= confidence and not must_dig and not self.has_a_find_beyond(readings):
            return Plan(goal, now, queue.digs.rank_at(queue.stop_point), additional_digs=0)
        lengths = [self._length_needed(reading, goal, confidence) for reading in readings]
        length = queue.whole_tie(max(queue.stop_point, self._must_reach, *lengths))
        return Plan(goal, now, queue.digs.rank_at(length), queue.digs_through(length))

    def confidence(self, goal: Goal, further_digs: int = 0) -> float:
        return min(reading.outlook.confidence(goal, further_digs) for reading in self.readings)

    def chance_at_most(self, left: Ints) -> Floats:
        return np.min([reading.outlook.chance_at_most(left) for reading in self.readings], axis=0)

    @staticmethod
    def _length_needed(reading: Reading, goal: Goal, confidence: float) -> int:
        """The length of the given list that holds all that a reading asks for."""
        asked = reading.entries[: reading.outlook.length_needed(goal, confidence)]
        return int(asked.max(initial=-1)) + 1


def _length_past_the_finds(queue: DigQueue) -> int:
    """Finds are placed by the clutter, so a clean run must show that they have ended.

    That is needed once a find has lain behind most of the synthetic seeds.
    """
    digs, share = queue.digs, queue.digs.synthetic_share
    if share is None or not np.any(digs.toi & (share < POOLED_SHARE)):
        return 0
    return queue.length_with_clean_run(CLEAN_RUN, after=queue.length_to_last_toi)


def _seeds_are_refuted(digs: DigList) -> bool:
    """By all the finds, or by the munitions alone."""
    share, finds = digs.synthetic_share, digs.toi & digs.ranked
    return share is not None and any(
        placed_finds(digs, each).refute_the_seeds for each in (finds, finds & ~digs.seed)
    )
