import numpy as np
import pandas as pd
import pytest

from dss_core import analyse_survey, read_metrics
from dss_core.emi.library import built_in_items
from dss_core.survey.show import difficulty, site_analysis
from dss_core.survey.show.ranking import standing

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
    chart = site_analysis.polarizabilities(analysis.site, 2, standing(analysis.ranked, 2))
    assert series(chart)["L1"].y == pytest.approx(0.8 * CURVES[0], rel=1e-5)
    assert series(chart)["mine"].y[:21] == pytest.approx(CURVES[0])
    assert chart.caption == "Rank 2: matches mine. L123 misfit 0.05."


def test_size_against_decay_sets_the_best_match_apart(analysis):
    drawn = series(site_analysis.size_against_decay(analysis.site, analysis.ranked.order))
    assert (drawn["Best tenth"].labels, drawn["The rest"].labels) == (["2"], ["3", "4", "1"])
    assert drawn["The rest"].x == pytest.approx(CURVES[:, 0].sum() * np.array([0.8, 0.5, 0.3]))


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


@pytest.mark.parametrize(("n", "n_drawn"), [(2005, 2005), (4000, 3400)])
def test_size_against_decay_draws_every_anomaly_or_says_how_many(n, n_drawn):
    curves = np.multiply.outer(np.geomspace(0.1, 10, n), CURVES)
    arrays = {"time_ms": TIME_MS, "polarizabilities": curves}
    analysis = analyse_survey(arrays, library={"mine": CURVES}, ranking="L123")
    chart = site_analysis.size_against_decay(analysis.site, analysis.ranked.order)
    assert sum(len(each.x) for each in chart.series[:2]) == n_drawn
    assert (f"{n_drawn:,} of the {n:,}" in chart.caption) == (n_drawn < n)
