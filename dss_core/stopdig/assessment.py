"""The whole answer for a dig list: the one result that page, command and report all show."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.roc.binormal import fit_binormal
from dss_core.roc.empirical import EmpiricalRoc, empirical_roc
from dss_core.roc.order_statistics import fit_binormal_order_statistics
from dss_core.stopdig import tail_prior
from dss_core.stopdig.checklist import Check, checklist
from dss_core.stopdig.dig_list import DigList, Group
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.outlook import DigQueue, Outlook, Plan, more_cautious
from dss_core.stopdig.published import PublishedTests, published_tests
from dss_core.stopdig.sampling import ValidationResult, compliance_sample_size, validation_result
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.tail import too_few_toi

_USUAL_GOALS = (Goal(), Goal(1), Goal(5), Goal(min_recovered=0.99), Goal(min_recovered=0.95))
_MOST_LEFT_SHOWN = 20
_FIRST_DIGS = 100  # offered at a time while there is no verdict


@dataclass(frozen=True)
class Counts:
    anomalies: int
    dug: int
    toi: int
    seeds: int
    training: int
    cannot_analyze: int
    gaps: int
    front_rank: int
    deep_find_rank: int | None  # of a TOI beyond the front, which rejects the stop point


@dataclass(frozen=True)
class Verdict:
    """What the tail model says. Where seeds matter, `plan` is the more cautious of the two."""

    plan: Plan
    with_seeds: Plan
    without_seeds: Plan | None
    with_outliers: Plan
    other_goals: list[Plan]
    further_digs: Ints
    confidence_after: Floats
    left: Floats  # P(0, 1, ... TOI are left); the last entry is "this many or more"


@dataclass(frozen=True)
class Published:
    """The published tests for one fitter, as clutter counts and as ranks of the list."""

    tests: PublishedTests
    clutter: tuple[int, int] | None
    ranks: tuple[int, int] | None


@dataclass(frozen=True)
class Assessment:
    settings: StopSettings
    counts: Counts
    verdict: Verdict | None
    no_verdict: str | None
    next_digs: Ints  # entries of the list
    roc: EmpiricalRoc  # of ranked anomalies, with undug ones after the front drawn as clutter
    clutter_dug: int
    clutter_at_goal: int | None
    by_runs: Published
    by_order_statistics: Published
    sample_sizes: list[tuple[int, int]]  # at most this many TOI left: this many clean random digs
    validation: ValidationResult | None
    checklist: list[Check]

    @property
    def decision(self) -> Literal["stop", "continue", "no verdict"]:
        if self.verdict is None:
            return "no verdict"
        return "continue" if self.verdict.plan.additional_digs else "stop"

    @property
    def n_failing(self) -> int:
        return sum(check.status == "fail" for check in self.checklist)

    def cost(self, plan: Plan) -> float:
        return plan.additional_digs * self.settings.cost_per_dig


def assess_list(digs: DigList, settings: StopSettings | None = None) -> Assessment:
    settings = settings or StopSettings()
    validation = None
    if settings.validation:
        validation = validation_result(digs, settings.validation, settings.confidence)
        digs = replace(digs, sampled=np.isin(np.arange(len(digs)), validation.sample))
    queue = DigQueue(digs)
    outlook = Outlook(queue)
    verdict = _verdict(outlook, settings) if outlook.exists else None
    next_digs = queue.entries[: _how_many_next(queue, verdict, settings)]

    labels = digs.toi[queue.is_step | (digs.toi & digs.ranked)]
    runs = fit_binormal(labels)
    fits = (runs, fit_binormal_order_statistics(labels, runs))
    by_runs, by_order = (_published(published_tests(labels, fit), queue, settings) for fit in fits)
    needed = queue.entries[: verdict.plan.additional_digs if verdict else 0]
    reached = max(queue.front, int(needed.max(initial=0)) + 1)
    return Assessment(
        settings=settings,
        counts=_counts(queue),
        verdict=verdict,
        no_verdict=None if verdict else too_few_toi(outlook.n_ranked_toi),
        next_digs=next_digs,
        roc=empirical_roc(labels),
        clutter_dug=int(queue.steps[queue.front]),
        clutter_at_goal=int(queue.steps[reached]) if verdict else None,
        by_runs=by_runs,
        by_order_statistics=by_order,
        sample_sizes=_sample_sizes(len(queue.onward), settings, outlook.n_found),
        validation=validation,
        checklist=checklist(digs, settings, validation),
    )


def reasons_to_dig(digs: DigList, assessment: Assessment) -> list[str]:
    entries = assessment.next_digs
    group = digs.group[entries]
    cases = {
        "training": group == Group.TRAINING,
        "cannot analyze": group == Group.CANNOT_ANALYZE,
        "seed": digs.seed[entries],
        "gap": np.arange(len(entries)) < assessment.counts.gaps + np.sum(group != Group.RANKED),
    }
    return list(np.select([*cases.values()], [*cases], "next in rank").tolist())


def _how_many_next(queue: DigQueue, verdict: Verdict | None, settings: StopSettings) -> int:
    """What the verdict asks for, or else the checklist, so that work can always go on."""
    if verdict and verdict.plan.additional_digs:
        return verdict.plan.additional_digs
    clean_run = queue.digs_through(
        queue.last_toi + 1 + (settings.clean_digs if verdict else _FIRST_DIGS)
    )
    if verdict:
        return clean_run if clean_run > len(queue.holes) else 0
    return max(clean_run, len(queue.holes) + _FIRST_DIGS)


def _verdict(outlook: Outlook, settings: StopSettings) -> Verdict:
    queue, goal = outlook.queue, settings.goal

    def deciding(with_seeds: Outlook, log_prior: Floats | None = None) -> list[Outlook]:
        both = [with_seeds]
        if np.any(queue.digs.seed & queue.digs.toi):
            both.append(Outlook(queue, seeds=False, log_prior=log_prior))
        return [each for each in both if each.exists]

    def plans(outlooks: list[Outlook], goal: Goal) -> list[Plan]:
        return [each.plan(goal, settings.confidence) for each in outlooks]

    outlooks = deciding(outlook)
    outlier_prior = tail_prior.log_prior(tail_prior.OUTLIER_SHAPES)
    with_outliers = deciding(Outlook(queue, log_prior=outlier_prior), outlier_prior)
    by_seeds = plans(outlooks, goal)
    plan = more_cautious(by_seeds)
    spread = np.linspace(0, len(queue.entries), 60)
    near = np.linspace(0, plan.additional_digs, 25)
    further = np.unique(np.r_[spread, near, len(queue.holes)].astype(np.int64))
    left = np.arange(min(_MOST_LEFT_SHOWN, len(queue.entries)))
    at_most = np.min([each.chance_at_most(left) for each in outlooks], axis=0) if len(left) else []
    return Verdict(
        plan=plan,
        with_seeds=by_seeds[0],
        without_seeds=by_seeds[1] if len(by_seeds) > 1 else None,
        with_outliers=more_cautious(plans(with_outliers, goal)),
        other_goals=[
            more_cautious(plans(outlooks, other)) for other in _USUAL_GOALS if other != goal
        ],
        further_digs=further,
        confidence_after=np.array(
            [min(each.confidence(goal, n) for each in outlooks) for n in further]
        ),
        left=np.diff(np.maximum.accumulate(np.append(at_most, 1)), prepend=0),
    )


def _published(tests: PublishedTests, queue: DigQueue, settings: StopSettings) -> Published:
    clutter = tests.critical_clutter(settings.confidence)
    if clutter is None:
        return Published(tests, None, None)
    first, second = (
        queue.digs.rank_at(max(queue.length_for(n), queue.last_toi + 1)) for n in clutter
    )
    return Published(tests, clutter, (first, second))


def _counts(queue: DigQueue) -> Counts:
    digs = queue.digs
    deep = np.flatnonzero(digs.toi[queue.front :]) + queue.front
    rejects = len(deep) and queue.skipped
    return Counts(
        anomalies=len(digs),
        dug=int(digs.dug.sum()),
        toi=int(digs.toi.sum()),
        seeds=int(np.sum(digs.seed & digs.toi)),
        training=int(np.sum(digs.group == Group.TRAINING)),
        cannot_analyze=int(np.sum(digs.group == Group.CANNOT_ANALYZE)),
        gaps=len(digs.gaps),
        front_rank=digs.rank_at(queue.front),
        deep_find_rank=int(digs.rank[deep[-1]]) if rejects else None,
    )


def _sample_sizes(pool: int, settings: StopSettings, n_found: int) -> list[tuple[int, int]]:
    allowed = sorted({0, 1, 5, 20, pool // 100, settings.goal.most_left(n_found)})
    return [
        (m, compliance_sample_size(pool, m + 1, settings.confidence)) for m in allowed if m < pool
    ]
