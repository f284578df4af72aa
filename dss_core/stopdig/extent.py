"""Whether a file can be the whole list, since a stop on part of one would be false."""

import numpy as np

from dss_core.arrays import Bools, Ints
from dss_core.stopdig.dig_list import DigList, Doubt

# A file ends near its stop point if no more than this share of it, or this many rows, follow.
NEAR_SHARE, NEAR_ROWS = 0.1, 10


def doubts_about(digs: DigList) -> tuple[Doubt, ...]:
    """Signs that a file is the dug part of a list, or holds predictions or zeros for blanks."""
    found: list[Doubt] = []
    n_ranked = int(digs.ranked.sum())
    n_undug_beyond = int(np.sum(~digs.dug[digs.stop_point :]))
    if digs.dug[digs.ranked].all():
        found.append("nothing left")
    elif digs.dug.any() and n_undug_beyond <= max(NEAR_ROWS, NEAR_SHARE * n_ranked):
        found.append("ends near the stop point")
    if absent_before(digs.rank, digs.ranked)[1].any():
        found.append("ranks missing")
    return tuple(found)


def absent_before(rank: Ints, ranked: Bools) -> tuple[Ints, Ints]:
    """The distinct ranks, and how many ranks are missing just before each.

    However ties are numbered, a rank cannot exceed the number of rows up to it unless rows are
    missing. Training and cannot-analyze rows with no rank may have taken the first numbers.
    """
    numbered = rank[ranked | (rank > 0)]
    distinct, sizes = np.unique(numbered, return_counts=True)
    if not len(distinct):
        return distinct, distinct
    taken_by_unranked = min(len(rank) - len(numbered), distinct[0] - 1)
    excess = distinct - taken_by_unranked - np.cumsum(sizes)
    return distinct, np.diff(np.maximum.accumulate(np.maximum(excess, 0)), prepend=0)
