"""What changed from one revision of a dig list to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Ints
from dss_core.stopdig.dig_list import DigList, Outcome
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.reordering import out_of_order


@dataclass(frozen=True)
class ChangedResult:
    id: str
    before: str
    after: str


@dataclass(frozen=True)
class Changes:
    """The lists hold IDs. All from `inserted` on can inflate a confidence, and is flagged."""

    new_digs: int
    new_toi: list[str]
    added: list[str]
    inserted: list[str]  # added to the ranking already dug
    dropped_toi: list[str]  # no longer a TOI, or no longer listed
    removed: list[str]
    changed_results: list[ChangedResult]
    reranked: list[str]  # after digging began
    moved_stop: tuple[int | None, int | None] | None  # the analyst's, after digging began
    reasons: dict[str, str]  # for the anomalies that the analyst has newly overridden
    library_gained: tuple[str, ...] = ()
    seeds_gained: tuple[str, ...] = ()
    lost_safeguards: tuple[str, ...] = ()

    @property
    def needs_explaining(self) -> bool:
        return bool(
            self.inserted
            or self.removed
            or self.changed_results
            or self.reranked
            or self.moved_stop
            or self.lost_safeguards
        )


def changes(before: DigList, after: DigList, reasons: Mapping[str, str] = {}) -> Changes:
    """`reasons` are the analyst's, by ID, for the overrides that `after` has gained."""
    has_same_ids = before.ids == after.ids  # as most revisions have, and then this is far quicker
    was = np.arange(len(after)) if has_same_ids else IdIndex(before.ids).places_of(after.ids)
    kept = was >= 0
    old_outcome = np.where(kept, before.outcome[was], Outcome.UNKNOWN)
    old_result, new_result = before.results()[was], after.results()
    altered = (old_outcome != Outcome.UNKNOWN) & (old_result != new_result)
    began = after.dug[after.ranked].any() or before.dug[before.ranked].any()
    is_moved = _moved(before, after, was, np.array([name in reasons for name in after.ids], bool))
    stops = (before.analyst_stop_rank, after.analyst_stop_rank)

    def named(chosen: Bools) -> list[str]:
        return [after.ids[entry] for entry in np.flatnonzero(chosen)]

    def lost(chosen: Bools, staying: Ints) -> list[str]:
        stays = np.isin(np.arange(len(before)), staying)
        return [before.ids[entry] for entry in np.flatnonzero(chosen & ~stays)]

    return Changes(
        new_digs=int(np.sum(after.dug & (old_outcome == Outcome.UNKNOWN))),
        new_toi=named(after.toi & (old_outcome != Outcome.TOI)),
        added=named(~kept & ~(after.dug & after.ranked)),
        inserted=named(~kept & after.dug & after.ranked),
        dropped_toi=lost(before.toi, was[after.toi]),
        removed=lost(np.ones(len(before), bool), was),
        changed_results=[
            ChangedResult(after.ids[entry], str(old_result[entry]), str(new_result[entry]))
            for entry in np.flatnonzero(altered)
        ],
        reranked=named(is_moved) if began else [],
        reasons=dict(reasons),
        moved_stop=stops if began and stops[0] != stops[1] else None,
    )


def _moved(before: DigList, after: DigList, was: Ints, is_overridden: Bools) -> Bools:
    """The fewest that explain the new order, so that those they merely pass do not count.

    Places are compared among the anomalies that both have, so renumbering is not re-ranking.
    Of two that change places, the one that the analyst gave a reason for is the one that moved.
    """
    kept = was >= 0
    moved = kept & (after.group != before.group[was])
    in_both = np.flatnonzero(kept & after.ranked & before.ranked[was])
    old, new = before.rank[was], after.rank

    def has_new_place(entries: Ints) -> Bools:
        old_place, new_place = (
            np.searchsorted(np.sort(r[entries]), r[entries]) for r in (old, new)
        )
        return np.asarray(old_place != new_place)

    moved[in_both] = has_new_place(in_both) & is_overridden[in_both]
    rest = in_both[~moved[in_both]]
    rest = rest[np.lexsort((old[rest], new[rest]))]
    moved[rest] = out_of_order(old[rest])
    rest = rest[~moved[rest]]
    moved[rest] = has_new_place(rest)  # by a tie that was made or broken
    return np.asarray(moved)


@dataclass(frozen=True)
class Stage:
    """A list at some time in its history, and the stop rank that the project then set."""

    digs: DigList
    stop_rank: int | None


def since_digging_began(stages: Sequence[Stage]) -> Sequence[Stage]:
    """From the last stage with no ranked dig, which is the plan that the field worked to."""
    began = (i for i, stage in enumerate(stages) if stage.digs.dug[stage.digs.ranked].any())
    return stages[max(next(began, len(stages)) - 1, 0) :]


def seeds_failed_earlier(stages: Sequence[Stage], now: DigList) -> tuple[str, ...]:
    """The seeds known now that lay past the analyst's stop point at any stage of the digging.

    A blind seed is known only once it is dug, perhaps after the stop point has been moved.
    """
    seeds = [now.ids[entry] for entry in np.flatnonzero(now.seed)]
    failed = np.zeros(len(seeds), bool)
    for stage in since_digging_began(stages):
        digs = stage.digs
        if (stop := digs.stop_rank_with(stage.stop_rank)) is not None:
            at = IdIndex(digs.ids).places_of(seeds)
            failed |= (at >= 0) & digs.ranked[at] & (digs.rank[at] > stop)
    return tuple(seed for seed, is_failed in zip(seeds, failed, strict=True) if is_failed)
