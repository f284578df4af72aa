"""Whether a ranking that is made again agrees with its record.

Another processor or NumPy rounds otherwise, and the classifier's trees then split otherwise. That
shuffles the clutter, so two runs are compared on what decides the digging.
"""

from dataclasses import dataclass

import numpy as np

from dss_core.survey.ranked_list import RankedList

STOP_TOLERANCE = 0.2  # of the recorded stop, and never less than `_STOP_RANKS`
_STOP_RANKS = 10
LIKELY_SHARE = 0.05  # a likely munition ranks ahead of this share of the synthetic seeds
_HEAD_WITHOUT_SEEDS, _LIKELY_WITHOUT_SEEDS = 0.2, 0.05  # of the list


@dataclass(frozen=True)
class Head:
    """The top of a ranking. Without synthetic seeds, its first fifth stands for the digs."""

    stop_rank: int
    to_dig: tuple[str, ...]  # down to that rank, and all that cannot be analysed
    likely: tuple[str, ...]  # munitions

    @classmethod
    def of(cls, ranked: RankedList, ids: list[str]) -> "Head":
        order, seeds = ranked.order, ranked.seeds
        stop_rank = seeds.stop_rank if seeds else int(np.ceil(_HEAD_WITHOUT_SEEDS * len(order)))
        likely = order[: int(_LIKELY_WITHOUT_SEEDS * len(order))]
        if seeds:
            likely = order[seeds.share[order] > LIKELY_SHARE]
        to_dig = np.flatnonzero(ranked.rank <= stop_rank)
        return cls(stop_rank, tuple(ids[at] for at in to_dig), tuple(ids[at] for at in likely))


@dataclass(frozen=True)
class Comparison:
    is_exact: bool  # every rank is the same
    stop_ranks: tuple[int, int] | None = None  # as recorded, and now; None if the record has none
    n_likely: int = 0  # munitions, by either run
    dropped: tuple[str, ...] = ()  # those of them that the other run would not dig

    @property
    def agrees(self) -> bool:
        if self.stop_ranks is None:
            return self.is_exact
        recorded, now = self.stop_ranks
        return not self.dropped and abs(now - recorded) <= max(
            STOP_TOLERANCE * recorded, _STOP_RANKS
        )


def compare(now: Head | None, kept: Head | None, *, is_exact: bool) -> Comparison:
    if now is None or kept is None:
        return Comparison(is_exact)
    dropped = ({*now.likely} - {*kept.to_dig}) | ({*kept.likely} - {*now.to_dig})
    return Comparison(
        is_exact=is_exact,
        stop_ranks=(kept.stop_rank, now.stop_rank),
        n_likely=len({*now.likely, *kept.likely}),
        dropped=tuple(sorted(dropped)),
    )
