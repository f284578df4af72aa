"""What empty ground gives: a response to subtract, the noise, and a test for signal above it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from dss_core.arrays import Bools, Floats
from dss_core.emi.measured_noise import background_std, without_outliers

_EMPTY_TAKEN_AS_SIGNAL = 1e-4  # the level of the test


@dataclass(frozen=True)
class Background:
    """The summary of a survey's backgrounds, in the units of its soundings."""

    mean: Floats  # (gate, pair)
    std: Floats  # at each gate, of a sounding with that mean taken off
    n_used: int
    weights: Floats  # over gates: they turn a decay into one amplitude
    most_energy: float  # of those amplitudes, that empty ground gives

    @classmethod
    def of(cls, backgrounds: Floats, time_ms: Floats) -> "Background":
        """From complete soundings, as (sounding, gate, pair). Any unlike the rest is left out.

        The test for signal weights each pair's decay d, less the mean, as a 1/t decay in this
        noise is best detected, and sums the squares over the pairs:

            a = sum over gates of d / (t std^2),        E = sum over pairs of a^2

        The n backgrounds give their own energies, whose sum over n - 1 is S. On empty ground

            E / ((1 + 1/n) S)  ~  F(v, (n - 1) v)

        where v is the number of pairs that are in effect independent. Noise that is correlated
        between gates raises S, and noise that is correlated between pairs lowers v.
        """
        empty = without_outliers(backgrounds)
        scatter = background_std(empty)
        n, mean = len(empty), empty.mean(axis=0)
        weights = 1 / (time_ms * scatter**2)
        weights /= np.linalg.norm(weights * scatter)  # amplitudes near 1, whatever the units

        amplitudes = weights @ (empty - mean)
        usual_energy = (1 + 1 / n) * np.sum(amplitudes**2) / (n - 1)
        freedom = _independent_pairs((empty - mean) / scatter[:, None], amplitudes)
        critical_ratio = fdtri(freedom, (n - 1) * freedom, 1 - _EMPTY_TAKEN_AS_SIGNAL)
        return cls(
            mean=mean,
            std=scatter * np.sqrt(1 + 1 / n),
            n_used=n,
            weights=weights,
            most_energy=float(critical_ratio * usual_energy),
        )

    def could_give(self, soundings: Floats) -> Bools:
        """Which soundings, as recorded, cannot be told from empty ground."""
        amplitudes = self.weights @ (soundings - self.mean)
        return np.asarray(np.sum(amplitudes**2, axis=-1) <= self.most_energy)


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
