"""Sensor noise: illustrative presets, and noise that a user has measured."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.library import check_curves, resample
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError, check_range, look_up
from dss_core.records import Record

# Standard deviation at 1 ms, in the built-in units; see docs/methods-forecast.md for the scaling.
PRESETS = {"quiet": 1.5e-4, "typical": 2e-3, "noisy": 1.5e-2}
_SLOPE = -0.5  # white noise, averaged over gates whose width grows with time

Matrix = tuple[tuple[float, ...], ...]


class MeasuredNoise(Record, frozen=True):
    """A user's noise. Its covariance is the product of one over gates and one over pairs."""

    time_ms: tuple[float, ...]
    std: tuple[float, ...]
    gate_correlation: Matrix | None = None
    pair_covariance: Matrix | None = None  # relative: its diagonal averages 1
    to_built_in: float | None = None
    basis: str = "supplied by the user"

    def check(self) -> None:
        check_curves("The noise", self.time_ms, self.std)
        if self.to_built_in is not None:
            check_range("to_built_in", self.to_built_in, 1e-30, 1e30)


@dataclass(frozen=True)
class Noise:
    std: Floats  # at each gate
    gate_factor: Floats | None = None
    pair_factor: Floats | None = None

    @property
    def is_white(self) -> bool:
        return self.gate_factor is None and self.pair_factor is None

    def draw(self, rng: np.random.Generator, n: int, pairs: int) -> Floats:
        """(n, gate, pair) soundings of noise, in units of `std`."""
        noise = rng.standard_normal((n, len(self.std), pairs))
        if self.gate_factor is not None:
            noise = self.gate_factor @ noise
        return noise if self.pair_factor is None else noise @ self.pair_factor.T


def noise_for(source: str | MeasuredNoise, sensor: Sensor, scale: float = 1) -> Noise:
    time_ms = sensor.time_ms
    if isinstance(source, str):
        return Noise(scale * look_up("noise", source, PRESETS) * time_ms**_SLOPE)
    std = (
        scale
        * (source.to_built_in or 1)
        * resample("The noise", source.time_ms, source.std, time_ms)
    )
    return Noise(
        std,
        _factor(source.gate_correlation, len(time_ms), "gates", sensor),
        _factor(source.pair_covariance, sensor.n_pairs, "pairs", sensor),
    )


def _factor(matrix: Matrix | None, size: int, what: str, sensor: Sensor) -> Floats | None:
    if matrix is None:
        return None
    if len(matrix) != size or any(len(row) != size for row in matrix):
        raise InputError(
            f"The noise was measured on {len(matrix)} {what}, but {sensor.name} has {size}.",
            field="noise",
        )
    values, vectors = np.linalg.eigh(np.nan_to_num(matrix))
    if values[0] < -1e-3 * values[-1] or not np.isclose(values.mean(), 1, 0.01):
        raise InputError(
            f"The noise's matrix over {what} must be a covariance whose diagonal averages 1.",
            field="noise",
        )
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))
