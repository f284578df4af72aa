"""Checks on the field work that need no model. Their numbers are project settings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dss_core.arrays import Ints
from dss_core.errors import name_some
from dss_core.stopdig.dig_list import DigList, Group
from dss_core.stopdig.sampling import ValidationResult
from dss_core.stopdig.settings import StopSettings

Status = Literal["pass", "fail", "not applicable"]


@dataclass(frozen=True)
class Check:
    title: str
    status: Status
    evidence: str


def checklist(
    digs: DigList, settings: StopSettings, validation: ValidationResult | None
) -> list[Check]:
    return [
        Check(f"{settings.clean_digs:,} clean digs past the last TOI", *_clean_run(digs, settings)),
        Check(
            f"{settings.validation_digs:,} clean random validation digs",
            *_validation(digs, settings, validation),
        ),
        Check("Every seed ranked before the analyst's stop point", *_seeds(digs, settings)),
        Check("Every cannot-analyze anomaly dug", *_cannot_analyze(digs)),
        Check("No gaps before the stop point", *_gaps(digs)),
    ]


def _status(passed: bool) -> Status:
    return "pass" if passed else "fail"


def _named(digs: DigList, entries: Ints) -> str:
    return name_some(
        [
            f"{digs.ids[e]} (rank {digs.rank[e]:,})" if digs.ranked[e] else digs.ids[e]
            for e in entries
        ]
    )


def _clean_run(digs: DigList, settings: StopSettings) -> tuple[Status, str]:
    found = np.flatnonzero(digs.toi & digs.ranked)
    if not len(found) or not settings.clean_digs:
        return "not applicable", "None are required." if len(
            found
        ) else "No ranked TOI has been found."
    last = found[-1]
    clean = int(digs.dug[last + 1 : digs.front].sum())
    exhausted = bool(digs.dug[last:].all())
    evidence = (
        f"{clean:,} clean digs in rank order follow the last TOI, at rank {digs.rank[last]:,}."
    )
    return _status(
        clean >= settings.clean_digs or exhausted
    ), evidence + " The list ends there." * exhausted


def _validation(
    digs: DigList, settings: StopSettings, result: ValidationResult | None
) -> tuple[Status, str]:
    if digs.dug.all():
        return "not applicable", "Every anomaly is dug."
    if result is None:
        if not settings.validation_digs:
            return "not applicable", "None are required."
        return "fail", "No validation sample has been drawn."
    if result.toi_ids:
        return (
            "fail",
            f"The sample found TOI: {name_some(result.toi_ids)}. Dig on, then draw a new one.",
        )
    evidence = f"{result.n_clean:,} of the {len(result.sample):,} drawn are dug and clean."
    if result.draw.after_rank > digs.rank_at(digs.front):
        return "fail", f"{evidence} The sample skips undug ranks up to {result.draw.after_rank:,}."
    return _status(
        not result.n_unknown and result.n_clean >= min(settings.validation_digs, result.pool)
    ), evidence


def _seeds(digs: DigList, settings: StopSettings) -> tuple[Status, str]:
    if not digs.seed.any():
        return "not applicable", "The list marks no seeds."
    stated = (
        digs.analyst_stop_rank if settings.analyst_stop_rank is None else settings.analyst_stop_rank
    )
    stop = digs.rank_at(digs.front) if stated is None else stated
    where = f"rank {stop:,}" + " (the last one dug, as no stop point is given)" * (stated is None)
    if len(late := np.flatnonzero(digs.seed & digs.ranked & (digs.rank > stop))):
        return "fail", f"Seeds after {where}: {_named(digs, late)}."
    if len(lost := np.flatnonzero(digs.seed & ~digs.toi)):
        return "fail", f"Seeds not recovered: {_named(digs, lost)}."
    return "pass", f"{digs.seed.sum():,} of {digs.seed.sum():,} at or before {where}."


def _cannot_analyze(digs: DigList) -> tuple[Status, str]:
    group = digs.group == Group.CANNOT_ANALYZE
    if not group.any():
        return "not applicable", "The list marks none."
    if len(owed := np.flatnonzero(group & ~digs.dug)):
        return "fail", f"Not dug: {_named(digs, owed)}."
    return "pass", f"{group.sum():,} of {group.sum():,} dug."


def _gaps(digs: DigList) -> tuple[Status, str]:
    if len(gaps := digs.gaps):
        return "fail", f"No result for {_named(digs, gaps)}."
    return "pass", f"Every anomaly up to rank {digs.rank_at(digs.front):,} has a result."
