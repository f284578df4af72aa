from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from dss_core import analyse_survey, read_metrics, read_survey
from dss_core.display.blocks import Axis, Line, Panels
from dss_core.display.panels import svg
from dss_core.emi.library import built_in_items
from dss_core.survey.inspection import inspect
from dss_core.survey.show import difficulty, plots, site_analysis
from dss_core.survey.show.anomaly import AnomalyView

TIME_MS = np.geomspace(0.1, 8, 21)
CURVES = built_in_items()["37mm"].curves(TIME_MS)
SCALES = [0.3, 1, 0.8, 0.5]


def series(chart):
    return {each.name: each for each in chart.series}


@pytest.fixture
def analysis():
    arrays = {"time_ms": TIME_MS, "polarizabilities": np.multiply.outer(SCALES, CURVES)}
    return analyse_survey(arrays, library={"mine": CURVES})


def test_a_site_stands_among_the_published_at_its_ddd(data):
    published = pd.read_csv(data / "published_sites.csv")
    site = read_metrics(published)[3]
    ladder, rates, _ = difficulty.placing([site])
    assert series(ladder)["Published"].x == sorted(published["ddd"])
    assert series(ladder)["Yours"].x == pytest.approx([published["ddd"][3]], rel=0.03)
    line, yours = series(rates)[""], series(rates)["Yours"]
    assert yours.y == pytest.approx(np.interp(yours.x, line.x, line.y), rel=0.01)
    assert len(series(rates)["Published"].x) == 9


def test_an_anomaly_is_drawn_over_its_match(analysis):
    seen = inspect(read_survey({"time_ms": TIME_MS, "polarizabilities": [0.8 * CURVES]}), 0)
    answer, models, data, deviations, metrics = AnomalyView(analysis, 2, seen).blocks()
    assert (answer.title, answer.text, data) == ("3: rank 2 of 4", "Matches mine.", None)
    assert models.headings == ["Object 1\nmine: 0.05\n37mm: 0.05"]  # its built-in twin
    drawn = {line.name: line.y[0] for line in models.lines}
    assert drawn["L1"] == pytest.approx(0.8 * CURVES[0], rel=1e-5)
    assert drawn["Best match"] == pytest.approx(CURVES[0])
    second_differences = np.abs(np.diff(np.log10(CURVES), 2)) / 2
    assert deviations.lines[1].y == pytest.approx(second_differences, abs=1e-6)
    assert metrics.rows[0][-1] == "0.237"  # 1.06 |ln 0.8|


def test_small_multiples_put_each_value_in_its_place_and_keep_text_as_text():
    panels = Panels(
        title="",
        x=Axis("t", log=True, limits=(1, 100)),
        y=Axis("y", limits=(0, 1)),
        at=np.array([1, 10, 100.0]),
        lines=[Line("line", "", "#123456", np.array([[0, 0.5, 1], [1, np.nan, 0]]))],
        n_columns=2,
        headings=["<b>&", "\x07"],
    )
    drawing = ElementTree.fromstring(svg(panels))
    (path,) = (each.get("d") for each in drawing if each.get("stroke") == "#123456")
    whole, *broken = (np.array(part.split(), int).reshape(-1, 2) for part in path.split("M")[1:])
    assert whole[1] == pytest.approx(whole[[0, 2]].mean(axis=0), abs=1)
    assert [part[0, 1] for part in broken] == [whole[2, 1], whole[0, 1]]
    assert "<b>&" in [each.text for each in drawing]


def test_size_against_decay_sets_the_matches_apart(analysis):
    drawn = series(plots.size_against_decay(analysis, plots.groups(analysis, "match", None), None))
    assert drawn["mine"].labels[:2] == ["2", "3"]
    assert drawn["mine"].x[:2] == pytest.approx(drawn[""].x * [1, 0.8], rel=0.01)
    assert drawn["mine"].y[:2] == pytest.approx(drawn[""].y[0], rel=0.05)
    by_result = plots.groups(analysis, "result", np.array([0, 2, 1, 2]))
    assert [members.tolist() for *_, members in by_result] == [[0], [2], [1, 3]]


def test_the_roc_follows_the_dig_results(analysis):
    results = pd.DataFrame({"id": [1, 2, 3, 4], "result": ["clutter", "TOI", "clutter", "TOI"]})
    chart = site_analysis.roc_before_and_after(analysis.check_channels(results))
    drawn = series(chart)["L123, automatic ranges: area 0.750"]
    assert (drawn.x.tolist(), drawn.y.tolist()) == ([0, 0, 0.5, 0.5, 1], [0, 0.5, 0.5, 1, 1])
    no_toi = analysis.check_channels(results.assign(result="clutter"))
    assert "0 TOI and 4 clutter" in site_analysis.roc_before_and_after(no_toi).caption


def test_every_uploaded_site_is_drawn(data):
    ladder, *_ = difficulty.placing(read_metrics(data / "published_sites.csv"))
    assert (len(series(ladder)["Yours"].x), ladder.caption) == (14, "")


def test_a_crowded_plot_says_how_many_it_draws_and_a_zoom_draws_the_rest():
    curves = np.multiply.outer(np.geomspace(0.1, 10, 4000), CURVES)
    arrays = {"time_ms": TIME_MS, "polarizabilities": curves}
    arrays |= {"easting": np.arange(4000), "northing": np.zeros(4000)}
    analysis = analyse_survey(arrays, library={"mine": CURVES}, ranking="L123")
    groups = plots.groups(analysis, "match", None)
    whole, zoomed = (plots.site_plot(analysis, groups, each) for each in (None, (0, 999, -1, 1)))
    assert [sum(len(each.x) for each in chart.series) for chart in (whole, zoomed)] == [1900, 1000]
    assert ["1,900 of 4,000" in chart.caption for chart in (whole, zoomed)] == [True, False]
