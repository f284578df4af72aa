"""The whole answer for a dig list: the one result that page, command and report all show."""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.roc.binormal import fit_binormal
from dss_core.roc.empirical import EmpiricalRoc, empirical_roc
from dss_core.roc.order_statistics import fit_binormal_order_statistics
from dss_core.stopdig.checklist import Check, CheckName, checklist
from dss_core.stopdig.claim import (
    LATE_SHARE,
    METHOD,
    AnalystStop,
    Claim,
    Decision,
    SampleClaim,
    SyntheticClaim,
)
from dss_core.stopdig.dig_list import DigList, Outcome
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.published import PublishedTests, published_tests
from dss_core.stopdig.queue import DigQueue
from dss_core.stopdig.rule import Plan, StoppingRule
from dss_core.stopdig.sampling import ValidationResult, compliance_sample_size, validation_result
from dss_core.stopdig.seeded_tail import Assumption
from dss_core.stopdig.settings import StopSettings

_USUAL_GOALS = (Goal(), Goal(1), Goal(5), Goal(min_recovered=0.99), Goal(min_recovered=0.95))
_MOST_LEFT_SHOWN = 20
_FIRST_DIGS = 100  # offered at a time while there is no verdict


@dataclass(frozen=True)
class Verdict:
    """What the stopping rule says, and what it would say on other assumptions."""

    plan: Plan
    with_seeds: Plan
    without_seeds: Plan | None  # None where no seed has been found
    as_labelled: Plan | None  # without training and cannot-analyze digs, where those have ranks
    with_outliers: Plan
    by_synthetic_seeds: Plan | None  # alone, as if the finds said nothing of how hard munitions are
    by_ranks: Plan | None  # without the synthetic seeds, where the list has them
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
    claim: Claim
    verdict: Verdict | None
    next_digs: Ints  # entries of the list
    roc: EmpiricalRoc  # of ranked anomalies, with undug ones after the stop point drawn as clutter
    clutter_dug: int
    clutter_at_goal: int | None
    by_runs: Published
    by_order_statistics: Published
    sample_sizes: list[tuple[int, int]]  # at most this many TOI left: this many clean random digs
    validation: ValidationResult | None
    checklist: dict[CheckName, Check]

    def cost(self, plan: Plan) -> float:
        return plan.additional_digs * self.settings.cost_per_dig


@dataclass(frozen=True)
class _Decided:
    """What the claim is made from."""

    rule: StoppingRule
    plan: Plan | None  # None where there is no verdict
    by_synthetic_seeds: Plan | None
    validation: ValidationResult | None
    checks: dict[CheckName, Check]


def claim_of(digs: DigList, settings: StopSettings) -> Claim:
    """That of `assess`, without the curves and fits that take most of its time."""
    return _claim(_decide(digs, settings), settings)


def _decide(digs: DigList, settings: StopSettings) -> _Decided:
    validation, least_length = None, 0
    if settings.validation:
        validation = validation_result(digs, settings.validation, settings.confidence)
        digs = replace(digs, sampled=np.isin(np.arange(len(digs)), validation.sample))
        least_length = _length_past_validation_finds(digs, validation, settings)
    rule, plan, by_synthetic_seeds = StoppingRule(digs, least_length=least_length), None, None
    if rule.exists and not digs.doubts:
        plan = rule.plan(settings.goal, settings.confidence)
        if digs.synthetic_share is not None:
            by_synthetic_seeds = _otherwise(rule, digs, settings, "as the seeds")
    checks = checklist(digs, settings, validation)
    return _Decided(rule, plan, by_synthetic_seeds, validation, checks)


def _otherwise(
    rule: StoppingRule, digs: DigList, settings: StopSettings, assumption: Assumption = "usual"
) -> Plan | None:
    other = StoppingRule(digs, assumption=assumption, least_length=rule.least_length)
    return other.plan(settings.goal, settings.confidence) if other.exists else None


def assess(digs: DigList, settings: StopSettings) -> Assessment:
    """The verdict, the published tests and the checklist, as docs/methods-stop-dig.md has them."""
    decided = _decide(digs, settings)
    queue, claim = decided.rule.queue, _claim(decided, settings)
    verdict = _verdict(decided, decided.plan, settings) if decided.plan else None

    labels = digs.toi[queue.is_clutter | (digs.toi & digs.ranked)]
    by_runs = fit_binormal(labels)
    by_order_statistics = fit_binormal_order_statistics(labels, by_runs)
    length_at_goal = queue.length_after(verdict.plan.additional_digs) if verdict else 0
    return Assessment(
        settings=settings,
        claim=claim,
        verdict=verdict,
        next_digs=queue.entries[: claim.n_next_digs],
        roc=empirical_roc(labels),
        clutter_dug=int(queue.clutter_within[queue.stop_point]),
        clutter_at_goal=int(queue.clutter_within[length_at_goal]) if verdict else None,
        by_runs=_published(published_tests(labels, by_runs), queue, settings),
        by_order_statistics=_published(
            published_tests(labels, by_order_statistics), queue, settings
        ),
        sample_sizes=_sample_sizes(queue, settings),
        validation=decided.validation,
        checklist=decided.checks,
    )


def _length_past_validation_finds(
    digs: DigList, validation: ValidationResult, settings: StopSettings
) -> int:
    """A TOI in the sample overturns the stop point: a whole clean run must follow that TOI."""
    finds = validation.sample[digs.toi[validation.sample]]
    if not len(finds):
        return 0
    return DigQueue(digs).length_with_clean_run(settings.clean_digs, after=int(finds[-1]) + 1)


def _how_many_next(queue: DigQueue, plan: Plan | None, settings: StopSettings) -> int:
    """What the verdict asks for, or else the checklist, so that work can always go on."""
    n_owed, last_toi = len(queue.owed), queue.length_to_last_toi
    if plan is None:
        return max(queue.digs_through(last_toi + _FIRST_DIGS), n_owed + _FIRST_DIGS)
    if plan.additional_digs:
        return plan.additional_digs
    return queue.digs_through(queue.length_with_clean_run(settings.clean_digs, last_toi))


def _digs_left(
    queue: DigQueue,
    plan: Plan,
    settings: StopSettings,
    validation: ValidationResult | None,
    checks: dict[CheckName, Check],
) -> int:
    """All that a stop needs, if no further TOI turns up. No anomaly is counted twice.

    The verdict, the clean run and the gaps all take digs from the head of the queue. The
    validation digs come from the rest: those of the sample, or of one that is yet to be drawn.
    """
    n_in_order = max(plan.additional_digs, len(queue.owed))
    if checks["clean_digs"].status != "not applicable":  # a seed yet to be dug starts it again
        run = queue.length_with_clean_run(settings.clean_digs, queue.length_to_last_toi)
        n_in_order = max(n_in_order, queue.digs_through(run))
    rest = queue.entries[n_in_order:]
    if checks["validation"].status != "fail":
        return n_in_order
    if validation and not validation.toi_ids and validation.draw.size >= settings.validation_digs:
        to_its_pool = int(np.sum(queue.digs.rank[rest] <= validation.draw.after_rank))
        by_this_sample = to_its_pool + int(np.isin(rest, validation.sample).sum())
        if not to_its_pool or by_this_sample < settings.validation_digs:
            return n_in_order + by_this_sample
    return n_in_order + min(settings.validation_digs, len(rest))


def _verdict(decided: _Decided, plan: Plan, settings: StopSettings) -> Verdict:
    rule, digs = decided.rule, decided.rule.queue.digs
    goal, confidence, n_undug = settings.goal, settings.confidence, len(rule.queue.entries)
    with_seeds = [reading for reading in rule.readings if reading.seeds]
    without_seeds = [reading for reading in rule.readings if not reading.seeds]
    labelled = [reading for reading in rule.readings if reading.labelled]
    has_labels = len(labelled) < len(rule.readings)

    by_ranks = None
    if digs.synthetic_share is not None:
        by_ranks = _otherwise(rule, replace(digs, synthetic_share=None), settings)

    to_the_end, to_the_goal = np.linspace(0, n_undug, 60), np.linspace(0, plan.additional_digs, 25)
    further = np.unique(np.r_[to_the_end, to_the_goal, len(rule.queue.owed)].astype(np.int64))
    left = np.arange(min(_MOST_LEFT_SHOWN, n_undug))
    at_most = np.append(rule.chance_at_most(left) if n_undug else [], 1)
    return Verdict(
        plan=plan,
        with_seeds=rule.plan(goal, confidence, with_seeds) if without_seeds else plan,
        without_seeds=rule.plan(goal, confidence, without_seeds) if without_seeds else None,
        as_labelled=rule.plan(goal, confidence, labelled) if has_labels else None,
        with_outliers=_otherwise(rule, digs, settings, "outliers") or plan,
        by_synthetic_seeds=decided.by_synthetic_seeds,
        by_ranks=by_ranks,
        other_goals=[rule.plan(other, confidence) for other in _USUAL_GOALS if other != goal],
        further_digs=further,
        confidence_after=np.array([rule.confidence(goal, n) for n in further]),
        left=np.diff(np.maximum.accumulate(at_most), prepend=0),
    )


def _claim(decided: _Decided, settings: StopSettings) -> Claim:
    plan, validation, checks = decided.plan, decided.validation, decided.checks
    queue, digs = decided.rule.queue, decided.rule.queue.digs
    decision: Decision = "no verdict"
    foreign_types = checks["library"].names if "library" in checks else ()
    if plan:
        # A sample that found a TOI stands until a new one is drawn, or nothing is left to draw.
        overturned = validation is not None and bool(validation.toi_ids) and not digs.dug.all()
        decision = "continue" if plan.additional_digs or overturned or foreign_types else "stop"
    deep_finds = digs.rank[queue.stop_point :][digs.toi[queue.stop_point :]]
    return Claim(
        method=METHOD,
        decision=decision,
        goal=settings.goal,
        confidence_required=float(settings.confidence),
        cost_per_dig=float(settings.cost_per_dig),
        confidence_now=plan.confidence_now if plan else None,
        dig_to_rank=plan.dig_to_rank if plan else None,
        additional_digs=plan.additional_digs if plan else None,
        n_anomalies=len(digs),
        n_dug=int(digs.dug.sum()),
        n_toi=int(digs.toi.sum()),
        n_seeds=int(np.sum(digs.seed & digs.toi)),
        n_gaps=len(digs.gaps),
        n_next_digs=min(_how_many_next(queue, plan, settings), len(queue.entries)),
        stop_rank=digs.rank_at(queue.stop_point),
        deep_find_rank=int(deep_finds[-1]) if len(deep_finds) and queue.n_skipped else None,
        sample=_sample_claim(validation) if validation else None,
        checks={name: check.status for name, check in checks.items()},
        n_empty=int(digs.empty.sum()),
        n_ranked_munitions=int(np.sum(digs.toi & digs.ranked & ~digs.seed)),
        doubts=digs.doubts,
        whole_list=digs.whole_list,
        stated_anomalies=digs.stated_anomalies,
        analyst_stop=_at_analyst_stop(digs, settings) if plan else None,
        synthetic=_synthetic_claim(digs, decided.by_synthetic_seeds),
        seeds_refuted=decided.rule.seeds_refuted,
        n_digs_left=_digs_left(queue, plan, settings, validation, checks) if plan else None,
        foreign_types=foreign_types,
    )


def _synthetic_claim(digs: DigList, by_them_alone: Plan | None) -> SyntheticClaim | None:
    if digs.synthetic_share is None or by_them_alone is None:
        return None
    is_late = digs.toi & (digs.synthetic_share < LATE_SHARE)
    return SyntheticClaim(
        basis=digs.synthetic_basis,
        n_late_munitions=int(np.sum(is_late & ~digs.seed)),
        n_late_seeds=int(np.sum(is_late & digs.seed)),
        confidence_by_them_alone=by_them_alone.confidence_now,
    )


def _sample_claim(result: ValidationResult) -> SampleClaim:
    return SampleClaim(
        after_rank=result.draw.after_rank,
        pool=result.pool,
        n_drawn=len(result.sample),
        n_clean=result.n_clean,
        n_unknown=result.n_unknown,
        toi_ids=tuple(result.toi_ids),
        most_left=result.most_left,
    )


def _at_analyst_stop(digs: DigList, settings: StopSettings) -> AnalystStop | None:
    """From the digs up to that rank alone. Any still to be made there are taken to be clean."""
    if (rank := digs.stop_rank_with(settings.analyst_stop_rank)) is None:
        return None
    before = ~digs.ranked | (digs.rank <= rank)
    n_later_toi = int(np.sum(digs.toi & ~before))
    if n_later_toi > settings.goal.most_left(int(np.sum(digs.toi & before & ~digs.seed))):
        return AnalystStop(rank, confidence=0.0, n_later_toi=n_later_toi)
    then = digs.knowing_only(before)
    is_no_gap = ~digs.ranked | (np.arange(len(digs)) >= digs.stop_point)
    to_be_dug = before & ~digs.dug & ~digs.seed & is_no_gap
    rule = StoppingRule(
        replace(then, outcome=np.where(to_be_dug, Outcome.CLUTTER, then.outcome), sampled=None)
    )
    confidence = rule.confidence(settings.goal) if rule.exists else None
    return AnalystStop(rank, confidence=confidence, n_later_toi=n_later_toi)


def _published(tests: PublishedTests, queue: DigQueue, settings: StopSettings) -> Published:
    clutter = tests.critical_clutter(settings.confidence)
    if clutter is None:
        return Published(tests, clutter=None, ranks=None)
    test1, test2 = (
        queue.digs.rank_at(max(queue.length_with_clutter(n), queue.length_to_last_toi))
        for n in clutter
    )
    return Published(tests, clutter, ranks=(test1, test2))


def _sample_sizes(queue: DigQueue, settings: StopSettings) -> list[tuple[int, int]]:
    pool, n_munitions = len(queue.onward), int(np.sum(queue.digs.toi & ~queue.digs.seed))
    allowed = sorted({0, 1, 5, 20, pool // 100, settings.goal.most_left(n_munitions)})
    return [
        (m, compliance_sample_size(pool, m + 1, settings.confidence)) for m in allowed if m < pool
    ]
