"""Judging each real item against what the ranking made of it, for the controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.library import nominal_size
from dss_core.emi.munition_types import type_key, types_of
from dss_core.stopdig.controls import LEAST_SHARE, LEAST_SHARE_IF_PLAIN, Kind, RealItem
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.usability import Find, PlantedSeed, Predictions

_SAME_SIZE = 1.75  # as a factor


def smallest_types(predicted: Predictions | None) -> tuple[str, ...]:
    """As the list states them. Where it does not, they are told from the library's names."""
    if predicted is None:
        return ()
    if predicted.smallest:
        return (*types_of(predicted.smallest),)
    sizes = {kind: nominal_size(kind) for kind in types_of(predicted.library)}
    least = min(filter(None, sizes.values()), default=np.inf)
    return tuple(kind for kind, size in sizes.items() if (size or np.inf) <= _SAME_SIZE * least)


def real_items(
    digs: DigList,
    predicted: Predictions | None,
    finds: Sequence[Find],
    seeds: Sequence[PlantedSeed],
) -> tuple[RealItem, ...]:
    """Each ranked find and planted seed, and each sounding over a known item."""
    if digs.synthetic_share is None:
        return ()
    judge, names = _Judge(smallest_types(predicted)), dict[int | None, list[str]]()
    for entry, kind in [(f.entry, f.kind) for f in finds] + [(s.entry, s.kind) for s in seeds]:
        names.setdefault(entry, []).extend(filter(None, [kind]))
    share_after = _share_after(digs.synthetic_share, digs.rank)
    found = [
        judge.item(
            digs.ids[entry],
            "planted seed" if digs.seed[entry] else "find",
            entry=entry,
            names=names.get(entry, []),
            best_match=predicted.best_match[entry] if predicted else None,
            is_plain=bool(predicted.is_plain[entry]) if predicted else None,
            match_size=float(predicted.match_size[entry]) if predicted else np.nan,
            share=float(share_after[entry]),
        )
        for entry in np.flatnonzero(digs.toi & (digs.rank > 0)).tolist()
    ]
    known = [
        judge.item(
            each.id,
            "known item",
            entry=None,
            names=[each.item],
            best_match=each.best_match,
            is_plain=each.match_size is not None,
            match_size=each.match_size or np.nan,
            share=each.share,
        )
        for each in (predicted.known_items if predicted else ())
    ]
    return (*found, *known)


def _share_after(share: Floats, rank: Ints) -> Floats:
    """The share of the seeds that each entry ranks ahead of, which is the S of the next one."""
    ranked = np.flatnonzero(rank > 0)
    order, after = ranked[np.lexsort((rank[ranked], -share[ranked]))], np.zeros(len(share))
    after[order[:-1]] = share[order[1:]]
    return after


@dataclass(frozen=True)
class _Judge:
    smallest: tuple[str, ...]  # empty where the list says nothing of its library

    def item(
        self,
        name: str,
        kind: Kind,
        *,
        entry: int | None,
        names: list[str],
        best_match: str | None,
        is_plain: bool | None,
        match_size: float,
        share: float,
    ) -> RealItem:
        """A control ranks among the seeds, and was matched to a munition of its own size.

        Where a list keeps no predictions, `best_match` and `is_plain` are None.
        """
        agreeing = [each for each in names if not best_match or self._are_alike(each, best_match)]
        if is_plain and not isnan(match_size):
            ranks_well = share >= LEAST_SHARE_IF_PLAIN
        else:
            ranks_well = share >= LEAST_SHARE and (is_plain is not False or bool(agreeing))
        taken_for = best_match or next(iter(agreeing), None)
        return RealItem(
            id=name,
            kind=kind,
            entry=entry,
            is_control=ranks_well and (bool(agreeing) or not names),
            is_smallest=not self.smallest or (taken_for is not None and self._is_small(taken_for)),
            is_named=bool(names),
            match_size=None if isnan(match_size) else match_size,
        )

    def _is_small(self, name: str) -> bool:
        return any(_are_of_one_size(name, each) for each in self.smallest)

    def _are_alike(self, name: str, best_match: str) -> bool:
        """Munitions of one size are often taken for each other, and that does no harm."""
        is_small = self._is_small(name), self._is_small(best_match)
        return all(is_small) or (not any(is_small) and _are_of_one_size(name, best_match))


def _are_of_one_size(first: str, second: str) -> bool:
    sizes = [size for size in map(nominal_size, (first, second)) if size]
    is_one_type = type_key(first) == type_key(second)
    return is_one_type or (len(sizes) == 2 and max(sizes) <= _SAME_SIZE * min(sizes))
