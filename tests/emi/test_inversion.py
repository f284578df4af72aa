import numpy as np
import pytest

from dss_core import Buried, InputError, invert, simulate_sounding
from dss_core.emi.forward import coils_of, soundings
from dss_core.emi.inversion import invert_whitened
from dss_core.emi.kernels.dipole import design_at
from dss_core.emi.library import built_in_items
from dss_core.emi.measured_noise import noise_from_known_item
from dss_core.emi.noise import Noise
from dss_core.emi.reliability import reliability
from dss_core.emi.sensors import built_in_sensors
from dss_core.emi.uncertainty import draw_estimates, linear_variance, lognormal_interval, noise_pool
from dss_core.forecast.presets import two_objects
from dss_core.forecast.scenario import Neighbours, Scenario, Target
from dss_core.forecast.site_model import DIMENSIONS, site_model

OBJECTS = [
    Buried("60mm", 0.1, 0, 0.3, 30, 40),
    Buried("ISO Small", -0.15, 0.1, 0.15, 70),
    Buried("37mm", 0.05, -0.25, 0.1),
]


@pytest.mark.parametrize("sensor", built_in_sensors())
@pytest.mark.parametrize("n", [1, 2, 3])
def test_count_places_and_curves_are_recovered(sensor, n):
    result = invert(simulate_sounding(OBJECTS[:n], sensor, noise="quiet"), sensor, noise="quiet")
    assert len(result.objects) == n
    assert result.fits_the_noise
    assert result.reduced_chi_square == pytest.approx(1, abs=0.15)
    for found, true in zip(result.objects, OBJECTS, strict=False):
        assert np.all(
            np.abs(found.location_m - [true.x_m, true.y_m, -true.depth_m])
            < 5 * found.location_std_m
        )
        curves = built_in_items()[true.item].curves(result.sensor.time_ms)
        assert np.all(np.abs(found.polarizabilities - curves) < 6 * found.polarizability_std)
        assert abs(found.axes[0, 2]) == pytest.approx(np.sin(np.radians(true.dip_deg)), abs=0.02)


def test_too_few_objects_do_not_fit():
    sounding = simulate_sounding(OBJECTS, noise="quiet")
    assert not invert(sounding, noise="quiet", objects=1).fits_the_noise
    with pytest.raises(InputError, match="shape"):
        invert(sounding, "MPV", noise="quiet")


def test_two_object_search_reaches_the_best_minimum():
    """The fit at the true places bounds the best minimum from above."""
    site = Scenario(
        (Target("37mm", 1, (0.05, 0.3)),),
        (Target("ISO Small", 1, (0.05, 0.3)), Target("81mm", 1, (0.1, 0.4))),
        noise="quiet",
        neighbours=Neighbours(1, (0.1, 0.4)),
    )
    model, rng, n = site_model(site), np.random.default_rng(1), 1000
    scenes = model.scenes(site.toi, rng.random((n, DIMENSIONS)))
    data = soundings(model.sensor, scenes, model.noise.draw(rng, n, 63))
    at_truth = [
        np.linalg.lstsq(design_at(coils_of(model.sensor), places).T, each.T)[1].sum()
        for places, each in zip(scenes.locations_m, data, strict=True)
    ]
    assert (
        np.mean(invert_whitened(model.sensor, data, 2).chi_square[:, 1] < np.array(at_truth) + 5)
        >= 0.99
    )


def test_location_spread_matches_the_full_fisher_matrix():
    """Independent of the projection: finite differences in every parameter at once."""
    model = site_model(two_objects(0.3, Neighbours(1, 0.1, placement="above")))
    scene, coils = model.typical_scene(), coils_of(model.sensor)
    places = scene.locations_m[0]
    design = design_at(coils, places).T
    tensors = np.linalg.lstsq(design, soundings(model.sensor, scene)[0].T)[0]
    slopes = [
        ((design_at(coils, places + h) - design_at(coils, places - h)).T @ tensors).ravel() / 2e-6
        for h in 1e-6 * np.eye(6).reshape(6, 2, 3)
    ]
    jacobian = np.column_stack([*slopes, np.kron(design, np.eye(42))])
    pool = noise_pool(model.sensor, model.noise)
    _, spread = draw_estimates(
        model.sensor, scene, model.noise, "joint", pool, np.zeros((1, 1), np.int64)
    )
    assert spread.ravel() == pytest.approx(
        np.sqrt(np.linalg.inv(jacobian.T @ jacobian).diagonal()[:6]), rel=1e-3
    )

    fits = invert_whitened(model.sensor, soundings(model.sensor, scene), 2, every_model=True)
    by_numpy = linear_variance(model.sensor, fits.locations[0, 1], fits.axes[0, 1], model.noise)
    assert fits.linear_std[0, 1] == pytest.approx(np.sqrt(by_numpy))


def test_correlated_noise_is_inferred_from_a_known_item():
    site = Scenario((Target("ISO Small", 1, (0.05, 0.2)),), (Target("37mm", 1, 0.1),))
    model, rng, n = site_model(site), np.random.default_rng(2), 80
    by_gate = 0.7 ** np.abs(np.subtract.outer(range(42), range(42)))
    noise = Noise(
        model.noise.std, np.linalg.cholesky(by_gate), np.linalg.cholesky(0.7 * np.eye(63) + 0.3)
    )
    data = soundings(
        model.sensor, model.scenes(site.toi, rng.random((n, DIMENSIONS))), noise.draw(rng, n, 63)
    )
    curves = built_in_items()["ISO Small"].curves(model.sensor.time_ms)
    found = noise_from_known_item(
        model.sensor, 1234 * data * noise.std[:, None], curves, "ISO Small"
    )
    assert np.median(found.std / noise.std) == pytest.approx(1, abs=0.07)
    assert np.diagonal(found.gate_correlation, 1).mean() == pytest.approx(0.7, abs=0.05)
    assert np.array(found.pair_covariance)[~np.eye(63, dtype=bool)].mean() == pytest.approx(
        0.3, abs=0.05
    )


def test_lognormal_interval_holds_its_share():
    draws = np.random.default_rng(3).lognormal(0.3, 0.8, 200_000)
    low, high = lognormal_interval(draws.mean(), draws.std(), 0.9)
    assert (np.mean(draws < low), np.mean(draws > high)) == pytest.approx((0.05, 0.05), abs=0.004)


def test_reliability_needs_two_strays_in_a_row():
    logs = np.tile(np.linspace(1, -2, 42), (3, 1))
    logs[1, 9] += 0.15  # its neighbours stray by only half of this
    logs[2, 19:] += 0.3 * (-1) ** np.arange(23)
    assert reliability(logs, 0.1).tolist() == [40, 40, 19]
