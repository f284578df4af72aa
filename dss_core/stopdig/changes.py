"""What changed from one revision of a dig list to the next."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools
from dss_core.stopdig.dig_list import DigList, Outcome, places_of


@dataclass(frozen=True)
class Changes:
    """Each list holds IDs. The last four undermine a confidence, so a reviewer must see them."""

    new_digs: int
    new_toi: list[str]
    added: list[str]
    inserted: list[str]  # added to the ranking already dug
    removed: list[str]
    changed_results: list[str]
    reranked: list[str]  # after digging began

    @property
    def needs_explaining(self) -> bool:
        return bool(self.inserted or self.removed or self.changed_results or self.reranked)


def changes(before: DigList, after: DigList) -> Changes:
    was = places_of(after.ids, before.ids)
    kept = was >= 0
    old = np.where(kept, before.outcome[was], Outcome.UNKNOWN)

    def named(chosen: Bools) -> list[str]:
        return [after.ids[entry] for entry in np.flatnonzero(chosen)]

    def result(digs: DigList, entry: int) -> str:
        return (
            "seed"
            if digs.seed[entry] and digs.toi[entry]
            else ("unknown", "clutter", "TOI")[digs.outcome[entry]]
        )

    # Compare places among the anomalies that both have, so that renumbering is not re-ranking.
    both = kept & after.ranked & before.ranked[was]
    moved = kept & (after.group != before.group[was])
    old_place, new_place = (
        np.searchsorted(np.sort(ranks), ranks)
        for ranks in (before.rank[was[both]], after.rank[both])
    )
    moved[both] = old_place != new_place
    altered = (old != Outcome.UNKNOWN) & ((old != after.outcome) | (before.seed[was] != after.seed))
    return Changes(
        new_digs=int(np.sum(after.dug & (old == Outcome.UNKNOWN))),
        new_toi=named(after.toi & (old != Outcome.TOI)),
        added=named(~kept & ~(after.dug & after.ranked)),
        inserted=named(~kept & after.dug & after.ranked),
        removed=[before.ids[entry] for entry in np.setdiff1d(np.arange(len(before)), was)],
        changed_results=[
            f"{after.ids[e]} ({result(before, was[e])} to {result(after, int(e))})"
            for e in np.flatnonzero(altered)
        ],
        reranked=named(moved)
        if after.dug[after.ranked].any() or before.dug[before.ranked].any()
        else [],
    )
