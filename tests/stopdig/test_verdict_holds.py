"""No label, draw or threshold can buy a confidence that the digs have not earned."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dss_core import Goal, assess_stop
from dss_core.stopdig.calibration import first_stop, replay_verdict
from dss_core.stopdig.claim import differences
from dss_core.stopdig.entry import assess_list, read_dig_list
from dss_core.stopdig.sampling import compliance_bound
from dss_core.stopdig.settings import ValidationDraw
from dss_core.stopdig.show import summary, wording
from dss_core.stopdig.show.charts import charts
from dss_core.stopdig.sites import FieldSite, Site

LABELS = Site(60, 1440, 3.8, 1).draw(np.random.default_rng(7))
TOI = np.flatnonzero(LABELS)


def frame(n_dug, **columns):
    found = np.where(np.arange(1500) < n_dug, np.where(LABELS, "TOI", "clutter"), "").astype(object)
    ids = [f"A{rank}" for rank in range(1, 1501)]
    return pd.DataFrame({"id": ids, "rank": range(1, 1501), "result": found, **columns})


def marked_dig_to(rank):
    return np.where(np.arange(1500) < rank, "dig", "do not dig").astype(object)


def test_seeds_do_not_make_up_the_five_toi():
    for n_munitions, has_verdict in ((4, False), (5, True)):
        table = frame(900)
        table.loc[TOI[:-n_munitions], "result"] = "seed"
        assert (assess_list(table).decision != "no verdict") == has_verdict


@given(
    st.sets(st.sampled_from([*TOI[-8:].tolist(), *range(60, 400, 23)]), min_size=1, max_size=6),
    st.sampled_from(["training", "cannot analyze"]),
    st.sampled_from([150, 500]),
    st.booleans(),
)
def test_a_label_never_raises_the_confidence(rows, label, n_dug, by_score):
    table = frame(n_dug, category="")
    table.loc[list(rows), "result"] = np.where(LABELS[list(rows)], "TOI", "clutter")
    answers = {"toi_score": "low"} if by_score else {}
    if by_score:
        table = table.rename(columns={"rank": "score"})
    plain = assess_list(read_dig_list(table, **answers))
    table.loc[list(rows), "category"] = label
    labelled = assess_list(read_dig_list(table, **answers))
    assert labelled.confidence_now <= plain.confidence_now + 1e-12
    assert {*labelled.next_digs()["id"]} >= {*plain.next_digs()["id"]}


@pytest.mark.parametrize("goal", [Goal(), Goal(5)], ids=str)
def test_a_validation_toi_just_after_the_stop_point_overturns(goal):
    draws = (ValidationDraw(str(seed), 1100, 100) for seed in range(99))
    draw, sample = next(
        (draw, sample)
        for draw in draws
        if 1100
        in (sample := assess_list(frame(1100), validation=draw).assessment.validation.sample)
    )
    table = frame(1100)
    table.loc[sample, "result"] = "clutter"
    assert assess_list(table, validation=draw, goal=goal, validation_digs=100).may_stop
    table.loc[1100, "result"] = "UXO"
    verdict = assess_list(table, validation=draw, goal=goal)
    assert (verdict.decision, verdict.dig_to_rank >= 1301) == ("continue", True)
    assert "found TOI at A1101, which overturns" in verdict.to_dict()["summary"]
    table.loc[1101:1400, "result"] = "clutter"
    assert (
        assess_list(read_dig_list(table, whole_list=True), validation=draw, goal=goal).decision
        == "continue"
    )


def test_empty_holes_are_not_clean_digs():
    draw = ValidationDraw("heron", 600, 200)
    table = frame(600)
    first = assess_list(table, validation=draw).assessment.validation.sample
    table.loc[first, "result"] = "no contact"
    table.loc[TOI[-1] + 11 : 599, "result"] = "No find"
    verdict = assess_list(table, validation=draw)
    result = verdict.assessment.validation
    assert (result.n_clean, result.n_empty, result.n_unknown) == (0, 200, 200)
    assert verdict.checklist()["status"][:2].tolist() == ["fail", "fail"]
    assert verdict.checklist()["evidence"][0].startswith("10 clean digs")
    assert f"{verdict.to_dict()['counts']['empty']} empty holes" in str(verdict)

    table.loc[np.setdiff1d(result.sample, first), "result"] = "frag"
    made_up = assess_list(table, validation=draw)
    assert made_up.checklist()["status"][1] == "pass"
    assert made_up.assessment.validation.most_left == compliance_bound(700, 200)


def test_the_seed_check_needs_a_threshold_and_takes_the_earlier():
    def status(table, **settings):
        table.loc[TOI[-1], "result"] = "seed"
        return assess_list(table, **settings).checklist()["status"][2]

    seed_rank = TOI[-1] + 1
    assert status(frame(900)) == "fail"
    assert status(frame(900), analyst_stop_rank=seed_rank) == "pass"
    assert status(frame(900, category=marked_dig_to(seed_rank))) == "pass"
    assert (
        status(frame(900, category=marked_dig_to(seed_rank - 1)), analyst_stop_rank=900) == "fail"
    )


@pytest.mark.parametrize("threshold", [400, 700])
def test_the_confidence_at_the_analysts_own_stop_point(threshold):
    stop = assess_list(frame(500, category=marked_dig_to(threshold))).to_dict()["analyst_stop"]
    expected = assess_stop(LABELS[:threshold], 1500).confidence_now
    assert (stop["rank"], stop["confidence"]) == (threshold, pytest.approx(expected))


def test_a_later_find_refutes_the_analysts_stop_point():
    verdict = assess_list(frame(500), analyst_stop_rank=int(TOI[-2]))
    assert "the goal was not met: 2 TOI turned up after it" in " ".join(str(verdict).split())


def test_the_published_tests_are_not_said_to_agree_when_they_do_not():
    result = assess_list(frame(1300)).assessment
    assert max(result.by_runs.ranks) < 0.9 * result.claim.dig_to_rank
    assert summary.comparison(result).endswith("and digging has reached rank 1,300.")


def test_the_calibration_replays_what_a_user_would_get():
    site = FieldSite(
        Site(40, 700, 3, 0.7), n_seeds=20, n_training=3, gap_share=0.05, score_step=0.1
    )
    for seed in range(5):
        truth = site.truth(np.random.default_rng(seed))
        digs = truth.digs
        table = pd.DataFrame(
            {"id": digs.ids, "rank": digs.rank, "category": np.where(digs.ranked, "", "training")}
        )
        dug = (np.arange(len(digs)) < 3 + first_stop(digs.toi[3:])) & ~truth.skipped
        while True:
            found = table.assign(result=np.where(dug, digs.results(), ""))
            verdict = assess_list(read_dig_list(found, whole_list=True))
            if verdict.decision == "stop":
                break
            dug |= table["id"].isin(verdict.next_digs()["id"]).to_numpy()
        assert dug.tolist() == replay_verdict(truth, Goal(), 0.95).tolist()


def test_a_claim_differs_only_by_figures_that_it_recorded():
    now = assess_list(frame(500, category=marked_dig_to(300))).assessment.claim
    older = replace(now, method=1, n_empty=None, n_ranked_munitions=None, analyst_stop=None)
    assert differences(older, now) == []
    assert len(differences(replace(older, method=now.method), now)) == 3
    flattered = replace(older, confidence_now=0.999)
    assert [each.figure for each in differences(flattered, now)] == ["confidence_now"]
    assert "99.9%" in wording.summary(flattered)


def test_what_the_charts_contain():
    table = frame(400, easting=np.arange(1500.0), northing=0.0)
    verdict = assess_list(table)
    shown = charts(verdict.file, verdict.digs, verdict.assessment)

    def series(chart, name):
        return next(each for each in shown[chart].series if each.name == name)

    curve = series("confidence", "Confidence")
    for further, confidence in zip(curve.x[::7], curve.y[::7], strict=True):
        dug = np.append(LABELS[:400], np.zeros(further, bool))
        assert confidence == pytest.approx(assess_stop(dug, 1500).confidence_now)
    assert series("roc", "Stop point").x == [340 / 1440]
    assert series("roc", "Verdict").x == [(verdict.dig_to_rank - 60) / 1440]
    assert np.max(series("roc", "Dug").x) == 340 / 1440
    assert series("left", "").y[0] == pytest.approx(verdict.confidence_now)
    assert np.sum(series("left", "").y) == pytest.approx(1)
    assert series("site", "TOI").x.tolist() == TOI.tolist()
    assert series("site", "Next digs").x.tolist() == list(range(400, verdict.dig_to_rank))

    early = assess_list(table, as_of=3)
    assert "confidence" not in charts(early.file, early.digs, early.assessment)
