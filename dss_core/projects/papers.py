"""Joining two versions' quality records, so that a save drops nobody's seeds, finds or reasons."""

import io
from dataclasses import replace
from typing import TypeVar

import numpy as np

from dss_core.runtime import uploads
from dss_core.stopdig import uploaded
from dss_core.stopdig.formats.sheets import FOUND_DEPTH, FOUND_ITEM
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.joining import is_same_list
from dss_core.stopdig.uploaded import ListSpec
from dss_core.survey.formats.record import read_record
from dss_core.tables.writing import to_csv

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
    )
    register = _joined(base.register, mine.register, theirs.register)
    return replace(carried, choices=choices, register=register)


def _joined(base: T, mine: T, theirs: T) -> T:
    return theirs if mine == base else mine


def _joined_by_key(base: dict[str, T], mine: dict[str, T], theirs: dict[str, T]) -> dict[str, T]:
    each = {key: _joined(base.get(key), mine.get(key), theirs.get(key)) for key in theirs | mine}
    return {key: value for key, value in each.items() if value is not None}


def with_finds_of(spec: ListSpec, other: ListSpec) -> ListSpec:
    """With the types that the other version gives for TOI whose own rows name none.

    A type that is not in the library withholds a stop, so it must not be lost in a join.
    """
    ours, theirs = uploaded.dig_file(spec), uploaded.dig_file(other)
    is_typed = np.isin(np.arange(len(ours.digs)), [each.entry for each in ours.finds if each.item])
    finds = [each for each in theirs.finds if each.item]
    entries = IdIndex(ours.digs.ids).places_of([theirs.digs.ids[each.entry] for each in finds])
    is_wanted, results = ours.digs.toi & ~is_typed, ours.digs.results()
    rows = [
        (
            f"'{ours.digs.ids[at]}",
            results[at],
            each.item,
            None if np.isnan(each.depth_m) else each.depth_m,
        )
        for each, at in zip(finds, entries.tolist(), strict=True)
        if at >= 0 and is_wanted[at]
    ]
    if not rows:
        return spec
    table = dict(
        zip(("id", "result", FOUND_ITEM, FOUND_DEPTH), zip(*rows, strict=True), strict=True)
    )
    longer = spec.with_results(uploads.store("joined finds.csv", io.BytesIO(to_csv(table))))
    return replace(longer, choices=spec.choices)
