"""Checks on the field work that need no model. Their numbers are project settings."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

import numpy as np

from dss_core.arrays import Ints
from dss_core.stopdig.dig_list import DigList, Group
from dss_core.stopdig.sampling import ValidationResult
from dss_core.stopdig.settings import StopSettings

Status = Literal["pass", "fail", "not applicable"]
CheckName = Literal["clean_digs", "validation", "seeds", "cannot_analyze", "gaps", "library"]


class Finding(Enum):
    """What a check came upon."""

    NOT_REQUIRED = "not required"
    NONE_MARKED = "none marked"
    NO_TOI = "no TOI"
    CLEAN_RUN = "clean run"
    LIST_ENDS = "list ends"
    LIST_MAY_GO_ON = "list may go on"
    ALL_DUG = "all dug"
    NOT_DRAWN = "not drawn"
    SAMPLE = "sample"
    SAMPLE_HAS_TOI = "sample has TOI"
    SAMPLE_SKIPS_RANKS = "sample skips ranks"
    NO_STOP_POINT = "no stop point"
    SEEDS_IN_TIME = "seeds in time"
    SEEDS_LATE = "seeds late"
    SEEDS_LATE_BEFORE = "seeds late before"
    SEEDS_LOST = "seeds lost"
    SEEDS_UNDETECTED = "seeds undetected"
    TYPES_KNOWN = "types known"
    TYPES_FOREIGN = "types foreign"
    GROUP_DUG = "group dug"
    NO_RESULT = "no result"
    NO_GAPS = "no gaps"


@dataclass(frozen=True)
class Check:
    """A check's result, with the count, rank and anomalies that its finding speaks of."""

    status: Status
    finding: Finding
    count: int = 0
    n_empty: int = 0
    rank: int = 0
    entries: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    names: tuple[str, ...] = ()  # of what is not on the list


def checklist(
    digs: DigList, settings: StopSettings, validation: ValidationResult | None
) -> dict[CheckName, Check]:
    """A list that does not state its library has no check of it."""
    checks: dict[CheckName, Check] = {
        "clean_digs": _clean_run(digs, settings),
        "validation": _validation(digs, settings, validation),
        "seeds": _seeds(digs, settings),
        "cannot_analyze": _cannot_analyze(digs),
        "gaps": _gaps(digs),
    }
    if digs.foreign_types is not None:
        checks["library"] = _library(digs)
    return checks


def undetected_seeds(digs: DigList, settings: StopSettings) -> tuple[str, ...]:
    distances_m = digs.seed_distances_m
    return tuple(name for name in distances_m if distances_m[name] > settings.seed_radius_m)


def _status(passed: bool) -> Status:
    return "pass" if passed else "fail"


def _clean_run(digs: DigList, settings: StopSettings) -> Check:
    found = np.flatnonzero(digs.toi & digs.ranked)
    if not len(found):
        return Check("not applicable", Finding.NO_TOI)
    if not settings.clean_digs:
        return Check("not applicable", Finding.NOT_REQUIRED)
    last = found[-1]
    run = slice(last + 1, digs.stop_point)
    n_clean = int(digs.clean[run].sum())
    passed, finding = n_clean >= settings.clean_digs, Finding.CLEAN_RUN
    if not passed and digs.dug[last:].all():
        passed = not digs.doubts
        finding = Finding.LIST_ENDS if passed else Finding.LIST_MAY_GO_ON
    return Check(
        _status(passed),
        finding,
        count=n_clean,
        n_empty=int(digs.empty[run].sum()),
        rank=int(digs.rank[last]),
    )


def _validation(digs: DigList, settings: StopSettings, result: ValidationResult | None) -> Check:
    if digs.is_all_dug and not digs.doubts:
        return Check("not applicable", Finding.ALL_DUG)
    if result is None:
        if not settings.validation_digs:
            return Check("not applicable", Finding.NOT_REQUIRED)
        return Check("fail", Finding.NOT_DRAWN)
    if result.toi_ids:
        return Check("fail", Finding.SAMPLE_HAS_TOI, entries=result.sample[digs.toi[result.sample]])
    if result.draw.after_rank > digs.rank_at(digs.stop_point):
        return Check("fail", Finding.SAMPLE_SKIPS_RANKS, rank=result.draw.after_rank)
    needed = min(settings.validation_digs, max(result.pool - result.n_empty, 1))
    return Check(
        _status(not result.n_unknown and result.n_clean >= needed),
        Finding.SAMPLE,
        count=result.n_clean,
        n_empty=result.n_empty,
        entries=result.sample,
    )


def _seeds(digs: DigList, settings: StopSettings) -> Check:
    if undetected := undetected_seeds(digs, settings):
        return Check("fail", Finding.SEEDS_UNDETECTED, names=undetected)
    if not digs.seed.any():
        return Check("not applicable", Finding.NONE_MARKED)
    if (stop := digs.stop_rank_with(settings.analyst_stop_rank)) is None:
        return Check("fail", Finding.NO_STOP_POINT)
    if len(late := np.flatnonzero(digs.seed & digs.ranked & (digs.rank > stop))):
        return Check("fail", Finding.SEEDS_LATE, rank=stop, entries=late)
    if digs.seeds_failed_before:
        entries = np.flatnonzero(np.isin(digs.ids, digs.seeds_failed_before))
        return Check("fail", Finding.SEEDS_LATE_BEFORE, entries=entries)
    if len(lost := np.flatnonzero(digs.seed & ~digs.toi)):
        return Check("fail", Finding.SEEDS_LOST, entries=lost)
    return Check("pass", Finding.SEEDS_IN_TIME, count=int(digs.seed.sum()), rank=stop)


def _cannot_analyze(digs: DigList) -> Check:
    marked = digs.group == Group.CANNOT_ANALYZE
    if not marked.any():
        return Check("not applicable", Finding.NONE_MARKED)
    if len(undug := np.flatnonzero(marked & ~digs.dug)):
        return Check("fail", Finding.NO_RESULT, entries=undug)
    return Check("pass", Finding.GROUP_DUG, count=int(marked.sum()))


def _gaps(digs: DigList) -> Check:
    if len(gaps := digs.gaps):
        return Check("fail", Finding.NO_RESULT, entries=gaps)
    return Check("pass", Finding.NO_GAPS, rank=digs.rank_at(digs.stop_point))


def _library(digs: DigList) -> Check:
    if digs.is_all_dug and not digs.doubts:
        return Check("not applicable", Finding.ALL_DUG)
    if foreign := digs.foreign_finds:
        return Check("fail", Finding.TYPES_FOREIGN, names=tuple(dict.fromkeys(foreign.values())))
    return Check("pass", Finding.TYPES_KNOWN)
