"""Soundings reduced to a few time windows, in units of the noise, with the soil taken out."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats

N_WINDOWS = 6
_MOST_SOIL_PATTERNS = 2
_SOIL_OVER_NOISE = 1.5  # a pattern counts if it stands this far above the most that noise gives


@dataclass(frozen=True)
class Windows:
    """`weights @ decay` is a decay's amplitude in each window, over the noise of that amplitude."""

    weights: Floats  # (window, gate)
    time_ms: Floats  # at each window's middle
    soil: Floats  # (pattern, pair), orthonormal

    @classmethod
    def of(cls, time_ms: Floats, backgrounds: Floats | None = None) -> "Windows":
        """From two or more (sounding, gate, pair) backgrounds; without any, noise falls as t^-1/2.

        A window's gates are weighted as a 1/t decay is best detected: by 1 / (t std^2). Magnetic
        soil differs from flag to flag in strength but hardly in its pattern over the pairs, so it
        shows as the leading singular vectors of the backgrounds' scatter.
        """
        window = np.arange(len(time_ms)) * N_WINDOWS // len(time_ms)
        member = (window == np.arange(N_WINDOWS)[:, None]).astype(float)
        middle_ms = np.exp(member @ np.log(time_ms) / member.sum(axis=1))
        if backgrounds is None:
            return cls(
                member / np.sqrt(member @ (1 / time_ms))[:, None], middle_ms, np.zeros((0, 0))
            )

        n = len(backgrounds)
        scatter = (backgrounds - backgrounds.mean(axis=0)) * np.sqrt((n + 1) / (n - 1))
        weights = member / (time_ms * np.mean(scatter**2, axis=(0, 2)))
        amplitudes = weights @ scatter
        soil = _soil_patterns(amplitudes / _rms(amplitudes)[:, None])
        noise = _rms(amplitudes - amplitudes @ soil.T @ soil)
        return cls(weights / noise[:, None], middle_ms, soil)

    @property
    def log_time(self) -> Floats:
        """ln t of each window, from the middle of the range."""
        return np.asarray(np.log(self.time_ms) - np.log(self.time_ms).mean())

    def of_curves(self, curves: Floats) -> Floats:
        """(..., gate) to (..., window)."""
        return np.asarray(curves @ self.weights.T)

    def of_soundings(self, data: Floats) -> Floats:
        """(sounding, gate, pair) to (sounding, window, pair)."""
        return self.without_soil(self.weights @ data)

    def without_soil(self, data: Floats) -> Floats:
        return np.asarray(data - data @ self.soil.T @ self.soil)


def _rms(amplitudes: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(amplitudes**2, axis=(0, 2))))


def _soil_patterns(amplitudes: Floats) -> Floats:
    """White noise of variance v, in an r by c matrix, has no singular value much above
    sqrt(v) (sqrt(r) + sqrt(c)). The values after the leading ones give v.
    """
    n, windows, pairs = amplitudes.shape
    rows = (n - 1) * windows  # their mean has been taken off
    _, values, patterns = np.linalg.svd(amplitudes.reshape(-1, pairs), full_matrices=False)
    most = _MOST_SOIL_PATTERNS
    variance = np.sum(values[most:] ** 2) / ((rows - most) * (pairs - most))
    edge = np.sqrt(variance) * (np.sqrt(rows) + np.sqrt(pairs))
    return np.ascontiguousarray(patterns[:most][values[:most] > _SOIL_OVER_NOISE * edge])
