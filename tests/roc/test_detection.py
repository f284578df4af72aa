import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize
from scipy.spatial import ConvexHull

from dss_core.roc import show as view
from dss_core.roc.comparison import compare_rankings
from dss_core.roc.detection import Gaussians, bits, concave_hull, detectability, possible_region
from dss_core.roc.empirical import empirical_roc
from dss_core.stopdig.sites import Site

RATES = st.integers(0, 20).map(lambda n: n / 20)


@pytest.mark.parametrize("model", [Gaussians(1), Gaussians(2, 1.8)])
def test_the_area_is_the_chance_of_a_correct_forced_choice(model):
    rng, n = np.random.default_rng(0), 100_000
    correct = np.mean(rng.normal(model.separation, model.spread, n) > rng.standard_normal(n))
    assert model.area == pytest.approx(correct, abs=3 * 0.5 / np.sqrt(n))
    fpf, tpf = model.rates(np.linspace(12, -12, 5000))
    assert model.area == pytest.approx(np.trapezoid(tpf, fpf), abs=1e-5)


@given(st.floats(-2, 3))
def test_the_slope_is_the_likelihood_ratio(threshold):
    model = Gaussians(1.5, 1.4)
    run, rise = np.diff(model.rates([threshold - 1e-5, threshold + 1e-5]))
    assert model.likelihood_ratio(threshold) == pytest.approx(rise.item() / run.item(), rel=1e-5)


def test_the_hook_is_where_the_slope_is_least():
    model = Gaussians(1, 2)
    assert model.hook == pytest.approx(
        model.rates(optimize.minimize_scalar(model.likelihood_ratio).x)[0], abs=1e-5
    )
    assert Gaussians(1).hook is None


def test_cheapest_point_and_bits():
    beta = 125 * 0.9 / (0.1 * (5000 - 125))
    assert Gaussians(2).cheapest_threshold(0.1, 125, 5000)[0] == pytest.approx(
        1 + np.log(beta) / 2, abs=0.003
    )
    assert Gaussians(2).cheapest_threshold(0.1, 125, 10)[0] > 6
    assert Gaussians(1, 3).cheapest_threshold(0.1, 1, 1e6)[0] == -np.inf
    assert bits(1.5) == pytest.approx(1e6 * np.log2(1 + 1.5**2 / 8e6))


def test_the_worked_example(command, refusal):
    printed = command("detectability", "--hit", 0.75, "--false-alarm", 0.25)
    assert [printed[k] for k in ("d_prime", "auc", "auc_min", "auc_max")] == pytest.approx(
        [1.349, 0.83, 0.75, 0.875], abs=5e-4
    )
    assert command("detectability", "--hit", 1, "--false-alarm", 0.2)["d_prime"] is None
    assert "from 0 to 1" in refusal("detectability", "--hit", 98, "--false-alarm", 0.2)


@given(RATES, RATES)
def test_bounds_match_a_linear_programme(hit, false_alarm):
    point, (_, low, high) = detectability(hit, false_alarm), possible_region(hit, false_alarm)
    assert view.one_point(point).text
    assert np.all((low >= 0) & (low <= high) & (high <= 1))
    assert point.auc is None or point.auc_min - 1e-12 <= point.auc <= point.auc_max + 1e-12
    if 0 < false_alarm <= hit and false_alarm < 1:
        weights = np.r_[0.5, np.ones(199), 0.5] / 200
        fixed = np.eye(201)[[round(200 * false_alarm), 200]], [hit, 1]
        areas = [
            sign
            * optimize.linprog(
                sign * weights, np.diff(np.eye(201), 2, axis=0), np.zeros(199), *fixed, (0, 1)
            ).fun
            for sign in (1, -1)
        ]
        assert (point.auc_min, point.auc_max) == pytest.approx(areas, abs=1e-3)
        assert np.trapezoid(low, possible_region(hit, false_alarm)[0]) == pytest.approx(
            point.auc_min
        )


def test_hull_matches_qhull():
    roc = empirical_roc(Site(50, 300, 1.2, 0.6).draw(np.random.default_rng(1)))
    fpf, tpf = concave_hull(roc.fpf, roc.tpf)
    assert np.trapezoid(tpf, fpf) == pytest.approx(
        ConvexHull(np.c_[np.append(roc.fpf, 1), np.append(roc.tpf, 0)]).volume
    )


def test_delong_matches_proc():
    """The figures are from R's pROC 1.18.0: roc.test(..., method = "delong") on these ranks."""
    i = np.arange(200)
    toi = i * 7 % 10 < 2
    result = compare_rankings(
        toi, i * 37 % 101 - 45 * toi, (i * 53 % 97 + i * 37 % 101 - 50 * toi) // 4
    )
    assert [curve.area for curve in result.curves] == pytest.approx([0.8334375, 0.78609375])
    assert result.interval == pytest.approx((-0.01082978408, 0.10551728408), abs=1e-8)
