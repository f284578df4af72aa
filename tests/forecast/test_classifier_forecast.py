"""The forecast of the classifier. `benchmarks/headline.py` tries it on many more scenarios."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dss_core import MeasuredItem, MeasuredNoise, Scenario, Target, forecast_site, rehearse_project
from dss_core.emi.library import built_in_items
from dss_core.emi.sensors import built_in_sensors
from dss_core.forecast.performance import Curve, Prospect
from dss_core.forecast.presets import EXAMPLE, look_alike
from dss_core.forecast.proof import digs_to_prove
from dss_core.forecast.site_model import site_model
from dss_core.rehearsal.digging import Dug
from dss_core.rehearsal.outcome import Outcome


def digs(scenario):
    return forecast_site(scenario).proof.digs.mean


def test_it_foresees_a_rehearsal():
    """This fails if the classifier has changed and `benchmarks/fit_emulator.py` was not run."""
    toi, clutter = Target("60mm", 20, (0.05, 0.35)), Target("fragments", 680, (0.02, 0.25))
    rehearsed = rehearse_project(Scenario([toi], [clutter], "MetalMapper 2x2"), projects=2)
    assert rehearsed.forecast.proof.digs.mean == pytest.approx(rehearsed.to_be_sure.mean, rel=0.25)
    assert rehearsed.to_be_sure.mean < 600


@pytest.mark.parametrize(
    "harder",
    [
        {"noise": "noisy"},
        {"toi": (Target("20mm", 60, (0.05, 0.3)), EXAMPLE.toi[1])},
        {"toi": (Target("37mm", 60, (0.05, 0.45)), EXAMPLE.toi[1])},
        {"clutter": (replace(EXAMPLE.clutter[0], scale=3),)},
        {"neighbours": replace(EXAMPLE.neighbours, share=0.9)},
    ],
    ids=lambda each: next(iter(each)),
)
def test_a_harder_site_takes_more_digs(harder):
    assert digs(replace(EXAMPLE, **harder)) > 1.05 * digs(EXAMPLE)


def test_clutter_that_is_nearly_the_munition_cannot_be_left():
    scenario = replace(look_alike(0.3, 0.2), features="classifier")
    assert digs(scenario) > 0.95 * scenario.n_anomalies


def test_units_change_nothing():
    model = site_model(EXAMPLE)
    time_ms = tuple(model.sensor.time_ms)

    def in_units(factor):
        library = [
            MeasuredItem(
                name, time_ms, *factor * built_in_items()[name].curves(model.sensor.time_ms)
            )
            for name in ("60mm", "20mm")
        ]
        return Scenario(
            [Target("60mm", 50, (0.05, 0.4))],
            [Target("20mm", 2000, (0.02, 0.3))],
            noise=MeasuredNoise(time_ms, factor * model.noise.std),
            library=library,
        )

    assert digs(in_units(1e6)) == pytest.approx(digs(in_units(1)), rel=0.001)


def test_with_a_perfect_ranking_only_the_checklist_is_left():
    perfect = Curve.through(np.array([1e-6, 0.99]), np.array([1e-9, 1e-10]))
    proof = digs_to_prove(Prospect(perfect, perfect, n_unranked=7), EXAMPLE)
    assert proof.digs.mean == pytest.approx(7 + 100 + 200 + 200)


@given(
    st.sampled_from([*built_in_items()]),
    st.sampled_from([*built_in_sensors()]),
    st.sampled_from([1, 7, 300, 10**6]),
    st.sampled_from([1, 40, 10**6]),
    st.floats(0, 2.5),
    st.sampled_from([0.001, 1, 1000]),
    st.sampled_from([0.001, 1, 1000]),
)
@settings(max_examples=12)
def test_any_scenario_has_a_forecast_within_its_list(item, sensor, n_toi, n, depth_m, scale, noise):
    toi, clutter = Target(item, n_toi, (0, depth_m)), Target("fragments", n, depth_m, scale)
    result = forecast_site(Scenario([toi], [clutter], sensor, noise_scale=noise))
    assert n_toi <= result.find_all.mean <= result.n_anomalies
    assert 0 < result.proof.digs.mean <= result.n_anomalies
    assert 0 <= result.curve.area <= 1
    assert np.all(np.diff(result.curve.fpf) >= 0)


@pytest.mark.parametrize(
    ("ratio", "n", "agreement"),
    [(1.1, 20, "agree"), (1.6, 20, "optimistic"), (0.6, 20, "pessimistic"), (1.6, 2, "unsure")],
)
def test_agreement_with_rehearsals_is_judged_against_sampling_error(ratio, n, agreement):
    each = ratio * digs(EXAMPLE) + np.resize([-60, 60], n)
    projects = [Dug(100, 200, round(to_be_sure), 0) for to_be_sure in each]
    assert Outcome(EXAMPLE, projects).agreement == agreement
