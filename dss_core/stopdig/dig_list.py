"""A ranked list of anomalies with what the field has found so far."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.errors import InputError
from dss_core.stopdig.controls import RealItem

# Digging has passed a stretch of the list if this many of it are dug for each one skipped.
DUG_FOR_EACH_SKIPPED = 3

# Why a file may not be what it seems: the whole list, with real dig results.
Doubt = Literal["nothing left", "ends near the stop point", "ranks missing", "open question"]


class Outcome(IntEnum):
    """In order of precedence where one anomaly has several finds."""

    UNKNOWN = 0
    CLUTTER = 1
    TOI = 2


class Group(IntEnum):
    """In the order they are dug. Only ranked anomalies enter a fit."""

    TRAINING = 0
    CANNOT_ANALYZE = 1
    RANKED = 2


@dataclass(frozen=True)
class DigList:
    """One entry for each anomaly, in dig order: training, cannot-analyze, then by rank.

    An *entry* is a place in that order, counted from 0. A *rank* is the user's own number, which
    may be tied. A *length* is a number of entries from the top of the list.
    """

    ids: list[str]
    rank: Ints  # 0 where a training or cannot-analyze anomaly has none
    outcome: Ints
    group: Ints
    seed: Bools
    empty: Bools  # dug, and nothing was found; its outcome is CLUTTER
    # The rank that each would have if none were labelled training or cannot-analyze, or 0.
    # None where no labelled anomaly has a rank or a score.
    unlabelled_rank: Ints | None = None
    # The share of munitions that rank after the anomaly before this one, by synthetic seeds.
    synthetic_share: Floats | None = None
    synthetic_basis: str = ""  # which munitions those were, and how deep
    analyst_stop_rank: int | None = None  # the last rank that the list marks "dig"
    sampled: Bools | None = None  # drawn at random for validation
    doubts: tuple[Doubt, ...] = ()  # none stand once the user has given either answer below
    whole_list: bool = False  # the user vouched for the list and its results
    stated_anomalies: int | None = None  # the user gave the number of anomalies
    seeds_failed_before: tuple[str, ...] = ()  # lay past the analyst's stop in an earlier revision
    # For each planted seed of a register or of the results: how far its anomaly lies, or infinity.
    seed_distances_m: dict[str, float] = field(default_factory=dict)
    # By ID, the type of each find that the ranking's library lacks, unless the analyst has excused
    # it. None where the list does not state its library.
    foreign_types: dict[str, str] | None = None
    # What may confirm the synthetic seeds: each find, and each sounding over a known item.
    real_items: tuple[RealItem, ...] = ()
    smallest_types: tuple[str, ...] = ()  # of the size that some of those must have
    scale_doubt: str = ""  # what the ranking said against its own library's scale
    # By ID, why a hole does not explain its sounding. It has no result, unless it held a TOI.
    unresolved: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, toi: Bools) -> "DigList":
        """A fully dug list with ranks 1, 2, ..., which are also its IDs, from True for each TOI."""
        n = len(toi)
        return cls(
            ids=list(map(str, range(1, n + 1))),
            rank=np.arange(1, n + 1),
            outcome=np.where(toi, Outcome.TOI, Outcome.CLUTTER),
            group=np.full(n, Group.RANKED),
            seed=np.zeros(n, bool),
            empty=np.zeros(n, bool),
        )

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def dug(self) -> Bools:
        return np.asarray(self.outcome != Outcome.UNKNOWN)

    @property
    def toi(self) -> Bools:
        return np.asarray(self.outcome == Outcome.TOI)

    @property
    def clean(self) -> Bools:
        """Dug, with something found that is not a TOI."""
        return np.asarray((self.outcome == Outcome.CLUTTER) & ~self.empty)

    @property
    def ranked(self) -> Bools:
        return np.asarray(self.group == Group.RANKED)

    @property
    def stop_point(self) -> int:
        """The length of the list that digging has passed.

        It is the greatest length that maximises (dug) - 3 (skipped) over the ranked entries. An
        unknown result before it is a gap; a dig beyond it is out of order. Validation digs are
        scattered on purpose, so they count for nothing here. The stop point never splits a tie,
        within which no dig says more about the rest than any other.
        """
        ranked = self.ranked
        in_order = self.dug if self.sampled is None else self.dug & ~self.sampled
        gain = (in_order.astype(int) - DUG_FOR_EACH_SKIPPED * ~self.dug)[ranked]
        merit = np.append(0, np.cumsum(gain))  # of stopping after 0, 1, 2, ... ranked entries
        splits_a_tie = np.r_[False, np.diff(self.rank[ranked]) == 0, False][: len(merit)]
        best = merit[~splits_a_tie].max()
        n_ranked_passed = np.flatnonzero((merit == best) & ~splits_a_tie)[-1]
        return int(np.sum(~ranked) + n_ranked_passed)

    @property
    def gaps(self) -> Ints:
        """The ranked entries before the stop point that have no result."""
        return np.flatnonzero((self.ranked & ~self.dug)[: self.stop_point])

    @property
    def is_unresolved(self) -> Bools:
        if not self.unresolved:
            return np.zeros(len(self), bool)
        return np.array([name in self.unresolved for name in self.ids])

    @property
    def is_all_dug(self) -> bool:
        return bool(self.dug.all()) and not self.unresolved

    @property
    def foreign_finds(self) -> dict[str, str]:
        """Of `foreign_types`, those that are known to be TOI by now."""
        if not self.foreign_types:
            return {}
        found = {self.ids[entry] for entry in np.flatnonzero(self.toi)}
        return {name: kind for name, kind in self.foreign_types.items() if name in found}

    def stop_rank_with(self, setting: int | None) -> int | None:
        """The analyst's stop point: the list's own or the setting, whichever comes first."""
        stated = [rank for rank in (self.analyst_stop_rank, setting) if rank is not None]
        return min(stated, default=None)

    def results(self) -> np.ndarray:
        """Each entry's result in a word, as a file of results may give it."""
        cases = {"seed": self.toi & self.seed, "TOI": self.toi, "no contact": self.empty}
        return np.select([*cases.values(), self.dug], [*cases, "clutter"], "unknown")

    def tie_around(self, entries: Ints) -> tuple[Ints, Ints]:
        """The first entry of the tie that holds each ranked entry, and one past its last."""
        ranks = np.where(self.ranked, self.rank, -1)
        return (
            np.searchsorted(ranks, ranks[entries], side="left"),
            np.searchsorted(ranks, ranks[entries], side="right"),
        )

    def rank_at(self, length: int) -> int:
        """The rank reached by digging this length of the list.

        Where a tie is numbered by its first place, as in 7, 7, 7, 10, digging it reaches rank 9.
        """
        if not length or not self.ranked[length - 1]:
            return 0
        rank = int(self.rank[length - 1])
        start, end = (int(at[0]) for at in self.tie_around(np.array([length - 1])))
        last_place = rank + end - start - 1
        if end < len(self):
            numbered_by_first_place = self.rank[end] == last_place + 1
        else:
            numbered_by_first_place = np.sum(self.ranked) <= last_place <= len(self)
        return last_place if numbered_by_first_place else rank

    def knowing_only(self, known: Bools) -> "DigList":
        """The list without the other entries' results. A seed is known only once it is dug."""
        return replace(
            self,
            outcome=np.where(known, self.outcome, Outcome.UNKNOWN),
            seed=self.seed & (known | ~self.dug),
            empty=self.empty & known,
            real_items=tuple(
                each for each in self.real_items if each.entry is None or known[each.entry]
            ),
            unresolved={
                self.ids[entry]: self.unresolved[self.ids[entry]]
                for entry in np.flatnonzero(self.is_unresolved & known)
            },
        )

    def as_of(self, n_digs: int) -> "DigList":
        """The list as it stood after its first `n_digs` digs, taken in list order."""
        if n_digs < 0:
            raise InputError(f"The number of digs is {n_digs}; give zero or more.")
        return self.knowing_only(np.cumsum(self.dug) <= n_digs)

    def in_dig_order(self, tiebreak: Ints | None = None) -> tuple["DigList", Ints]:
        """The list sorted, and for each of its entries the place that it had in this one.

        Within a tie nothing says which was dug first, so the TOI are spread evenly among the
        clutter, which is the ROC's diagonal. Unknown results follow them.
        """
        tiebreak = np.arange(len(self)) if tiebreak is None else tiebreak
        alike = np.lexsort((tiebreak, self.outcome, self.rank, self.group))
        group, rank, outcome = keys = np.array([self.group, self.rank, self.outcome])[:, alike]
        # The i-th of n with one rank and one outcome stands (i + 1/2) / n of the way through.
        starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
        sizes = np.diff(starts, append=len(self))
        within = (np.arange(len(self)) - np.repeat(starts, sizes) + 0.5) / np.repeat(sizes, sizes)
        order = alike[np.lexsort((within, outcome == Outcome.UNKNOWN, rank, group))]
        arrays = {name: value for name, value in vars(self).items() if type(value) is np.ndarray}
        now_at = np.argsort(order).tolist() if self.real_items else []
        ordered = replace(
            self,
            real_items=tuple(
                each if each.entry is None else replace(each, entry=now_at[each.entry])
                for each in self.real_items
            ),
            ids=[self.ids[entry] for entry in order.tolist()],
            **{name: values[order] for name, values in arrays.items()},  # type: ignore[arg-type]
        )
        return ordered, order

    def unlabelled(self) -> tuple["DigList", Ints] | None:
        """As `in_dig_order`, with each training or cannot-analyze anomaly back at its own rank."""
        if self.unlabelled_rank is None:
            return None
        group = np.where(self.unlabelled_rank > 0, Group.RANKED, self.group)
        restored = replace(self, rank=self.unlabelled_rank, group=group, unlabelled_rank=None)
        return restored.in_dig_order()
