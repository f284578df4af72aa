"""What empty ground gives: a response to subtract, the noise, and a test for signal above it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from dss_core.arrays import Bools, Floats
from dss_core.classify.windows import Windows
from dss_core.emi.measured_noise import background_std, without_outliers

_EMPTY_TAKEN_AS_SIGNAL = 1e-4  # the level of the test
_UNSEEN_DRIFT = 600  # sets the drift that a few backgrounds can hide, by being alike by chance
_LEAST_NOISE_SPREAD = 0.15  # of ln noise between soundings, which a few backgrounds may understate
_LEAST_FOR_SOIL = 6  # backgrounds, to tell the soil's pattern from their own noise
_MOST_SOIL, _MOST_LOUDER = (
    20,
    10,
)  # times the backgrounds' spread of soil, and their noise's variance


@dataclass(frozen=True)
class Background:
    """The summary of a survey's backgrounds, in the units of its soundings."""

    mean: Floats  # (gate, pair)
    std: Floats  # at each gate, of a sounding with that mean taken off
    n_used: int
    windows: Windows
    weights: Floats  # over gates: they turn a decay into one amplitude
    soil: Floats  # (pattern, pair): those that the test for signal leaves out
    soil_energy: Floats  # along each, summed over the backgrounds
    roughness: float  # of a background, from gate to gate
    most_energy: float  # of the amplitudes, that empty ground gives
    usual_log_noise: float  # of the backgrounds, by `_log_noise`
    noise_spread: float  # its standard deviation among them

    @classmethod
    def of(cls, backgrounds: Floats, time_ms: Floats) -> "Background":
        """From complete soundings, as (sounding, gate, pair). Any unlike the rest is left out.

        The test for signal weights each pair's decay d, less the mean, as a 1/t decay in this
        noise is best detected, takes out the p patterns of the soil, and sums the squares:

            a = sum over gates of d / (t std^2),        E = sum over pairs of a^2

        The n backgrounds give energies whose sum over m = n - 1 - p is S. On empty ground

            E / ((1 + 1/n + h) S)  ~  F(v, m v)

        where h is the leverage of the sounding's own soil, and v is the number of pairs that are
        in effect independent. Noise that is correlated between gates raises S, and noise that is
        correlated between pairs lowers v. A drift has one pattern, which a few backgrounds may
        well miss, so the critical ratio is at least 600 / max(m, 2)^2.
        """
        empty = without_outliers(backgrounds)
        scatter = background_std(empty)
        n, mean, windows = len(empty), empty.mean(axis=0), Windows.of(time_ms, empty)
        weights = 1 / (time_ms * scatter**2)
        weights /= np.linalg.norm(weights * scatter)  # amplitudes near 1, whatever the units

        soil = windows.soil if n >= _LEAST_FOR_SOIL else windows.soil[:0]
        residuals = (empty - mean) - (empty - mean) @ soil.T @ soil
        amplitudes, m = weights @ residuals, n - 1 - len(soil)
        usual_energy = (1 + 1 / n) * np.sum(amplitudes**2) / m
        freedom = _independent_pairs(residuals / scatter[:, None], amplitudes)
        critical_ratio = fdtri(freedom, m * freedom, 1 - _EMPTY_TAKEN_AS_SIGNAL)
        critical_ratio = max(critical_ratio, _UNSEEN_DRIFT / max(m, 2) ** 2)
        std = scatter * np.sqrt(1 + 1 / n)
        log_noise = _log_noise((empty - mean) * np.sqrt((n + 1) / (n - 1)), std)
        return cls(
            mean=mean,
            std=std,
            n_used=n,
            windows=windows,
            weights=weights,
            soil=soil,
            soil_energy=np.sum((weights @ (empty - mean) @ soil.T) ** 2, axis=0),
            roughness=float(_roughness(empty - mean, std).mean() * (n + 1) / (n - 1)),
            most_energy=float(critical_ratio * usual_energy),
            usual_log_noise=float(log_noise.mean()),
            noise_spread=max(float(log_noise.std()), _LEAST_NOISE_SPREAD),
        )

    def log_noise(self, soundings: Floats) -> Floats:
        """ln of each sounding's own noise, over that of a usual background."""
        return _log_noise(soundings - self.mean, self.std) - self.usual_log_noise

    def could_give(self, soundings: Floats) -> Bools:
        """Which soundings, as recorded, cannot be told from empty ground.

        Noise varies between flags, so one that is rougher than the backgrounds is allowed more.
        """
        data = soundings - self.mean
        amplitudes = self.weights @ data
        along_soil = amplitudes @ self.soil.T
        energy = np.sum((amplitudes - along_soil @ self.soil) ** 2, axis=-1)
        leverage = np.sum(along_soil**2 / self.soil_energy, axis=-1)
        louder = np.clip(_roughness(data, self.std) / self.roughness, 1, _MOST_LOUDER)
        # An object can look like soil, so far more of that than any background had is signal too.
        is_soil = leverage < _MOST_SOIL**2 / self.n_used
        return np.asarray(is_soil & (energy <= self.most_energy * louder * (1 + leverage)))


def _roughness(data: Floats, std: Floats) -> Floats:
    """The mean square of second differences over the later gates, which a decay hardly adds to."""
    later = slice(data.shape[1] // 2, None)
    return np.asarray(
        np.mean(np.diff(data[:, later] / std[later, None], 2, axis=1) ** 2, axis=(1, 2))
    )


def _log_noise(data: Floats, std: Floats) -> Floats:
    """From the median pair's high differences over the later gates, to which no signal adds."""
    later = (data / std[:, None])[:, data.shape[1] // 2 :]
    differences = np.diff(later, min(4, later.shape[1] - 1), axis=1)
    by_pair = np.mean(differences**2, axis=1)
    return np.asarray(np.log(np.maximum(np.median(by_pair, axis=1), 1e-300)) / 2)


def _independent_pairs(residuals: Floats, amplitudes: Floats) -> float:
    """Satterthwaite's v = (tr C)^2 / tr(C^2), for the covariance C between pairs.

    It is the lower of two estimates. One takes each gate as a sample, and so needs only two
    backgrounds. The other takes each background's amplitudes, and so sees a slow drift as well.
    """
    by_gate = residuals.reshape(-1, residuals.shape[-1])
    covariance = by_gate.T @ by_gate
    inverse = np.sum(covariance**2) / np.trace(covariance) ** 2

    if (m := len(amplitudes) - 1) > 1:
        covariance = amplitudes.T @ amplitudes
        sampled = np.sum(covariance**2) / np.trace(covariance) ** 2
        # m samples of independent pairs would give 1/m by chance alone, which is taken off.
        inverse = max(inverse, (sampled - 1 / m) * m**2 / ((m - 1) * (m + 2)))
    return float(1 / inverse)
