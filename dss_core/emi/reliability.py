"""How many channels of a decay can be trusted (MR-2226, Table 1)."""

import numpy as np

from dss_core.arrays import Floats, Ints

POLARIZABILITY_TOLERANCE, DATA_TOLERANCE = 0.1, 0.2


def log_size(values: Floats) -> Floats:
    """log10 of the magnitude. Noise makes late estimates negative, and zero stays finite."""
    return np.asarray(np.log10(np.abs(values) + 1e-37))


def deviation(logs: Floats) -> Floats:
    """Of each channel but the first and the last, from its neighbours' mean."""
    return np.asarray(np.abs((logs[..., :-2] + logs[..., 2:]) / 2 - logs[..., 1:-1]))


def reliability(logs: Floats, tolerance: float) -> Ints:
    """The first channel, counted from 1, at which two in a row stray from their neighbours' mean.

    Channels run along the last axis. The result lies from 2 to the number of channels less 2.
    """
    strays = deviation(logs) > tolerance
    twice = strays[..., :-1] & strays[..., 1:]
    twice[..., -1] = True
    return np.asarray(twice.argmax(axis=-1) + 2)
