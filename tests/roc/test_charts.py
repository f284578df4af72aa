import numpy as np
import pytest
from scipy.stats import norm

from dss_core.roc import show
from dss_core.roc.detection import Gaussians, detectability


def series(chart):
    return {each.name: each for each in chart.series}


def test_the_roc_marks_the_threshold_with_its_slope():
    drawn = series(show.roc(Gaussians(2), 1.5, 0.5, None, hull=False))
    assert np.trapezoid(drawn["Model"].y, drawn["Model"].x) == pytest.approx(
        norm.cdf(2 / np.sqrt(2)), abs=1e-3
    )
    assert [*drawn["Threshold"].x, *drawn["Threshold"].y] == pytest.approx(norm.sf([1.5, -0.5]))
    assert [*drawn["Cheapest"].x, *drawn["Cheapest"].y] == pytest.approx(norm.sf([0.5, -1.5]))
    assert np.diff(drawn["Slope"].y) / np.diff(drawn["Slope"].x) == pytest.approx(np.e)


def test_the_shaded_areas_are_the_shares_dug():
    shaded = [each for each in show.distributions(Gaussians(2), 1).series if each.kind == "area"]
    areas = [np.trapezoid(each.y, each.x) for each in shaded]
    assert areas == pytest.approx(norm.sf([1, -1]), abs=1e-3)


def test_one_points_region_has_the_least_area_below_it():
    band = series(show.region(detectability(0.9, 0.2)))["Possible"]
    assert np.trapezoid(band.y, band.x) == pytest.approx((1 + 0.9 - 0.2) / 2)
    assert np.interp(0.2, band.x, band.y2) == pytest.approx(0.9)
