"""Planted seeds, finds and holes, from the rows of their files to the entries of the list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dss_core.arrays import Ints
from dss_core.emi.munition_types import cannot_be, is_same_type
from dss_core.stopdig.dig_list import DigList, Outcome
from dss_core.stopdig.formats.finds import typed
from dss_core.stopdig.formats.results import Results
from dss_core.stopdig.holes import Dug, Expected, why_unresolved
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.usability import Find, PlantedSeed


def mark_seeds(
    results: Results, registered: Sequence[tuple[PlantedSeed, float]]
) -> list[tuple[PlantedSeed, float]]:
    """Mark each seed's anomaly in `results`, and return all seeds with their flags' distances.

    A hole that held only clutter, or only another munition, was of something else, so the seed
    beside it is undetected. So is one that the results report and the list lacks.
    """
    held: dict[int, list[Dug]] = {}
    for each in results.recovered if registered else ():
        held.setdefault(each.row, []).append(each)

    def held_something_else(row: int, seed: PlantedSeed) -> bool:
        others = [
            each.held != "seed" and cannot_be(seed.kind, f"{each.item}; {each.result}")
            for each in held.get(row, ())
        ]
        return bool(results.outcome[row] == Outcome.CLUTTER or (others and all(others)))

    seeds = []
    for seed, distance_m in registered:
        if seed.entry is not None and held_something_else(seed.entry, seed):
            seeds.append((replace(seed, entry=None), np.inf))
            continue
        if seed.entry is not None:
            results.marked_seed[seed.entry] = True
        seeds.append((seed, distance_m))
    unlisted = [*dict.fromkeys(name.removeprefix("'") for name in results.unlisted_seeds)]
    is_new = IdIndex([seed.name for seed, _ in seeds]).places_of(unlisted) < 0
    return seeds + [
        (PlantedSeed(name, kind="", owner="", place_m=(np.nan, np.nan), depth_m=np.nan), np.inf)
        for name, new in zip(unlisted, is_new, strict=True)
        if new
    ]


def finds_of(
    recovered: Sequence[Dug],
    digs: DigList,
    entry_of_row: Ints,
    library: Sequence[str],
    seeds: Sequence[PlantedSeed],
) -> list[Find]:
    """One for each type in each hole that still stands as a TOI. A later depth replaces an earlier.

    A find with no type is kept only where its hole has no other.
    """
    is_toi, planted = digs.toi, dict[int | None, list[str]]()
    for seed in seeds:
        planted.setdefault(seed.entry, []).append(seed.kind)
    by_hole: dict[int, dict[str, Find]] = {}
    for each in recovered:
        if is_toi[entry := int(entry_of_row[each.row])]:
            hole = by_hole.setdefault(entry, {})
            for find in typed(each, entry, library, planted.get(entry, ())):
                if find.kind not in hole or not np.isnan(find.depth_m) or find.is_foreign:
                    hole[find.kind] = find
    return [
        find
        for entry in sorted(by_hole)
        for find in by_hole[entry].values()
        if find.kind or len(by_hole[entry]) == 1
    ]


def unresolved_holes(results: Results, expected: Mapping[int, Expected]) -> dict[int, str]:
    """Why each is, by the list's row. A hole whose result was taken back is simply undug."""
    by_hole: dict[int, list[Dug]] = {}
    for each in results.rows:
        if results.outcome[each.row] != Outcome.UNKNOWN:
            by_hole.setdefault(each.row, []).append(each)
    found = {
        row: why_unresolved(rows, expected.get(row), is_toi=results.outcome[row] == Outcome.TOI)
        for row, rows in sorted(by_hole.items())
    }
    return {row: why for row, why in found.items() if why}


def foreign_types(finds: Sequence[Find], ids: list[str], excused: Sequence[str]) -> dict[str, str]:
    """As `DigList.foreign_types`."""
    return {
        ids[find.entry]: find.kind
        for find in finds
        if find.is_foreign and not any(is_same_type(find.kind, each) for each in excused)
    }
