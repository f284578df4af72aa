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
    SampleClaim,
    SyntheticClaim,
)
from dss_core.stopdig.decision import Decided, decide
from dss_core.stopdig.dig_list import DigList, Outcome
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.published import PublishedTests, published_tests
from dss_core.stopdig.queue import DigQueue
from dss_core.stopdig.rule import Plan, StoppingRule
from dss_core.stopdig.sampling import ValidationResult, compliance_sample_size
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


def claim_of(digs: DigList, settings: StopSettings) -> Claim:
    """That of `assess`, without the curves and fits that take most of its time."""
    decided = decide(digs, settings)
    return _claim(decided, checklist(decided.digs, settings, decided.validation), settings)


def _otherwise(
    rule: StoppingRule, digs: DigList, settings: StopSettings, assumption: Assumption = "usual"
) -> Plan | None:
    other = StoppingRule(digs, assumption=assumption, least_length=rule.least_length)
    return other.plan(settings.goal, settings.confidence) if other.exists else None


def assess(digs: DigList, settings: StopSettings) -> Assessment:
    """The verdict, the published tests and the checklist, as docs/methods-stop-dig.md has them."""
    decided = decide(digs, settings)
    checks = checklist(decided.digs, settings, decided.validation)
    queue, claim = decided.rule.queue, _claim(decided, checks, settings)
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
        checklist=checks,
    )


def _how_many_next(decided: Decided, settings: StopSettings) -> int:
    """What the verdict asks for, or else the checklist, so that work can always go on."""
    queue, plan = decided.rule.queue, decided.plan
    n_owed, last_toi = len(queue.owed), queue.length_to_last_toi
    if plan and plan.additional_digs:
        return plan.additional_digs
    if plan is None or not decided.is_confirmed:
        return max(queue.digs_through(last_toi + _FIRST_DIGS), n_owed + _FIRST_DIGS)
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


def _verdict(decided: Decided, plan: Plan, settings: StopSettings) -> Verdict:
    rule, digs, claimed = decided.rule, decided.digs, decided.as_claimed
    goal, confidence, n_undug = settings.goal, settings.confidence, len(rule.queue.entries)
    with_seeds = [reading for reading in rule.readings if reading.seeds]
    without_seeds = [reading for reading in rule.readings if not reading.seeds]
    labelled = [reading for reading in rule.readings if reading.labelled]
    has_labels = len(labelled) < len(rule.readings)

    by_ranks = by_synthetic_seeds = None
    if digs.synthetic_share is not None:
        by_ranks = _otherwise(rule, replace(digs, synthetic_share=None), settings)
        by_synthetic_seeds = _otherwise(rule, digs, settings, "as the seeds")

    to_the_end, to_the_goal = np.linspace(0, n_undug, 60), np.linspace(0, plan.additional_digs, 25)
    further = np.unique(np.r_[to_the_end, to_the_goal, len(rule.queue.owed)].astype(np.int64))
    left = np.arange(min(_MOST_LEFT_SHOWN, n_undug))
    at_most = np.append(rule.chance_at_most(left) if n_undug else [], 1)
    return Verdict(
        plan=claimed(plan),
        with_seeds=claimed(rule.plan(goal, confidence, with_seeds) if without_seeds else plan),
        without_seeds=claimed(rule.plan(goal, confidence, without_seeds))
        if without_seeds
        else None,
        as_labelled=claimed(rule.plan(goal, confidence, labelled)) if has_labels else None,
        with_outliers=claimed(_otherwise(rule, digs, settings, "outliers") or plan),
        by_synthetic_seeds=by_synthetic_seeds and claimed(by_synthetic_seeds),
        by_ranks=by_ranks,
        other_goals=[claimed(rule.plan(each, confidence)) for each in _USUAL_GOALS if each != goal],
        further_digs=further,
        confidence_after=np.array([rule.confidence(goal, n) for n in further]),
        left=np.diff(np.maximum.accumulate(at_most), prepend=0),
    )


def _claim(decided: Decided, checks: dict[CheckName, Check], settings: StopSettings) -> Claim:
    queue, digs, validation = decided.rule.queue, decided.digs, decided.validation
    plan = decided.plan and decided.as_claimed(decided.plan)
    deep_finds = digs.rank[queue.stop_point :][digs.toi[queue.stop_point :]]
    return Claim(
        method=METHOD,
        decision=decided.decision,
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
        n_next_digs=min(_how_many_next(decided, settings), len(queue.entries)),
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
        synthetic=_synthetic_claim(decided, settings),
        seeds_refuted=decided.rule.seeds_refuted,
        n_digs_left=_digs_left(queue, plan, settings, validation, checks) if plan else None,
        foreign_types=checks["library"].names if "library" in checks else (),
        unmet=decided.unmet,
        controls=decided.controls,
        unresolved=tuple(digs.unresolved),
    )


def _synthetic_claim(decided: Decided, settings: StopSettings) -> SyntheticClaim | None:
    digs, plan = decided.digs, decided.plan
    if digs.synthetic_share is None or plan is None:
        return None
    by_them_alone = _otherwise(decided.rule, digs, settings, "as the seeds") or plan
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
    """From the digs up to that rank alone. Any still to be made go as the verdict foresees."""
    if (rank := digs.stop_rank_with(settings.analyst_stop_rank)) is None:
        return None
    before = ~digs.ranked | (digs.rank <= rank)
    n_later_toi = int(np.sum(digs.toi & ~before))
    if n_later_toi > settings.goal.most_left(int(np.sum(digs.toi & before & ~digs.seed))):
        return AnalystStop(rank, confidence=0.0, n_later_toi=n_later_toi)
    then = replace(digs.knowing_only(before), sampled=None)
    must_be_dug = ~digs.ranked & ~digs.dug & ~digs.seed
    rule = StoppingRule(replace(then, outcome=np.where(must_be_dug, Outcome.CLUTTER, then.outcome)))
    length = int(before.sum())
    further_digs = rule.queue.digs_through(length) if length > digs.stop_point else 0
    confidence = rule.confidence(settings.goal, further_digs) if rule.exists else None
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
