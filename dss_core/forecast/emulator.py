"""Where the classifier would rank a munition, predicted from a site's outline.

The predictor is a small network. `benchmarks/fit_emulator.py` fits it to the synthetic seeds of
whole simulated surveys, and must be run again whenever the classifier changes.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, ndtri

from dss_core.arrays import Floats, Ints
from dss_core.forecast.outline import LATE, LATER, MIDDLE, Outline

WEIGHTS_FILE = "data/emulator.toml"
UNDER_CLUTTER = 0  # the place of that input
_SATURATION = 4  # a ratio's logarithm counts for no more than this, either way
_MOST_MISFIT = 7  # as ln(1 + chi-square); nothing so unlike is mistaken for a munition


@dataclass(frozen=True)
class Emulator:
    """P(late) = expit(tanh(x W + b) v + x u + c), for the inputs x."""

    hidden_weights: Floats  # W
    hidden_biases: Floats  # b
    output_weights: Floats  # v
    direct_weights: Floats  # u
    bias: float  # c
    seed_bias: float  # added to c for seeds, so that whole projects take their rehearsals' digs
    site_spread: float  # of the probit of the FPF, between surveys of one scenario
    empty_energy: float  # below which a sounding shows no signal, over the root of its pairs
    n_training: float  # training digs that lie past the stop point

    def share_late(self, inputs: Floats, bias: float) -> Floats:
        hidden = np.tanh(inputs @ self.hidden_weights + self.hidden_biases)
        log_odds = hidden @ self.output_weights + inputs @ self.direct_weights + self.bias
        return np.asarray(expit(log_odds + bias))


@cache
def fitted_emulator() -> Emulator:
    text = (files("dss_core.forecast") / WEIGHTS_FILE).read_text("utf-8")
    stored: dict[str, Any] = {
        name: np.array(value, "f4") if isinstance(value, list) else value
        for name, value in tomllib.loads(text).items()
    }
    return Emulator(**stored)


def inputs_for(
    site: Outline,
    *,
    item: Ints,
    depth_m: Floats,
    departure: Floats,
    is_under_clutter: ArrayLike,
    fpf: Floats,
) -> Floats:
    """(munition, FPF, input), from arrays over munitions. None depends on the data's units.

    `departure` is ln of a munition's late L1, less its library entry's. Most inputs set the
    munition against the clutter that would rank at that FPF by one measure alone.
    """
    clutter, items = site.clutter, site.items
    curves, (log_gain, log_error) = items.curves[item], site.seen_at(depth_m)
    late_size = departure + np.log(curves[:, 0, LATE].mean(axis=-1) + 1e-300)
    by_axis = curves[..., MIDDLE].mean(axis=-1) + 1e-300
    middle_size = departure + np.log(by_axis.sum(axis=1))
    signal = departure + np.log(np.linalg.norm(curves, axis=1)[:, LATER].mean(axis=-1)) + log_gain
    misfit = np.minimum(clutter.misfit, _MOST_MISFIT)
    least_misfit = misfit[:, : items.n_expected].min(axis=1)

    def against(own: Floats, of_clutter: Floats) -> Floats:
        return _saturated(own[:, None] - np.quantile(of_clutter, 1 - fpf))

    of_munitions = [
        np.broadcast_to(is_under_clutter, item.shape),
        _saturated(late_size - log_error - 2),
        _saturated(signal - 4),
        _saturated(signal - np.quantile(clutter.own_signal, 0.9)),
        *(_saturated(signal - level) for level in np.quantile(clutter.other_signal, [0.6, 0.9])),
        _saturated(2 * np.log(items.sizes[item] / items.sizes[: items.n_expected].min())),
        np.minimum(log_gain + log_error, 3),  # how much worse the least seen element is
        departure,
        np.abs(departure),
        item >= items.n_expected,
        np.minimum(depth_m, 1),
        np.minimum(np.log(by_axis[:, 0] / by_axis[:, 1]), 3),
        *(_saturated(late_size - level) for level in np.quantile(clutter.late_size, [0.5, 0.95])),
        *np.quantile(misfit, [0.02, 0.15], axis=0)[:, item],
    ]
    of_the_site = [
        np.log(site.model.sensor.n_pairs),
        clutter.crowded_share,
        min(np.quantile(clutter.offset_m, 0.95), 0.5),
        min(site.flaws.item_variation, 0.3),
        clutter.covered_share,
        np.quantile(least_misfit, 0.05),
        _saturated(np.median(clutter.own_signal) - 4),
    ]
    by_fpf = [
        ndtri(fpf),
        against(late_size, clutter.late_size),
        against(late_size, clutter.late_size_or_error),
        against(middle_size, clutter.middle_size),
        against(signal, clutter.late_signal),
        np.quantile(misfit, fpf, axis=0).T[item],
        np.quantile(least_misfit, fpf),
    ]
    columns = [*(each[:, None] for each in of_munitions), *of_the_site, *by_fpf]
    inputs = np.empty((len(columns), len(item), len(fpf)), "f4")
    for row, column in zip(inputs, columns, strict=True):
        row[...] = column
    return np.moveaxis(inputs, 0, -1)


def _saturated(log_ratio: Floats | np.floating) -> Floats:
    return np.asarray(_SATURATION * np.tanh(log_ratio / _SATURATION))
