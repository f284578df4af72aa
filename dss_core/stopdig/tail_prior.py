"""The family of ROC curves that the tail model averages over, and their prior weights.

A curve is (1 - e) Phi(a + b z) + e Phi(a2 + z), with z = Phi^-1(FPF): a main group of TOI and a
share e that is harder to rank. One further shape has Student-t(5) scores. The weights and the
margin come from `benchmarks/choose_prior.py`; see docs/methods-stop-dig.md.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtr

from dss_core.arrays import Floats

A = np.arange(0.05, 8, 0.1)
A_BAND = np.digitize(A, (1.5, 2.5, 4))
B = np.array([0.3, 0.4, 0.5, 0.62, 0.78, 1.0, 1.3, 1.7])
HARD_GROUPS = ((0, 0), (0.02, 0), (0.01, 1), (0.03, 1), (0.04, 2), (0.2, 2))  # (e, a2)
OUTLIER_SHAPES = np.array([0, 1, 1, 1, 0, 0, 0.0])  # those in which 1 to 3% of the TOI are outliers

# HARD_GROUPS, then Student-t
SHAPE_WEIGHTS = np.array([0.749, 0.003, 0.008, 0.017, 0.186, 0.021, 0.017])
B_WEIGHTS = np.array([0.01, 0.025, 0.053, 0.083, 0.094, 0.108, 0.212, 0.414])
A_BAND_WEIGHTS = np.array([0.644, 0.261, 0.082, 0.012])
# The posterior odds of more than m TOI being left are multiplied by MARGIN (1 + m)^MARGIN_GROWTH.
MARGIN, MARGIN_GROWTH = 1.84, 0.66

Z_STEP = 0.05
Z = np.arange(-110, 111) * Z_STEP


def log_prior(shape_weights: Floats = SHAPE_WEIGHTS) -> Floats:
    """One value a curve, in the order of `curve_tables`."""
    weights = shape_weights[:, None, None] * B_WEIGHTS[:, None] * A_BAND_WEIGHTS[A_BAND]
    return np.log(weights, out=np.full(weights.shape, -np.inf), where=weights > 0).ravel()


@cache
def curve_tables() -> tuple[Floats, Floats]:
    """log ROC and log dROC/dz, with a row for each value of Z and a column for each curve."""
    z, b = Z[:, None, None], B[:, None]
    x = A + b * z
    found, slope = ndtr(x), b * normal_density(x)
    shapes = [
        ((1 - e) * found + e * ndtr(a2 + z), (1 - e) * slope + e * normal_density(a2 + z))
        for e, a2 in HARD_GROUPS
    ]
    shapes.append((stdtr(5, x), b * 8 / (3 * np.pi * np.sqrt(5)) * (1 + x**2 / 5) ** -3))
    roc, density = (
        np.stack(part, axis=1).reshape(len(Z), -1) for part in zip(*shapes, strict=True)
    )
    return np.log(np.minimum(roc, 1)), np.log(density)


def normal_density(x: ArrayLike) -> Floats:
    return np.asarray(np.exp(-0.5 * np.square(x)) / np.sqrt(2 * np.pi))
