"""Soundings as the field gives them: of items, ground and a sensor that are not perfect.

This is the truth that the classifier is tried on. Its synthetic seeds must share none of this code
and none of these numbers, or it would be tested only on its own assumptions.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from dss_core.arrays import Bools, Floats
from dss_core.emi.forward import Scenes, soundings
from dss_core.emi.library import fragments
from dss_core.forecast.scenario import Imperfections, Target
from dss_core.forecast.site_model import DIMENSIONS, SiteModel

_TAIL_FREEDOM = 5  # an item's departures are Student-t,
_TAIL_BOUND = 3.5  # cut off at this many standard deviations
_AXIS_SHARE, _DECAY_SHARE = 0.5, 0.3  # of the variation in size
# Length grows with the axial polarizability at 1 ms, through a 37mm's and an 81mm's.
_LENGTHS_M, _AXIAL_AT_1_MS = (0.11, 0.27), (0.217, 2.47)
_MOST_FRAGMENTS = 4
_FRAGMENT_SCALE, _FRAGMENT_DISTANCE_M, _FRAGMENT_DEPTH_M = 0.3, (0.08, 0.55), (0, 0.1)
_PIECE_SIZE, _PIECE_AXIS_SPREAD, _PIECE_DECAY_MS = (0.15, 0.8), 0.4, (1.5, 12)
_SOIL_SPREAD = 0.5  # of its strength between flags, in the logarithm


@dataclass(frozen=True)
class FieldSurvey:
    """One site's sensor and ground. Soundings are (sounding, gate, pair), in units of the noise."""

    model: SiteModel
    flaws: Imperfections
    seed: int

    def empty_ground(self, rng: np.random.Generator, n: int) -> Floats:
        return self._as_recorded(rng, np.zeros((n, *self._soil.shape)))

    def over(self, rng: np.random.Generator, seen: Scenes) -> Floats:
        return self._as_recorded(rng, soundings(self.model.sensor, seen))

    def in_view(self, rng: np.random.Generator, target: Target, n: int, *, is_toi: bool) -> Scenes:
        """What lies under the sensor. The first three dipoles are the flag's own object."""
        scenes = self.model.scenes([target], rng.random((n, DIMENSIONS)))
        curves = scenes.curves[scenes.which]  # (scene, object, axis, gate)
        is_whole = np.full(n, is_toi or self.model.entries[target.item, target.scale][1] == 1)
        curves[is_whole, 0] = self.varied(rng, curves[is_whole, 0])
        if not is_toi:
            is_piece = rng.random(n) < self.flaws.large_pieces
            curves[is_piece, 0] = self._pieces(rng, int(is_piece.sum()))
            is_whole &= ~is_piece

        is_present = np.arange(scenes.which.shape[1]) < scenes.counts[:, None]
        parts = [
            self._along_its_length(scenes, curves[:, 0], is_whole),
            (scenes.locations_m[:, 1:], scenes.axes[:, 1:], curves[:, 1:], is_present[:, 1:]),
            self._small_fragments(rng, n),
        ]
        places, axes, curves, is_present = (
            np.concatenate(each, axis=1) for each in zip(*parts, strict=True)
        )
        places, axes = self._seen_by_the_sensor(rng, places, axes)
        present_first = np.argsort(~is_present, axis=1, kind="stable")
        rows = np.arange(n)[:, None]
        return Scenes(
            counts=is_present.sum(axis=1),
            locations_m=places[rows, present_first],
            axes=axes[rows, present_first],
            which=rows * is_present.shape[1] + present_first,
            curves=curves.reshape(-1, *curves.shape[2:]),
        )

    def varied(self, rng: np.random.Generator, curves: Floats) -> Floats:
        """L(t) exp(v (size + axis / 2 + 0.3 decay ln t)), with t in ms and v the variation."""

        def departure(*shape: int) -> Floats:
            drawn = rng.standard_t(_TAIL_FREEDOM, (len(curves), *shape))
            drawn /= np.sqrt(_TAIL_FREEDOM / (_TAIL_FREEDOM - 2))
            return np.asarray(self.flaws.item_variation * drawn.clip(-_TAIL_BOUND, _TAIL_BOUND))

        log_time = np.log(self.model.sensor.time_ms)
        size, by_axis, decay = departure(1, 1), departure(3, 1), departure(1, 1)
        return np.asarray(
            curves * np.exp(size + _AXIS_SHARE * by_axis + _DECAY_SHARE * decay * log_time)
        )

    def _pieces(self, rng: np.random.Generator, n: int) -> Floats:
        """Part of a munition: smaller, lopsided, and quicker to decay."""

        def log_uniform(low: float, high: float) -> Floats:
            return np.exp(rng.uniform(np.log(low), np.log(high), (n, 1, 1)))

        whole = self.model.library[rng.integers(len(self.model.library), size=n)]
        size = log_uniform(*_PIECE_SIZE)
        lopsided = np.exp(_PIECE_AXIS_SPREAD * rng.standard_normal((n, 3, 1)))
        decay_ms = log_uniform(*_PIECE_DECAY_MS)
        return np.asarray(whole * size * lopsided * np.exp(-self.model.sensor.time_ms / decay_ms))

    def _along_its_length(
        self, scenes: Scenes, curves: Floats, is_whole: Bools
    ) -> tuple[Floats, Floats, Floats, Bools]:
        """A whole item is three equal dipoles, one at the middle of each third."""
        time_ms, std = self.model.sensor.time_ms, self.model.noise.std
        axial = (curves[:, 0] * std)[:, np.argmin(np.abs(np.log(time_ms)))]
        power = np.diff(np.log(_LENGTHS_M)) / np.diff(np.log(_AXIAL_AT_1_MS))
        length_m = _LENGTHS_M[0] * (axial / _AXIAL_AT_1_MS[0]) ** power
        if not self.model.scenario.has_built_in_units:
            length_m = np.full(len(curves), np.mean(_LENGTHS_M))
        step_m = self.flaws.elongation * is_whole * np.minimum(length_m, 0.6) / 3
        along = step_m[:, None, None] * np.array([[-1], [0], [1]]) * scenes.axes[:, :1, 0]
        places = scenes.locations_m[:, :1] + along
        places[..., 2] -= np.maximum(places[..., 2].max(axis=1, keepdims=True), 0)  # all buried
        thirds = np.repeat(curves[:, None] / 3, 3, axis=1)
        return (
            places,
            np.repeat(scenes.axes[:, :1], 3, axis=1),
            thirds,
            np.ones((len(curves), 3), bool),
        )

    def _small_fragments(
        self, rng: np.random.Generator, n: int
    ) -> tuple[Floats, Floats, Floats, Bools]:
        shape = (n, _MOST_FRAGMENTS)
        nearest_m, farthest_m = _FRAGMENT_DISTANCE_M
        distance_m = np.sqrt(rng.uniform(nearest_m**2, farthest_m**2, shape))
        bearing, depth_m = rng.uniform(0, 2 * np.pi, shape), rng.uniform(*_FRAGMENT_DEPTH_M, shape)
        places = np.stack(
            [distance_m * np.cos(bearing), distance_m * np.sin(bearing), -depth_m], -1
        )
        axes = Rotation.random(n * _MOST_FRAGMENTS, rng=rng).as_matrix().reshape(*shape, 3, 3)
        curves = self._fragments[rng.integers(len(self._fragments), size=shape)]
        is_present = np.arange(_MOST_FRAGMENTS) < rng.poisson(self.flaws.fragments, (n, 1))
        return places, axes, curves, is_present

    def _seen_by_the_sensor(
        self, rng: np.random.Generator, places: Floats, axes: Floats
    ) -> tuple[Floats, Floats]:
        """From a sensor that stands off the flag, and is tilted."""
        n = len(places)
        distance_m = self.flaws.off_flag_m * np.sqrt(rng.random(n))
        bearing = rng.uniform(0, 2 * np.pi, n)
        shift = (
            np.column_stack([np.cos(bearing), np.sin(bearing), np.zeros(n)]) * distance_m[:, None]
        )
        tilt = np.radians(self.flaws.tilt_deg) * rng.standard_normal((n, 3)) * [1, 1, 0]
        turn = Rotation.from_rotvec(tilt).as_matrix()
        tilted = (places + shift[:, None]) @ turn
        tilted[..., 2] = np.minimum(tilted[..., 2], 0)  # the sensor rests on the ground
        return tilted, axes @ turn[:, None]

    def _as_recorded(self, rng: np.random.Generator, signal: Floats) -> Floats:
        """gain (signal + soil) + noise. Each receiver's gain is fixed, but the currents vary."""
        n, sensor, flaws = len(signal), self.model.sensor, self.flaws
        soil = flaws.soil * np.exp(_SOIL_SPREAD * rng.standard_normal((n, 1, 1))) * self._soil
        receivers = np.random.default_rng([self.seed, 2]).standard_normal(len(sensor.receiver_axes))
        currents = rng.standard_normal((n, sensor.n_transmitters, 1))
        gain = (1 + flaws.gain_error * currents) * (1 + flaws.gain_error * receivers)
        loudness = np.exp(flaws.noise_variation * rng.standard_normal((n, 1, 1)))
        noise = loudness * self.model.noise.draw(rng, n, sensor.n_pairs)
        return np.asarray(gain.reshape(n, 1, -1) * (signal + soil) + noise)

    @cached_property
    def _soil(self) -> Floats:
        """Magnetic soil, as a grid of isotropic dipoles that decay as 1/t, with an RMS of 1."""
        across = np.linspace(-1.4, 1.4, 15)
        places = np.array(
            [(x, y, -z) for x in across for y in across for z in (0.1, 0.3, 0.5, 0.7)]
        )
        decay = 1 / (self.model.sensor.time_ms * self.model.noise.std)
        ground = Scenes.single(
            places, np.tile(np.eye(3), (len(places), 1, 1)), np.tile(decay, (len(places), 3, 1))
        )
        response = soundings(self.model.sensor, ground)[0]
        return np.asarray(response / np.sqrt(np.mean(response**2)))

    @cached_property
    def _fragments(self) -> Floats:
        """In units that are not the built-in ones, the site's own clutter stands in for them."""
        model = self.model
        if model.scenario.has_built_in_units:
            return _FRAGMENT_SCALE * fragments(model.sensor.time_ms) / model.noise.std
        clutter = [model.entries[each.item, each.scale][0] for each in model.scenario.clutter]
        return _FRAGMENT_SCALE * model.curves[clutter]
