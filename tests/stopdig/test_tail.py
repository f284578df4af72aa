import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dss_core import Goal, InputError, assess_stop
from dss_core.roc.empirical import clutter_before
from dss_core.stopdig import tail_prior
from dss_core.stopdig.sites import Site
from dss_core.stopdig.tail import TailModel

GOALS = st.sampled_from([Goal(), Goal(2), Goal(min_recovered=0.9)])


@st.composite
def partly_dug(draw):
    site = Site(
        draw(st.integers(15, 300)),
        draw(st.integers(200, 3000)),
        draw(st.floats(1, 6)),
        draw(st.floats(0.4, 1.5)),
    )
    labels = site.draw(np.random.default_rng(draw(st.integers(0, 1000))))
    return labels[: draw(st.integers(np.flatnonzero(labels)[4] + 1, len(labels) - 1))], len(labels)


def test_posterior_matches_a_direct_sum_over_the_number_of_toi():
    """No tables and no negative binomial: Bayes' rule over curves and totals, with prior 1/n."""
    places, n_clutter, dug = np.array([0] * 12 + [4, 9, 31]), 900, 200
    a, b = np.meshgrid(tail_prior.A, tail_prior.B)
    z = stats.norm.ppf(np.array([3, 4.5, 9.5, 31.5, dug]) / (n_clutter + 1))[:, None, None]
    found = stats.norm.cdf(a + b * z[-1])
    where = (
        stats.norm.cdf(a + b * z[0]) ** 12
        * np.prod(b * stats.norm.pdf(a + b * z[1:-1]), axis=0)
        / found**15
    )
    prior = tail_prior.B_WEIGHTS[:, None] * tail_prior.A_BAND_WEIGHTS[tail_prior.A_BAND]
    totals = np.arange(15, 1500)[:, None, None]
    by_total = (stats.binom.pmf(15, totals, found) / totals * where * prior).sum(axis=(1, 2))

    model = TailModel(places, n_clutter, tail_prior.log_prior(np.eye(7)[0]))
    assert model.chance_at_most([0, 1, 5], dug) == pytest.approx(
        (np.cumsum(by_total) / by_total.sum())[[0, 1, 5]], abs=2e-3
    )


@given(partly_dug(), st.sampled_from([0.8, 0.95, 0.99]), GOALS)
def test_digging_to_the_rank_reaches_the_confidence_and_one_less_does_not(case, level, goal):
    dug, n = case
    plan = assess_stop(dug, n, level, goal=goal)
    assert len(dug) <= plan.dig_to_rank <= n
    assert 0 <= plan.confidence_now <= 1
    further = np.append(dug, np.zeros(plan.additional_digs, bool))
    assert assess_stop(further, n, level, goal=goal).additional_digs == 0
    if plan.additional_digs:
        assert assess_stop(further[:-1], n, level, goal=goal).confidence_now < level


@given(partly_dug())
def test_harder_demands_never_need_fewer_digs(case):
    demands = [(0.9, Goal(3)), (0.9, Goal(1)), (0.9, Goal()), (0.99, Goal())]
    ranks = [assess_stop(*case, level, goal=goal).dig_to_rank for level, goal in demands]
    assert ranks == sorted(ranks)


def test_confidence_falls_with_each_straggler():
    dug = Site(100, 1400, 4.5, 1).draw(np.random.default_rng(0))[:800]
    confidences = [assess_stop(dug, 1500).confidence_now]
    for rank in (400, 550, 700):
        dug[rank] = True
        confidences.append(assess_stop(dug, 1500).confidence_now)
    assert confidences[0] > 0.95
    assert np.all(np.diff(confidences) < -0.05)


def test_a_useless_ranking_earns_no_early_stop():
    dug = np.random.default_rng(1).random(1000) < 0.05
    assert assess_stop(dug[:500], 1000).dig_to_rank > 0.7 * 1000
    assert assess_stop(dug[:500], 1000).confidence_now < 0.01


def test_a_gap_is_as_likely_a_toi_as_its_neighbours():
    labels = Site(2000, 20000, 2, 1).draw(np.random.default_rng(2))
    places = clutter_before(labels[:12000])
    model = TailModel(places, len(labels) - len(places))
    around = np.sum((places > 4000) & (places <= 6000))
    assert model.chance_of_toi(np.array([5000]), 12000 - len(places))[0] == pytest.approx(
        around / (around + 2000), rel=0.25
    )


def test_edges():
    assert 0.5 < assess_stop([True] * 45 + [False] * 135, 600).confidence_now < 1
    assert assess_stop([True] * 45, 600).confidence_now < 0.01
    assert assess_stop([True, False], 2).confidence_now == 1
    few = assess_stop([True] * 4 + [False] * 100, 600)
    assert (few.confidence_now, few.dig_to_rank, few.additional_digs) == (None, None, None)
    assert "Only 4 TOI" in few.reason


@pytest.mark.parametrize(
    ("n", "confidence"), [(5, 0.95), (20.5, 0.95), (20, 95), (20, 1), (20, np.nan)]
)
def test_bad_arguments(n, confidence):
    with pytest.raises(InputError):
        assess_stop([True] * 10, n, confidence)
