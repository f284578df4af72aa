"""The figures that decide a verdict. A submission freezes them, and its wording comes from them."""

import math
from dataclasses import dataclass, fields

from dss_core.stopdig.checklist import CheckName, Status
from dss_core.stopdig.controls import Controls
from dss_core.stopdig.decision import Condition, Decision
from dss_core.stopdig.dig_list import Doubt
from dss_core.stopdig.goals import Goal

# Raise this whenever a list could get other figures, and say why in the changelog.
METHOD = 5

LATE_SHARE = 0.02
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class SampleClaim:
    """What the validation digs showed. `most_left` is the bound that needs no model."""

    after_rank: int
    pool: int
    n_drawn: int
    n_clean: int
    n_unknown: int
    toi_ids: tuple[str, ...]
    most_left: int


@dataclass(frozen=True)
class AnalystStop:
    """The confidence if digging ended at the analyst's own stop point."""

    rank: int
    confidence: float | None  # None with too few finds before it; 0 if later finds refute it
    n_later_toi: int


@dataclass(frozen=True)
class SyntheticClaim:
    """The synthetic seeds that a verdict rests on, and how the real finds compare with them."""

    basis: str
    n_late_munitions: int  # ranked behind all but LATE_SHARE of the synthetic seeds
    n_late_seeds: int  # the same, of planted seeds
    confidence_by_them_alone: float


@dataclass(frozen=True)
class Claim:
    """This is stored, so a field added later needs a default, which stands for "not recorded"."""

    method: int
    decision: Decision
    goal: Goal
    confidence_required: float
    cost_per_dig: float
    # These three are None where there is no verdict.
    confidence_now: float | None
    dig_to_rank: int | None
    additional_digs: int | None
    n_anomalies: int
    n_dug: int
    n_toi: int
    n_seeds: int
    n_gaps: int
    n_next_digs: int  # the verdict's, or else the checklist's
    stop_rank: int  # how far digging has gone
    deep_find_rank: int | None  # of a TOI beyond that, which rejects the stop point
    sample: SampleClaim | None
    checks: dict[CheckName, Status]
    n_empty: int | None = None
    n_ranked_munitions: int | None = None
    doubts: tuple[Doubt, ...] = ()
    whole_list: bool = False  # the user vouched for the list and its results
    stated_anomalies: int | None = None  # or gave the number of anomalies
    analyst_stop: AnalystStop | None = None
    synthetic: SyntheticClaim | None = None
    seeds_refuted: bool = False  # the finds rank so much worse that the ranks alone decide too
    n_digs_left: int | None = None  # for the verdict and the whole checklist; None with no verdict
    foreign_types: tuple[str, ...] = ()  # found, but not in the library; these withhold a stop
    unmet: tuple[Condition, ...] = ()  # the conditions of a stop that do not hold
    controls: Controls | None = None  # of the synthetic seeds
    unresolved: tuple[str, ...] = ()  # the holes that do not explain their soundings

    @property
    def is_all_dug(self) -> bool:
        return self.n_dug == self.n_anomalies and not self.unresolved

    @property
    def n_failing(self) -> int:
        return sum(status == "fail" for status in self.checks.values())

    @property
    def is_met(self) -> bool:
        """Whether both the verdict and the checklist allow a stop."""
        return self.decision == "stop" and not self.n_failing


@dataclass(frozen=True)
class Difference:
    figure: str
    frozen: object
    now: object


def differences(frozen: Claim, now: Claim) -> list[Difference]:
    """Each figure of a frozen claim that a new computation does not give."""
    found = []
    for figure in fields(Claim):
        was, has = getattr(frozen, figure.name), getattr(now, figure.name)
        not_recorded = frozen.method < now.method and was == figure.default
        if figure.name != "method" and not not_recorded:
            found += _compare(figure.name, was, has)
    return found


def _compare(name: str, frozen: object, now: object) -> list[Difference]:
    was, has = (getattr(each, "__dict__", each) for each in (frozen, now))
    if isinstance(was, dict) and isinstance(has, dict):
        return [
            difference
            for key in has | was
            for difference in _compare(f"{name} {key}", was.get(key), has.get(key))
        ]
    if isinstance(was, float) and isinstance(has, float):
        same = math.isclose(was, has, abs_tol=_TOLERANCE)
    else:
        same = was == has
    return [] if same else [Difference(name, was, has)]
