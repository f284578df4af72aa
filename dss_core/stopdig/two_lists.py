"""Two fully dug lists of one site, matched by ID."""

import numpy as np

from dss_core.errors import InputError, name_some
from dss_core.roc.comparison import Comparison, compare_rankings
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.ids import IdIndex


def compare_lists(first: DigList, second: DigList) -> Comparison:
    """Training and cannot-analyze anomalies count as tied at the head of their list."""
    for which, digs in (("first", first), ("second", second)):
        if unknown := np.sum(~digs.dug):
            raise InputError(
                f"The {which} list has {unknown:,} anomalies with no result; "
                "a comparison needs them all."
            )
        if digs.ids[-1].startswith("rank-"):
            raise InputError(
                f"The {which} list has no ID column, so its anomalies cannot be matched."
            )
    at = IdIndex(second.ids).places_of(first.ids)
    alone = [first.ids[i] for i in np.flatnonzero(at < 0)] + [
        second.ids[i] for i in np.setdiff1d(np.arange(len(second)), at)
    ]
    if alone or len(first) != len(second):
        raise InputError(
            f"The lists are not of one site: only one of them has {name_some(alone) or 'some IDs'}."
        )
    if len(differ := np.flatnonzero(first.toi != second.toi[at])):
        raise InputError(
            f"The lists disagree on what was found at {name_some([first.ids[i] for i in differ])}."
        )
    own, other = (np.where(digs.ranked, digs.rank, -1) for digs in (first, second))
    return compare_rankings(first.toi, own, other[at])
