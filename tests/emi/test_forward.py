import numpy as np
import pytest
from geoana.em.static import CircularLoopWholeSpace, LineCurrentWholeSpace
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from dss_core import InputError
from dss_core.emi.forward import Scenes, coils_of, orientation, soundings
from dss_core.emi.kernels.dipole import design_at, fields_at
from dss_core.emi.library import built_in_items
from dss_core.emi.sensors import LogGates, Loops, Sensor, built_in_sensors, find_sensor

POINTS = np.random.default_rng(0).uniform([-1, -1, -1], [1, 1, 0], (50, 3))
CURVES = np.array([[[3.0, 2], [1, 0.7], [0.5, 0.1]]])
ANGLES = st.tuples(*[st.floats(0, 6)] * 3)


def scene(place, angles=(0.4, 1.0, 0.3)):
    return Scenes.single(np.array([place]), orientation(*np.array(angles)[:, None]), CURVES)


@pytest.mark.parametrize("name", built_in_sensors())
def test_fields_match_geoana(name):
    coils = coils_of(find_sensor(name))
    ours = fields_at(coils, POINTS)[:, 0]
    for loop, corners in enumerate(np.split(coils.corners, coils.ends[:-1])):
        theirs = LineCurrentWholeSpace(
            np.vstack([corners, corners[:1]]), current=coils.gains[loop]
        ).magnetic_field(POINTS)
        assert np.all(
            np.linalg.norm(ours[..., loop] - theirs, axis=1) < 1e-6 * np.linalg.norm(theirs, axis=1)
        )


def test_a_polygon_stands_for_a_circle():
    mpv, deep = find_sensor("MPV"), POINTS[POINTS[:, 2] < -0.1]
    theirs = CircularLoopWholeSpace(
        radius=0.25, current=2, location=[0, 0, mpv.height_m], orientation="Z"
    ).magnetic_field(deep)
    assert np.all(
        np.linalg.norm(fields_at(coils_of(mpv), deep)[:, 0, :, 0] - theirs, axis=1)
        < 1e-4 * np.linalg.norm(theirs, axis=1)
    )


def test_derivatives_match_finite_differences():
    coils = coils_of(find_sensor("MetalMapper"))
    for k, step in enumerate(1e-6 * np.eye(3)):
        slope = (fields_at(coils, POINTS + step) - fields_at(coils, POINTS - step))[:, 0] / 2e-6
        assert fields_at(coils, POINTS)[:, 1 + k] == pytest.approx(slope, rel=1e-5, abs=1e-7)


def test_the_design_matrix_gives_the_soundings():
    sensor, one = find_sensor("MPV"), scene([0.1, -0.05, -0.2])
    tensor = np.einsum("ja,jt,jb->tab", one.axes[0, 0], CURVES[0], one.axes[0, 0])
    elements = tensor[:, [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    assert elements @ design_at(coils_of(sensor), one.locations_m[0]) == pytest.approx(
        soundings(sensor, one)[0]
    )


@given(ANGLES)
def test_reciprocity(angles):
    loops = (Loops(((0.2, 0, 0.1), (-0.1, 0.3, 0.2)), "xyz", side_m=0.2),)
    sensor = Sensor("both ways", 0.1, LogGates(0.1, 8, 6), loops, loops)
    data = soundings(sensor, scene([0.1, 0.2, -0.3], angles))[0, 0].reshape(6, 6)
    assert data == pytest.approx(data.T)


@given(ANGLES, st.floats(0, 6))
def test_turning_sensor_and_object_together_changes_nothing(angles, turn):
    rotation, sensor = Rotation.from_euler("z", turn), find_sensor("MetalMapper")
    turned = {
        kind: tuple(
            Loops(corners_m=tuple(map(tuple, rotation.apply(corners))))
            for loops in getattr(sensor, kind)
            for _, corners in loops.polygons()
        )
        for kind in ("transmitters", "receivers")
    }
    place = np.array([0.1, 0.2, -0.3])
    moved = scene(rotation.apply(place), (angles[0], angles[1] + turn, angles[2]))
    assert soundings(replace(sensor, **turned), moved) == pytest.approx(
        soundings(sensor, scene(place, angles)), abs=1e-9
    )


def test_the_far_field_is_two_dipoles():
    """On the axis, H = 2 m / (4 pi r^3) each way, so the datum falls as r^-6."""
    sensor = find_sensor("MetalMapper")
    for depth in (30, 60):
        datum = soundings(sensor, scene([0, 0, -depth], (np.pi / 2, 0, 0)))[0, 0, 2]
        assert datum == pytest.approx(
            3 / (2 * np.pi) ** 2 / ((depth + 0.16) * (depth + 0.21)) ** 3, rel=1e-3
        )


def test_the_library_follows_its_formula():
    assert built_in_items()["37mm"].curves(np.array([2.0]))[:, 0] == pytest.approx(
        [0.251 * 2**-1.03 * np.exp(-2 / 6.8), *[0.0378 * 2**-1.51 * np.exp(-2 / 14.8)] * 2]
    )
    assert [sensor.n_pairs for sensor in built_in_sensors().values()] == [75, 63, 48, 625]


def test_a_sensor_cannot_be_in_the_ground():
    with pytest.raises(InputError, match="height_m"):
        find_sensor("MPV").at_height(0.01)
