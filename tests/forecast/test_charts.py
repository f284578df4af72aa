import numpy as np
import pytest
from msgspec.structs import replace

from dss_core import forecast_site, validate_forecast
from dss_core.emi.library import built_in_items
from dss_core.forecast.presets import EXAMPLE, PRESETS
from dss_core.forecast.show import charts, validation
from dss_core.forecast.two_objects import pairs
from dss_core.forecast.typical import typical


def series(chart):
    return {each.name: each for each in chart.series}


@pytest.fixture(scope="module")
def result():
    return forecast_site(EXAMPLE)


@pytest.fixture(scope="module")
def by_l123():
    return forecast_site(replace(EXAMPLE, features="L123"))


def test_the_roc_encloses_the_stated_area(result):
    line, marker = charts.roc(result).series
    assert np.trapezoid(line.y, line.x) == pytest.approx(result.curve.area, abs=2e-3)
    assert np.interp(marker.x, line.x, line.y) == pytest.approx(0.99)


def test_each_class_has_unit_density_and_toi_match_better(by_l123):
    toi, clutter = charts.statistic(by_l123.match).series
    step = np.diff(np.log10(toi.x)).mean()
    assert [step * toi.y.sum(), step * clutter.y.sum()] == pytest.approx([1, 1])
    assert toi.x[toi.y.argmax()] < clutter.x[clutter.y.argmax()] / 10


def test_cost_grows_with_the_clutter_of_each_further_10_cm(result):
    drawn = series(charts.cost_by_depth(result.by_clearance_depth))
    assert drawn["Dig everything"].x == pytest.approx([0.2, 0.3, 0.4, 0.5, 0.6])
    anomalies = 100 + np.round(1400 * 1.4 ** np.arange(-2, 3))
    assert drawn["Dig everything"].y == pytest.approx(125 * anomalies)
    assert drawn["Classify, and be sure"].y[2] == result.costs().loc["be sure of it", "cost"]


def test_a_munitions_line_crosses_the_confidence_at_its_stated_depth(result):
    line = series(charts.by_depth(result.reaches))["37mm"]
    depth_m = result.depths().loc["37mm", "classification_m"]
    assert np.interp(depth_m, line.x, line.y) == pytest.approx(0.95)


def test_polarizabilities_are_the_librarys_within_their_band():
    scene = typical(EXAMPLE)
    chart = charts.polarizabilities(scene, "joint")
    band, line = chart.series[0], series(chart)["L1"]
    assert line.y == pytest.approx(built_in_items()["37mm"].curves(scene.time_ms)[0])
    assert np.all((band.y < line.y) & (line.y < band.y2))


def test_validation_draws_the_inversions_beside_the_forecast(by_l123):
    checked = validate_forecast(EXAMPLE, realisations=400)
    drawn = series(validation.roc(checked))
    assert drawn["Forecast"].x == pytest.approx(by_l123.roc()["fpf"])
    inverted = drawn["Monte Carlo"]
    assert np.trapezoid(inverted.y, inverted.x) == pytest.approx(checked.curve.area, abs=0.01)
    assert np.all(drawn["95% band"].y <= drawn["95% band"].y2)
    details = {chart.title: chart for chart in validation.details(checked, typical(EXAMPLE))}
    spread = series(details["Object 1, 37mm: standard deviations"])
    ratio = spread["Joint linearisation"].y / spread["Monte Carlo"].y
    assert np.nanmedian(ratio) == pytest.approx(1, abs=0.15)


def test_noise_is_drawn_beside_the_presets_and_the_pins():
    drawn = series(charts.noise(EXAMPLE, [("Loud", replace(EXAMPLE, noise_scale=3))]))
    ours = drawn["This scenario"]
    assert ours.y == pytest.approx(2e-3 / np.sqrt(ours.x))
    assert drawn["Loud"].y == pytest.approx(3 * ours.y)


def test_a_closer_neighbour_widens_the_intervals():
    grid = charts.two_objects(pairs(PRESETS["Figure 7: one object above another"]))
    assert grid[0].title == "37mm, with a neighbour 0.30 m beside"
    assert (grid[-1].title, grid[-1].caption) == ("That neighbour: ISO Small", "At 0.20 m deep.")
    widths = [np.log(chart.series[0].y2 / chart.series[0].y).mean() for chart in grid[::2]]
    assert widths[0] < widths[1] < widths[2]
    assert widths[3] < widths[4] < widths[5]
