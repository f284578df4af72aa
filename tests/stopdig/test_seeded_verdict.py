"""The verdict on a list that carries the evidence of synthetic seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import comb, ndtr, ndtri, softmax

from dss_core import Goal, assess_list, read_dig_list
from dss_core.classify.seed_curve import synthetic_share
from dss_core.stopdig.calibration import replay_verdict
from dss_core.stopdig.formats.evidence import evidence_columns
from dss_core.stopdig.seeded_tail import Finds, SeededTail
from dss_core.stopdig.sites import Truth


def seeded_list(rng, *, n_toi=40, harder_by=0.0, n=800):
    """Clutter scores N(0, 1), and seeds N(4.5, 1). The `result` column holds the whole truth."""
    scores = rng.normal(0, 1, n)
    scores[:n_toi] += 4.5 - harder_by
    share = synthetic_share(scores, rng.normal(4.5, 1, 3000), np.full(3000, 1 / 3000))
    order = np.argsort(-scores)
    ids = [f"A{i}" for i in order]
    return pd.DataFrame(
        {"id": ids, "rank": range(1, n + 1), "result": np.where(order < n_toi, "TOI", "clutter")}
        | evidence_columns(ids, share[order], "3,000 synthetic seeds")
    )


def dug_to(table, rank):
    return table.assign(result=table["result"].where(table["rank"] <= rank))


@pytest.fixture
def table():
    return dug_to(seeded_list(np.random.default_rng(0)), 150)


def test_by_the_seeds_alone_none_is_left_with_the_chance_r_to_the_k_plus_one():
    share = np.linspace(1, 0, 1001)
    model = SeededTail(
        Finds.among(np.full(9, 0.5), share), share, n_expected=9, assumption="as the seeds"
    )
    assert model.confidence(990) == pytest.approx(0.99**10)


@pytest.mark.parametrize(("n_toi", "harder_by"), [(40, 0), (3, 0), (40, 1)])
def test_it_misses_no_more_than_it_says(n_toi, harder_by):
    rng, missed, shares = np.random.default_rng(n_toi + harder_by), 0, []
    for _ in range(120):
        whole = seeded_list(rng, n_toi=n_toi, harder_by=harder_by)
        digs = read_dig_list(whole, whole_list=True).digs
        dug = replay_verdict(Truth(digs), Goal(), 0.95)
        missed += np.any(digs.toi & ~dug)
        shares.append(dug.mean())
    assert missed <= 11  # at a rate of 5%, more has a chance of 2%
    assert harder_by or np.mean(shares) < 0.25


def test_there_is_a_stop_point_before_any_digging(table):
    before, after = assess_list(dug_to(table, 0)), assess_list(dug_to(table, 60))
    assert before.decision == "continue"
    assert before.dig_to_rank == pytest.approx(after.dig_to_rank, rel=0.3)


@pytest.mark.parametrize("find", ["TOI", "seed"])
def test_late_finds_lower_the_confidence_and_it_says_why(table, find):
    usual = assess_list(table)
    table.loc[[100, 120, 140], "result"] = find
    late = assess_list(table)
    assert (usual.decision, late.decision) == ("stop", "continue")
    assert late.confidence_now < 0.5
    assert "synthetic seeds" in str(late)
    assert "worse" in str(late)
    assert "worse" not in str(usual)


def test_one_of_few_finds_far_behind_the_seeds_withholds_the_verdict():
    table = dug_to(seeded_list(np.random.default_rng(0), n_toi=3), 500)
    assert assess_list(table).decision == "stop"
    table.loc[300, "result"] = "TOI"
    assert assess_list(table).decision == "no verdict"
    assert "far worse than the synthetic seeds" in str(assess_list(table))


def test_sorting_the_rows_and_respelling_the_headers_change_nothing(table):
    shuffled = table.sample(frac=1, random_state=0).replace(" ", "\N{NO-BREAK SPACE}", regex=True)
    shuffled.columns = shuffled.columns.str.title().str.replace("_", " ")
    assert assess_list(shuffled).assessment.claim == assess_list(table).assessment.claim


def test_an_early_anomaly_that_is_moved_down_must_still_be_dug(table):
    table.loc[20, ["rank", "result"]] = 801, None
    verdict = assess_list(table.assign(rank=table["rank"].rank().astype(int)))
    assert (verdict.decision, verdict.dig_to_rank) == ("continue", 800)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t.assign(rank=[*range(1, 151), *range(800, 150, -1)]), "another order"),
        (lambda t: t.assign(synthetic_ppb=t["synthetic_ppb"] // 2), "edited"),
        (lambda t: t[:700], "removed"),
        (lambda t: t.drop(columns="synthetic_basis"), "missing"),
        (lambda t: pd.concat([t, pd.DataFrame({"id": ["new"], "rank": [801]})]), "not ranked with"),
    ],
)
def test_spoilt_evidence_is_dropped_with_the_reason(table, change, reason):
    changed = change(table)
    verdict, by_ranks = assess_list(changed), assess_list(changed[["id", "rank", "result"]])
    assert reason in " ".join(verdict.file.notes)
    assert verdict.assessment.claim == by_ranks.assessment.claim


def behind_the_seeds(n_dug):
    """Forty munitions head the list, though every seed ranks ahead of most of them."""
    ids, share = [f"A{i}" for i in range(800)], np.geomspace(1e-4, 1e-6, 800)
    share[:3] = 1, 0.5, 0.05
    table = {"id": ids, "rank": range(1, 801), "result": ["TOI"] * 40 + ["clutter"] * 760}
    return assess_list(dug_to(pd.DataFrame(table | evidence_columns(ids, share, "seeds")), n_dug))


def test_finds_with_no_clutter_ahead_of_them_do_not_refute_the_seeds():
    assert not behind_the_seeds(200).assessment.claim.seeds_refuted
    assert behind_the_seeds(200).assessment.claim.unmet == ("controls",)  # nor do they confirm them


@pytest.mark.parametrize("n_dug", [5, 20, 40, 89])
def test_such_finds_must_be_followed_by_a_clean_run(n_dug):
    verdict = behind_the_seeds(n_dug)
    assert (verdict.decision, verdict.dig_to_rank) == ("continue", min(n_dug, 40) + 50)


def test_a_find_is_placed_by_the_clutter_ahead_of_it():
    of_clutter = np.array([0.3, 0.2, 0.05, 0.02, 0.001])
    placed = Finds.among(np.array([0.9, 0.06, 0.03, 0.02, 0.0001]), of_clutter)
    assert (placed.n_early, placed.later.tolist()) == (2, [0.001, 0.02, 0.05])


def test_the_posterior_is_that_of_a_sum_over_the_number_of_toi():
    """By brute force, from docs/methods-ranking.md: a uniform prior, and binomial finds."""
    share, later, n_early, at_the_stop = np.geomspace(1, 1e-4, 401), np.array([0.02, 0.06]), 4, 250
    g = np.array([1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2])[:, None, None]
    prior = np.array([0.8, 0.08, 0.05, 0.03, 0.015, 0.01, 0.005, 0.005, 0.005])[:, None, None]
    e, prior = np.array([0, 0.02])[:, None], prior * np.array([0.98, 0.02])[:, None]

    def left(s):
        return (1 - e) * s**g + e * s**0.25

    slopes = np.prod([(left(s + 1e-8) - left(s - 1e-8)) / 2e-8 for s in later], axis=0)
    n_left, k = np.arange(2000), n_early + len(later)
    joint = prior * (1 - left(0.1)) ** n_early * slopes
    joint = joint * comb(k + n_left, k) * left(share[at_the_stop]) ** n_left
    model = SeededTail(Finds(n_early, later, 0.1), share, n_expected=k)
    assert model.confidence(at_the_stop) == pytest.approx(joint[..., 0].sum() / joint.sum())


def test_a_threshold_has_one_confidence_before_digging(table):
    undug = dug_to(table, 0)
    proposed = assess_list(undug).dig_to_rank
    for rank in (proposed - 1, proposed, proposed // 2):
        result = assess_list(undug, analyst_stop_rank=rank).assessment
        at_the_threshold, verdict = result.claim.analyst_stop.confidence, result.verdict
        assert (at_the_threshold >= 0.95) == (rank == proposed)
        on_the_chart = np.interp(rank, verdict.further_digs, verdict.confidence_after)
        assert at_the_threshold == pytest.approx(on_the_chart, abs=0.01)


def test_the_fitted_tail_is_steadier_than_a_count_and_near_the_truth():
    rng, clutter, stops = np.random.default_rng(0), ndtri((np.arange(1000) + 0.5) / 1000), []
    for _ in range(40):
        seeds = np.sort(rng.normal(3.7, 1.2, 2000))  # harder than N(4.5, 1.2), and weighted to it
        weight = softmax(0.8 * seeds / 1.2**2)
        counted = seeds[np.searchsorted(np.cumsum(weight), 5e-4)]
        stops.append(
            [np.sum(synthetic_share(clutter, seeds, weight) > 5e-4), np.sum(clutter > counted)]
        )
    truth = np.sum(ndtr((clutter - 4.5) / 1.2) > 5e-4)
    of_the_fit, of_the_count = np.log(stops).T
    assert of_the_fit.std() < 0.7 * of_the_count.std()
    assert np.exp(of_the_fit.mean()) == pytest.approx(truth, rel=0.15)


def test_a_group_of_hopeless_seeds_is_not_smoothed_away():
    rng = np.random.default_rng(0)
    clutter, seeds = np.sort(rng.normal(size=1000))[::-1], rng.normal(6, 1, 2000)
    seeds[:6] = -2
    assert synthetic_share(clutter, seeds, np.full(2000, 1 / 2000))[900] >= 1e-3
