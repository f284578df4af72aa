"""How well fitted objects agree with a template, given their errors and how real items vary."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dss_core.arrays import Floats

_BLOCK = 200  # soundings at once, which keeps the arrays in the processor's cache
_FLOOR = 2  # a value within this many errors of zero is compared linearly, not by its logarithm


@dataclass(frozen=True)
class Spread:
    """Standard deviations of ln L about a template."""

    size: float  # common to every axis and window
    axis: float  # of each axis by itself
    decay: float  # of the slope against ln t
    rest: float  # of each value by itself


class Agreement(NamedTuple):
    """Arrays over (..., template)."""

    chi_square: Floats
    log_likelihood: Floats  # less a constant that is the same for every template and spread
    log_size: Floats  # of the object over the template


def soft_log(values: Floats, std: Floats) -> Floats:
    """ln L well above the noise, and linear within it: asinh(L / 2 std) + ln std."""
    return np.asarray(np.arcsinh(values / (_FLOOR * std)) + np.log(std))


def agreement(
    curves: Floats, std: Floats, templates: Floats, log_time: Floats, spread: Spread
) -> Agreement:
    """Compare (..., axis, window) curves with (template, axis, window) ones.

    The difference r of their soft logarithms is taken to be normal:

        r[axis, window] = size + axis offset + decay x ln t + noise

    The axis offsets are integrated out first, which leaves a two-by-two system in size and decay.
    """
    if len(curves) > _BLOCK:
        starts = range(0, len(curves), _BLOCK)
        parts = [
            agreement(curves[i : i + _BLOCK], std[i : i + _BLOCK], templates, log_time, spread)
            for i in starts
        ]
        return Agreement(*map(np.concatenate, zip(*parts, strict=True)))
    y, s = curves[..., None, :, :].astype("f4"), std[..., None, :, :].astype("f4")
    template, tau = templates.astype("f4"), log_time.astype("f4")
    r = np.arcsinh(y / (_FLOOR * s)) - np.arcsinh(template / (_FLOOR * s))
    noise_variance = s**2 / (np.abs(y) * template + (_FLOOR * s) ** 2)
    w = 1 / (noise_variance + spread.rest**2)

    # Sums over windows for each axis, and what an offset of that axis explains of them.
    wr, ones = w * r, np.ones_like(tau)
    w1, wt, wtt, r1, rt, rr = w @ ones, w @ tau, w @ tau**2, wr @ ones, wr @ tau, (wr * r) @ ones
    shrink = 1 / (w1 + spread.axis**-2)
    g11 = (w1 - shrink * w1 * w1).sum(axis=-1) + spread.size**-2
    g1t = (wt - shrink * w1 * wt).sum(axis=-1)
    gtt = (wtt - shrink * wt * wt).sum(axis=-1) + spread.decay**-2
    b1, bt = (r1 - shrink * w1 * r1).sum(axis=-1), (rt - shrink * wt * r1).sum(axis=-1)

    determinant = g11 * gtt - g1t**2
    size, decay = (gtt * b1 - g1t * bt) / determinant, (g11 * bt - g1t * b1) / determinant
    chi_square = (rr - shrink * r1 * r1).sum(axis=-1) - size * b1 - decay * bt
    log_volume = (
        np.log(determinant * (spread.size * spread.decay) ** 2)
        + np.log1p(w1 * spread.axis**2).sum(axis=-1)
        - np.log(w).sum(axis=(-1, -2))
    )
    return Agreement(np.maximum(chi_square, 0), -(chi_square + log_volume) / 2, size)
