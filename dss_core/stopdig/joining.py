"""Joining two versions of one dig list, which two people took on from an earlier one."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.ids import IdIndex

NOT_DUG, TOI_RESULTS = "unknown", ("TOI", "seed")  # as `DigList.results` words them
_ALIKE_IN_ORDER = 0.9  # the correlation of two rankings


@dataclass(frozen=True)
class Dispute:
    id: str
    saved: str
    mine: str

    @property
    def is_about_a_toi(self) -> bool:
        return self.saved in TOI_RESULTS or self.mine in TOI_RESULTS


@dataclass(frozen=True)
class Join:
    """One of the two lists is carried on, with the other's results added to it."""

    carries_saved: bool  # only the saved list's ranking has changed, so it is the newer
    rankings_clash: bool  # both may have changed, and mine is carried on
    results: dict[str, str]  # by ID, where the carried list must change
    disputes: list[Dispute]
    lost: dict[str, str]  # the results of anomalies that the carried list lacks


def is_same_list(before: DigList, after: DigList) -> bool:
    """Whether most anomalies are kept, in much the same order, and most of the TOI among them.

    IDs alone do not tell, since many sites number their anomalies alike.
    """
    now_at = IdIndex(after.ids).places_of(before.ids)
    kept = now_at >= 0
    if 2 * kept.sum() <= len(before):
        return False
    in_order = kept.sum() < 3 or np.corrcoef(np.flatnonzero(kept), now_at[kept])[0, 1]
    in_both = now_at[kept & before.toi]
    n_denied = np.sum(after.dug[in_both] & ~after.toi[in_both])
    return bool(in_order > _ALIKE_IN_ORDER and n_denied <= max(len(in_both) / 2, 1))


def join(
    base: DigList | None, saved: DigList, mine: DigList, *, mine_stands: Collection[str] = ()
) -> Join:
    """`base` is the version that both began from, if that is known.

    A result that one side changed is taken. It is disputed if both changed it differently, if
    either would drop the other's TOI, or if mine would drop a saved dig. The saved one then
    stands, except for `mine_stands`.
    """
    saved_is_reranked = base is None or not _has_same_ranking(base, saved)
    mine_is_reranked = base is None or not _has_same_ranking(base, mine)
    carries_saved = saved_is_reranked and not mine_is_reranked
    carried = saved if carries_saved else mine
    index = IdIndex(carried.ids)

    def results_of(digs: DigList) -> dict[str, str]:
        """Under the carried list's spelling of each ID."""
        dug = np.flatnonzero(digs.dug)
        names = [digs.ids[entry] for entry in dug]
        places = zip(names, index.places_of(names).tolist(), strict=True)
        spelt = [name if at < 0 else carried.ids[at] for name, at in places]
        return dict(zip(spelt, digs.results()[dug].tolist(), strict=True))

    of_base, of_saved, of_mine = results_of(base) if base else {}, *map(results_of, (saved, mine))
    results, disputes, lost = {}, [], {}
    for name in of_saved | of_mine:
        was, theirs, ours = (each.get(name, NOT_DUG) for each in (of_base, of_saved, of_mine))
        if not index.holds(name):
            lost[name] = theirs if ours == NOT_DUG else ours
            continue
        if ours == theirs or (ours == was and not _drops_a_toi(ours, theirs)):
            stands = theirs
        elif theirs == was and ours != NOT_DUG and not _drops_a_toi(theirs, ours):
            stands = ours
        else:
            disputes.append(Dispute(name, saved=theirs, mine=ours))
            stands = ours if name in mine_stands else theirs
        if stands != (theirs if carries_saved else ours):
            results[name] = stands
    return Join(
        carries_saved=carries_saved,
        rankings_clash=saved_is_reranked
        and mine_is_reranked
        and not _has_same_ranking(saved, mine),
        results=results,
        disputes=disputes,
        lost=lost,
    )


def _drops_a_toi(before: str, after: str) -> bool:
    return before in TOI_RESULTS and after not in TOI_RESULTS


def _has_same_ranking(first: DigList, second: DigList) -> bool:
    """With all else that a list says before it is dug, such as where its seeds are."""
    at = IdIndex(first.ids).places_of(second.ids)
    return bool(
        len(first) == len(second)
        and np.all(at >= 0)
        and np.array_equal(first.rank[at], second.rank)
        and np.array_equal(first.group[at], second.group)
        and np.all((first.seed[at] == second.seed) | first.dug[at] | second.dug)
        and first.analyst_stop_rank == second.analyst_stop_rank
        and first.synthetic_basis == second.synthetic_basis
    )
