"""A ranked list of anomalies with what the field has found so far."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from dss_core.arrays import Bools, Ints
from dss_core.errors import InputError


class Outcome(IntEnum):
    """In order of precedence where one hole has several finds."""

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
    """One entry an anomaly, in dig order: training, cannot-analyze, then by rank."""

    ids: list[str]
    rank: Ints  # the user's own numbers; 0 where an unranked anomaly has none
    outcome: Ints
    group: Ints
    seed: Bools
    analyst_stop_rank: int | None = None  # the last rank that the list marks "dig"
    sampled: Bools | None = None  # drawn at random for validation

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def dug(self) -> Bools:
        return np.asarray(self.outcome != Outcome.UNKNOWN)

    @property
    def toi(self) -> Bools:
        return np.asarray(self.outcome == Outcome.TOI)

    @property
    def ranked(self) -> Bools:
        return np.asarray(self.group == Group.RANKED)

    @property
    def front(self) -> int:
        """How many entries digging has passed: as far as three are dug for each one skipped.

        An unknown result before the front is a gap. A dig beyond it is out of order. The front
        never splits a tie, within which no dig says more about the rest than any other.
        """
        steps = np.where(self.dug, 1 if self.sampled is None else ~self.sampled, -3)
        lead = np.append(0, np.cumsum(steps[self.ranked]))
        lead[1:-1][np.diff(self.rank[self.ranked]) == 0] = -1
        return len(self) - int(lead[::-1].argmax())

    def tie_around(self, entries: Ints) -> tuple[Ints, Ints]:
        """Where the run of equal ranks that holds each ranked entry starts and ends."""
        ranks = np.where(self.ranked, self.rank, -1)
        return np.searchsorted(ranks, ranks[entries]), np.searchsorted(
            ranks, ranks[entries], "right"
        )

    @property
    def gaps(self) -> Ints:
        return np.flatnonzero((self.ranked & ~self.dug)[: self.front])

    def rank_at(self, length: int) -> int:
        """The rank reached by digging the first `length` entries."""
        return int(self.rank[length - 1]) if length and self.ranked[length - 1] else 0

    def as_of(self, n_digs: int) -> "DigList":
        """The list as it stood after its first `n_digs` digs, taken in list order."""
        if n_digs < 0:
            raise InputError(f"The number of digs is {n_digs}; give zero or more.")
        later = np.cumsum(self.dug) > n_digs
        return replace(
            self,
            outcome=np.where(later, Outcome.UNKNOWN, self.outcome),
            seed=self.seed & ~(later & self.dug),
        )


def id_key(text: str) -> str:
    """What is left of an ID once a spreadsheet has saved it: 0042, 42 and 42.0 agree."""
    key = unicodedata.normalize("NFKC", text).casefold().removeprefix("'")
    digits = key.removesuffix(".0")
    return digits.lstrip("0") or "0" if digits.isdigit() else key


def places_of(names: Sequence[str], ids: Sequence[str]) -> Ints:
    """Where each name stands among the IDs, or -1 if it matches none or could match several."""
    exact = {name: place for place, name in enumerate(ids)}
    places = np.array([exact.get(name, -1) for name in names])
    if len(lost := np.flatnonzero(places < 0)):
        alike: dict[str, int] = {}
        for place, key in enumerate(map(id_key, ids)):
            alike[key] = -1 if key in alike else place
        places[lost] = [alike.get(id_key(names[i]), -1) for i in lost.tolist()]
    return places


def dig_order(rank: Ints, outcome: Ints, group: Ints, tiebreak: Ints) -> Ints:
    """Indices that put anomalies in dig order, whatever order the rows came in.

    Within a tie nothing says which was dug first, so the TOI are spread evenly among the
    clutter, which is the ROC's diagonal. Unknown results follow them.
    """
    order = np.lexsort((tiebreak, outcome, rank, group))
    keys = np.array([group, rank, outcome])[:, order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
    sizes = np.diff(starts, append=len(order))
    place = (np.arange(len(order)) - np.repeat(starts, sizes) + 0.5) / np.repeat(sizes, sizes)
    place += keys[2] == Outcome.UNKNOWN
    return np.asarray(order[np.lexsort((place, keys[1], keys[0]))])
