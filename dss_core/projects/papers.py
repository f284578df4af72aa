"""Joining two versions' quality records, so that a save drops nobody's seeds, finds or reasons."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from dss_core.stopdig import uploaded
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.joining import is_same_list
from dss_core.stopdig.uploaded import ListSpec
from dss_core.stopdig.usability import Find
from dss_core.survey.formats.record import read_record

T = TypeVar("T")


def of_one_survey(first: ListSpec, second: ListSpec) -> bool:
    """Whether two lists are of the same anomalies, though one may have been ranked afresh.

    Failing a like order, it takes the same soundings, or every flag in the same place.
    """
    one, other = uploaded.dig_file(first), uploaded.dig_file(second)
    if is_same_list(one.digs, other.digs):
        return True
    if first.ranking and second.ranking:
        records = [read_record(each.source()) for each in (first.ranking, second.ranking)]
        return len({each.recipe.soundings.sha256 for each in records}) == 1
    at = IdIndex(one.digs.ids).places_of(other.digs.ids)
    if not (one.predicted and other.predicted) or len(at) != len(one.digs) or at.min() < 0:
        return False
    return all(
        ours is not None
        and theirs is not None
        and np.allclose(ours[at], theirs, rtol=0, atol=0.01, equal_nan=True)
        for ours, theirs in ((one.easting, other.easting), (one.northing, other.northing))
    )


def with_papers_of_both(
    carried: ListSpec, *, mine: ListSpec, theirs: ListSpec, base: ListSpec | None
) -> ListSpec:
    """What one side changed since `base` is taken. Where both changed a thing, mine stands."""
    base = base or ListSpec()
    said = [each.choices for each in (base, mine, theirs)]
    choices = replace(
        carried.choices,
        excused_types=_joined_by_key(*(each.excused_types for each in said)),
        corrections=_joined_by_key(*(each.corrections for each in said)),
        explained_holes=_joined_by_key(*(each.explained_holes for each in said)),
    )
    register = _joined(base.register, mine.register, theirs.register)
    return replace(carried, choices=choices, register=register)


def _joined(base: T, mine: T, theirs: T) -> T:
    return theirs if mine == base else mine


def _joined_by_key(base: dict[str, T], mine: dict[str, T], theirs: dict[str, T]) -> dict[str, T]:
    each = {key: _joined(base.get(key), mine.get(key), theirs.get(key)) for key in theirs | mine}
    return {key: value for key, value in each.items() if value is not None}


def with_finds_of(spec: ListSpec, other: ListSpec, base: ListSpec | None) -> ListSpec:
    """With the types of find, and the undetected seeds, that only the other version reports.

    Either withholds a stop, so it must not be lost in a join. One that `base` had was taken out on
    purpose, and comes back only to a hole that has no other type.
    """
    ours, theirs = uploaded.dig_file(spec), uploaded.dig_file(other)
    seen = [each.safeguards for each in (ours, *map(uploaded.dig_file, filter(None, [base])))]
    finds = [each for each in theirs.finds if each.item]
    entries = IdIndex(ours.digs.ids).places_of([theirs.digs.ids[each.entry] for each in finds])
    described, results = {each.entry for each in ours.finds if each.item}, ours.digs.results()

    def is_wanted(find: Find, at: int) -> bool:
        name = ours.digs.ids[at]
        is_new = find.kind and not any(each.has_find(name, find.kind) for each in seen)
        return bool(ours.digs.toi[at] and (is_new or at not in described))

    known_seeds = {seed.name for each in seen for seed in each.seeds}
    rows = [
        uploaded.row_of(ours, replace(find, entry=at), str(results[at]))
        for find, at in zip(finds, entries.tolist(), strict=True)
        if at >= 0 and is_wanted(find, at)
    ] + [
        (seed.name, "seed", "", None)
        for seed in theirs.seeds
        if not seed.kind and seed.name not in known_seeds  # in the results, and in no register
    ]
    if not (joined := uploaded.results_file("joined finds.csv", rows)):
        return spec
    return replace(spec.with_results(joined), choices=spec.choices)
