import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from dss_core import InputError, fit_binormal, fit_binormal_counts
from dss_core.roc.empirical import EmpiricalRoc, empirical_roc, run_counts
from dss_core.stopdig.sites import Site

CHAKRABORTY = ([1, 2, 8, 19, 30], [22, 12, 5, 6, 5])


def test_published_fits(data):
    rows = list(csv.DictReader((data / "binormal_fits.csv").read_text().splitlines()))
    assert len(rows) == 11
    for row in rows:
        fit = fit_binormal_counts(
            *(np.array(row[k].split(), int) for k in ("negatives", "positives"))
        )
        if row["a"]:
            assert (fit.a, fit.b) == pytest.approx((float(row["a"]), float(row["b"])), abs=0.002)
        else:
            assert (fit.exists, fit.a, fit.b) == (False, None, None)


def test_published_likelihood_covariance_and_areas():
    fit = fit_binormal_counts(*CHAKRABORTY)
    assert fit.log_likelihood == pytest.approx(-141.4354, abs=1e-4)
    assert fit.covariance == pytest.approx(np.array([[0.0656, 0.0259], [0.0259, 0.0254]]), abs=1e-4)
    assert fit.area == pytest.approx(0.8705, abs=1e-4)
    assert EmpiricalRoc.from_counts(*CHAKRABORTY).area == pytest.approx(0.86067, abs=1e-5)


def test_runs_fit_agrees_with_a_general_optimiser():
    labels = Site(25, 150, 1.8, 0.8).draw(np.random.default_rng(1))
    clutter, toi = run_counts(labels)

    def misfit(x):
        cuts = np.r_[-np.inf, x[2], x[2] + np.cumsum(np.exp(x[3:])), np.inf]
        cells = np.diff(stats.norm.cdf([cuts, x[0] + np.exp(x[1]) * cuts]))
        return -np.sum(np.array([clutter, toi]) * np.log(cells + 1e-300))

    best = optimize.minimize(misfit, np.r_[1, 0, -2.5, np.full(len(toi) - 2, -2.0)])
    fit = fit_binormal(labels)
    assert (fit.a, fit.b) == pytest.approx((best.x[0], np.exp(best.x[1])), abs=2e-3)


def test_band_covers_the_true_curve():
    rng, n = np.random.default_rng(2), 400
    truth = stats.norm.cdf(1.5 + 0.8 * stats.norm.ppf(0.1))
    bands = np.array(
        [fit_binormal(Site(150, 600, 1.5, 0.8).draw(rng)).band(0.1, 0.9) for _ in range(n)]
    )
    covered = np.mean((bands[:, 0] < truth) & (truth < bands[:, 1]))
    assert covered == pytest.approx(0.9, abs=3 * np.sqrt(0.9 * 0.1 / n))


@given(st.lists(st.booleans(), max_size=60))
def test_any_list_fits_or_says_why_not(labels):
    fit = fit_binormal(labels)
    runs = 1 + int(np.sum(np.diff(np.array(labels, int)) != 0))
    assert fit.exists == (runs >= 4)
    if fit.exists:
        mirror = fit_binormal(labels[::-1])
        assert (mirror.a, mirror.b) == pytest.approx((-fit.a, fit.b), abs=1e-3)
        assert np.all(np.linalg.eigvalsh(fit.covariance) > 0)


def test_empirical_area_is_the_mann_whitney_statistic():
    labels = Site(40, 300, 1, 1).draw(np.random.default_rng(3))
    u = stats.mannwhitneyu(np.flatnonzero(~labels), np.flatnonzero(labels)).statistic
    assert empirical_roc(labels).area == pytest.approx(u / (40 * 300))


@pytest.mark.parametrize("labels", [[1, np.nan], [1, None], ["TOI"], [0, 2], [[1, 0]]])
def test_unknown_labels_are_refused(labels):
    with pytest.raises(InputError):
        fit_binormal(labels)
