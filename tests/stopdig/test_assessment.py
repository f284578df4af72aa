from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dss_core import Goal, assess_stop, compliance_bound, compliance_sample_size
from dss_core.runtime.codec import decode, encode
from dss_core.stopdig.assessment import Assessment, assess
from dss_core.stopdig.dig_list import DigList, Group, Outcome
from dss_core.stopdig.formats.sheets import reasons_to_dig
from dss_core.stopdig.sampling import validation_sample
from dss_core.stopdig.settings import StopSettings, ValidationDraw
from dss_core.stopdig.show import summary as view
from dss_core.stopdig.sites import Site

LABELS = Site(60, 940, 3.8, 1).draw(np.random.default_rng(7))


def assessed(digs, settings=None):
    return assess(digs, settings or StopSettings())


def dig_list(n_dug=300, labels=LABELS, unranked=(), seeds=(), **changes):
    outcome = np.where(np.arange(len(labels)) < n_dug, labels + 1, 0)
    for kind, ranks in changes.items():
        outcome[np.array(ranks) - 1] = Outcome[kind.upper()]
    rank = np.r_[[0] * len(unranked), 1 : len(labels) + 1].astype(int)
    return DigList(
        [f"T{i}" for i in range(len(rank))],
        rank,
        np.r_[[o for _, o in unranked], outcome].astype(int),
        np.r_[[g for g, _ in unranked], [Group.RANKED] * len(labels)].astype(int),
        np.isin(rank, seeds),
        np.zeros(len(rank), bool),
    )


def plan(digs, **settings):
    return assessed(digs, StopSettings(**settings)).verdict.plan


def statuses(digs, **settings):
    return [check.status for check in assessed(digs, StopSettings(**settings)).checklist.values()]


@pytest.mark.parametrize("goal", [Goal(), Goal(1), Goal(min_recovered=0.95)])
@pytest.mark.parametrize("n_dug", [90, 300, 900])
def test_a_tidy_list_gets_the_answer_of_assess_stop(goal, n_dug):
    whole, bare = plan(dig_list(n_dug), goal=goal), assess_stop(LABELS[:n_dug], 1000, goal=goal)
    assert whole.confidence_now == pytest.approx(bare.confidence_now)
    assert (whole.dig_to_rank, whole.additional_digs) == (bare.dig_to_rank, bare.additional_digs)


def test_unranked_digs_stay_out_of_the_fit_but_must_be_dug():
    dug = [(Group.TRAINING, Outcome.TOI)] * 9 + [(Group.CANNOT_ANALYZE, Outcome.CLUTTER)] * 40
    assert plan(dig_list(unranked=dug)) == plan(dig_list())
    owed = dig_list(950, unranked=[*dug, (Group.CANNOT_ANALYZE, Outcome.UNKNOWN)])
    result = assessed(owed)
    assert result.claim.decision == "continue"
    assert reasons_to_dig(owed, result) == ["cannot analyze"]
    assert result.checklist["cannot_analyze"].status == "fail"


def test_gaps_cost_confidence_by_their_rank():
    early, late, none = (
        plan(dig_list(**gap)).confidence_now for gap in ({"unknown": [5]}, {"unknown": [280]}, {})
    )
    assert early < 0.2 < late < none


def test_the_more_cautious_of_with_and_without_seeds_decides():
    verdict = assessed(dig_list(seeds=range(1, 41))).verdict
    both = (verdict.with_seeds, verdict.without_seeds)
    assert verdict.without_seeds.confidence_now == pytest.approx(
        assess_stop(LABELS[40:300], 960).confidence_now
    )
    assert verdict.plan.confidence_now == min(each.confidence_now for each in both)
    assert verdict.plan.dig_to_rank == max(each.dig_to_rank for each in both)
    assert verdict.with_outliers.confidence_now < verdict.plan.confidence_now


def test_a_known_seed_in_the_ground_blocks_the_stop():
    digs = dig_list(900, seeds=[950])
    assert (plan(digs).confidence_now, plan(digs).dig_to_rank >= 950) == (0, True)
    assert statuses(digs)[2] == "fail"


def test_a_tie_is_dug_whole():
    digs = dig_list()
    assert 320 < plan(digs).dig_to_rank < 1000
    assert plan(replace(digs, rank=np.minimum(digs.rank, 320))).additional_digs == 700


@pytest.mark.parametrize("n_dug", [400, 700, 900, 990])
def test_digging_part_of_a_large_tie_says_little_about_the_rest(n_dug):
    digs = dig_list(n_dug)
    tied = plan(replace(digs, rank=np.minimum(digs.rank, 100)))
    assert tied.confidence_now <= max(plan(dig_list(99)).confidence_now, (n_dug - 98) / 902)


def test_seeds_do_not_count_towards_the_share_recovered():
    digs = dig_list(seeds=np.flatnonzero(LABELS)[:-8] + 1)
    assert plan(digs, goal=Goal(min_recovered=0.9)).confidence_now == plan(digs).confidence_now


def test_toi_beyond_the_front_cap_the_confidence():
    digs = dig_list(clutter=range(310, 1000, 20), toi=[510, 710, 910])
    assert plan(digs, goal=Goal(20)).confidence_now < 0.2


def test_checklist():
    assert statuses(dig_list(100)) == ["fail", "fail", "not applicable", "not applicable", "pass"]
    assert statuses(
        dig_list(600, seeds=[3], unknown=[70]), validation_digs=0, analyst_stop_rank=99
    ) == [
        "pass",
        "not applicable",
        "pass",
        "not applicable",
        "fail",
    ]
    assert statuses(dig_list(600, seeds=[30]), analyst_stop_rank=20)[2] == "fail"


def test_compliance_sampling_reference_values():
    cases = [
        (1000, 10, 0.95),
        (2000, 20, 0.95),
        (10000, 100, 0.95),
        (2000, 20, 0.99),
        (100, 1, 0.95),
    ]
    assert [compliance_sample_size(*case) for case in cases] == [258, 277, 294, 410, 95]
    assert [
        compliance_bound(2000, 200),
        compliance_bound(10000, 200),
        compliance_bound(50, 50),
    ] == [28, 147, 0]


@given(st.integers(1, 300), st.integers(0, 300), st.integers(0, 5))
def test_bound_agrees_with_scipy(sample, rest, found):
    found, pool = min(found, sample), sample + rest
    likely = stats.hypergeom.cdf(found, pool, np.arange(pool + 1), sample) > 0.05 + 1e-9
    assert compliance_bound(pool, sample, found=found) == np.flatnonzero(likely)[-1]


def test_only_drawn_digs_count_and_a_toi_among_them_overturns():
    draw = ValidationDraw("regulator", 700, 100)
    sample = validation_sample(dig_list(700), draw) + 1
    clean = assessed(
        dig_list(700, clutter=sample),
        StopSettings(goal=Goal(1), validation=draw, validation_digs=100),
    )
    assert (clean.claim.decision, clean.validation.most_left) == (
        "stop",
        compliance_bound(300, 100),
    )
    assert [check.status for check in clean.checklist.values()].count("fail") == 0

    others = np.setdiff1d(np.arange(701, 1001), sample)[::2]
    chosen = assessed(dig_list(700, clutter=others), StopSettings(validation=draw)).validation
    assert (chosen.n_clean, chosen.most_left) == (0, 200)

    found = assessed(
        dig_list(700, clutter=sample, toi=[sample[50]]),
        StopSettings(validation=draw, goal=Goal(50)),
    )
    assert (found.claim.decision, found.checklist["validation"].status) == ("continue", "fail")
    assert found.verdict.plan.dig_to_rank >= sample[50]


def test_every_anomaly_is_equally_likely_to_be_drawn():
    digs = dig_list(labels=LABELS[:40])
    drawn = np.concatenate(
        [validation_sample(digs, ValidationDraw(str(seed), 0, 10)) for seed in range(1000)]
    )
    assert stats.chisquare(np.bincount(drawn)).pvalue > 0.01


@given(
    st.lists(
        st.tuples(st.sampled_from(Group), st.sampled_from(Outcome), st.booleans()),
        min_size=1,
        max_size=80,
    ),
    st.integers(0, 3),
)
def test_any_field_state_is_assessed_and_its_next_digs_finish_it(entries, left):
    group, outcome, seed = map(np.array, zip(*sorted(entries, key=lambda e: e[0]), strict=True))
    digs = DigList(
        [*map(str, range(len(group)))],
        np.cumsum(group == Group.RANKED),
        outcome,
        group,
        seed & (outcome == Outcome.TOI),
        np.zeros(len(seed), bool),
    )
    settings = StopSettings(goal=Goal(left))
    result = decode(encode(assessed(digs, settings)), Assessment)
    assert view.answer(result).text
    assert not digs.dug[result.next_digs].any()
    if result.verdict:
        assert result.verdict.left.sum() == pytest.approx(1)
        assert result.verdict.confidence_after[-1] == 1
        assert (result.verdict.plan.confidence_now < 0.95) <= (result.claim.decision == "continue")


def test_there_are_next_digs_before_a_verdict_and_for_the_checklist():
    assert assessed(dig_list(0)).next_digs.tolist() == list(range(100))
    settings = StopSettings(goal=Goal(20), clean_digs=500)
    result = assessed(dig_list(300), settings)
    assert (result.claim.decision, result.checklist["clean_digs"].status) == ("stop", "fail")
    assert statuses(dig_list(result.next_digs[-1] + 1), clean_digs=500)[0] == "pass"
    assert statuses(dig_list(result.next_digs[-1]), clean_digs=500)[0] == "fail"


@pytest.mark.parametrize("dug", [120, 420, 900, 1400])
def test_the_digs_left_are_just_those_that_a_stop_takes(dug):
    """Dig what is asked for, finding nothing, until the verdict and the checklist are both met."""
    toi = np.arange(1500) < 40
    digs = DigList.of(toi).as_of(dug)
    settings = StopSettings(clean_digs=500, analyst_stop_rank=100)
    promised = assess(digs, settings).claim.n_digs_left
    for _ in range(3):
        result = assess(digs, settings)
        wanted = result.next_digs
        if not len(wanted) and settings.validation is None:
            draw = ValidationDraw("heron", result.claim.stop_rank)
            settings = replace(settings, validation=draw)
            drawn = assess(digs, settings)
            assert drawn.claim.n_digs_left == result.claim.n_digs_left
            wanted = drawn.validation.sample
        digs = DigList.of(toi).knowing_only(digs.dug | np.isin(np.arange(1500), wanted))
    claim = assess(digs, settings).claim
    assert (claim.is_met, claim.n_digs_left, claim.n_dug) == (True, 0, dug + promised)


def test_the_digs_left_allow_for_an_undug_seed_and_a_sample_drawn_further_on():
    whole, place = DigList.of(np.arange(1500) < 40), np.arange(1500)
    seeded = replace(whole.as_of(400), seed=place == 409)
    assert assess(seeded, StopSettings(0.5, validation_digs=0)).claim.n_digs_left >= 210
    draw = ValidationDraw("heron", after_rank=905)
    sampled = whole.knowing_only((place < 900) | np.isin(place, validation_sample(whole, draw)))
    at_most = assess(sampled, StopSettings(0.5, validation=draw)).claim.n_digs_left
    assert 0 < at_most <= 5
