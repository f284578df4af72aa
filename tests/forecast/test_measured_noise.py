"""A scenario's noise, measured from a user's soundings."""

import numpy as np
import pytest

from dss_core import Buried, InputError, find_sensor, simulate_sounding
from dss_core.forecast.formats.scenarios import load_scenario
from dss_core.survey.formats import hdf5

TIME_MS = find_sensor("MetalMapper").time_ms
STD = 1e-3 * TIME_MS**-0.7
GAIN = 40  # of the instrument, over the built-in units
CLASSES = """
toi = [{ item = "37mm", count = 5, depth_m = 0.2 }]
clutter = [{ item = "20mm", count = 50, depth_m = 0.2 }]
[noise]
file = "noise.h5"
"""


def noise(n, correlation=0.0):
    lags = np.abs(np.subtract.outer(range(42), range(42)))
    white = np.random.default_rng(n).standard_normal((n, 3, 21, 42))
    return STD * (white @ np.linalg.cholesky(correlation**lags).T)


@pytest.fixture
def measure(tmp_path):
    def run(keys, data, background):
        with hdf5.writing(
            tmp_path / "noise.h5",
            ids=[*map(str, range(len(data)))],
            time_ms=TIME_MS,
            background=GAIN * background,
            easting=None,
            northing=None,
            notes={},
        ) as stored:
            stored[...] = GAIN * data
        (tmp_path / "site.toml").write_text(CLASSES + keys)
        return load_scenario(tmp_path / "site.toml").noise

    return run


def test_backgrounds_give_their_scatter_whatever_the_ground_and_one_stray(measure):
    backgrounds = noise(30) + 50 * STD
    backgrounds[4] += simulate_sounding([Buried("81mm", 0, 0, 0.2)])
    found = measure(f'holds = "backgrounds"\nto_built_in = {1 / GAIN}', noise(1), backgrounds)
    assert found.to_built_in * np.array(found.std) == pytest.approx(
        STD, rel=4 / np.sqrt(2 * 28 * 63)
    )


def test_a_known_item_gives_the_noise_its_correlation_and_the_gain(measure):
    places = np.random.default_rng(0).uniform(
        [-0.1, -0.1, 0.1, 0, 0], [0.1, 0.1, 0.2, 90, 180], (40, 5)
    )
    data = noise(40, 0.6) + [simulate_sounding([Buried("ISO Small", *each)]) for each in places]
    keys = 'holds = "known item"\nknown_item = "{}"'
    found = measure(keys.format("ISO Small"), data, noise(0))
    assert found.std == pytest.approx(STD, rel=0.08)
    assert np.diag(found.gate_correlation, 1).mean() == pytest.approx(0.6, abs=0.05)
    with pytest.raises(InputError, match="do not look like one ISO Small"):
        measure(keys.format("ISO Small"), noise(40), noise(0))
    with pytest.raises(InputError, match="known_item applies only"):
        measure('holds = "backgrounds"\nknown_item = "ISO Small"', data, noise(3))


@pytest.mark.parametrize("others", [{"81mm": 5}, {"20mm": 8}, {"20mm": 20, "60mm": 10}])
def test_a_mixed_survey_is_not_soundings_of_a_known_item(measure, others):
    items = [name for name, n in (others | {"ISO Small": 30}).items() for _ in range(n)]
    places = np.random.default_rng(0).uniform(
        [-0.1, -0.1, 0.1, 0, 0], [0.1, 0.1, 0.3, 90, 180], (len(items), 5)
    )
    data = [simulate_sounding([Buried(item, *at)]) for item, at in zip(items, places, strict=True)]
    with pytest.raises(InputError, match="one ISO Small"):
        measure('holds = "known item"\nknown_item = "ISO Small"', noise(len(data)) + data, noise(0))


def test_faint_soundings_and_a_stray_do_not_raise_the_noise_of_a_known_item(measure):
    data = [simulate_sounding([Buried("ISO Small", 0, 0, z)]) for z in np.linspace(0.1, 0.7, 30)]
    data[3] = simulate_sounding([Buried("81mm", 0, 0, 0.2)])
    found = measure('holds = "known item"\nknown_item = "ISO Small"', noise(30) + data, noise(0))
    assert found.std == pytest.approx(STD, rel=0.15)
