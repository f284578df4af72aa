"""Appendix A's Figures 2 and 4, against simulation."""

import numpy as np
import pytest

from dss_core import fit_binormal
from dss_core.roc.order_statistics import (
    false_alarm_distribution,
    fit_binormal_order_statistics,
    toi_probability_by_rank,
)
from dss_core.stopdig.sites import Site


def pooled_lists(n, a, b, lists, seed):
    """As in eq. 5, each anomaly is a TOI with probability one half."""
    rng = np.random.default_rng(seed)
    toi, noise = rng.random((lists, n)) < 0.5, rng.standard_normal((lists, n))
    return np.take_along_axis(toi, np.argsort(np.where(toi, (noise - a) / b, noise)), axis=1)


def test_reference_values():
    found = toi_probability_by_rank(2, 0.8, 50, 150)[[9, 29, 39, 49, 59, 99, 149]]
    assert found == pytest.approx([0.988, 0.777, 0.568, 0.381, 0.253, 0.067, 0.019], abs=6e-4)


def test_figure_2_probability_of_toi_by_rank():
    lists, predicted = 4000, toi_probability_by_rank(2.5, 0.9, 400, 400)
    simulated = pooled_lists(800, 2.5, 0.9, lists, 0).mean(axis=0)
    error = np.sqrt(predicted * (1 - predicted) / lists)
    assert np.all(np.abs(simulated - predicted) < 4.5 * error + 1 / lists)
    assert predicted.sum() == pytest.approx(400, rel=1e-4)


def test_figure_4_false_alarm_rate():
    """Eq. 13 errs towards larger rates, less so as N grows, and the rate grows with N."""
    lists, means, gaps = 8000, [], []
    noise = np.sqrt(np.log(2 / 0.001) / (2 * lists))  # Dvoretzky-Kiefer-Wolfowitz
    for half in (50, 100, 200):
        rng = np.random.default_rng(half)
        last = [np.flatnonzero(Site(half, half, 2.5, 1).draw(rng))[-1] for _ in range(lists)]
        simulated = np.cumsum(np.bincount(np.array(last) + 1 - half, minlength=half + 1)) / lists
        mass = false_alarm_distribution(2.5, 1, half, half)
        assert mass.sum() == pytest.approx(1)
        assert np.all(np.cumsum(mass) < simulated + noise)
        means.append(mass @ np.arange(half + 1) / half)
        gaps.append(np.abs(np.cumsum(mass) - simulated).max())
    assert means == sorted(means)
    assert gaps[-1] < noise < gaps[0]


def test_both_fitters_recover_the_truth():
    labels = Site(2000, 18000, 2, 0.8).draw(np.random.default_rng(5))
    runs, order = fit_binormal(labels), fit_binormal_order_statistics(labels)
    spread = np.sqrt(runs.covariance.diagonal())
    assert np.all(np.abs([order.a - 2, order.b - 0.8]) < 3 * spread)
    assert np.all(np.abs([order.a - runs.a, order.b - runs.b]) < spread)


def test_perfect_separation_has_no_fit():
    assert "separated" in fit_binormal_order_statistics([True] * 9 + [False] * 90).reason
