"""The distribution of the decision statistic, mixed over depth, offset, orientation and neighbours.

Each scene's estimates are drawn from the linearised inversion. Where the locations are too
uncertain for any linearisation, a sounding is simulated and really inverted instead.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.emi.forward import Scenes, soundings
from dss_core.emi.inversion import chosen_polarizabilities, invert_whitened
from dss_core.emi.kernels.invert import Fits
from dss_core.emi.matching import Features, misfits
from dss_core.emi.uncertainty import draw_estimates, noise_pool
from dss_core.forecast.scenario import Target
from dss_core.forecast.site_model import DIMENSIONS, SiteModel

# Linearisation is trusted while a location's error is under this share of its distance from the
# sensor and from the next object.
_LINEAR_LIMIT = 0.12
_BATCH = 256
_PRIMES = [n for n in range(2, 110) if all(n % d for d in range(2, n))]


@dataclass(frozen=True)
class Effort:
    scenes: int = 4096
    draws: int = 2
    inversions: int = 1024  # at most; they stand for all the scenes that need one


@dataclass(frozen=True)
class Sample:
    """Weighted draws of the statistic, with a column for each choice of features."""

    values: Floats
    weights: Floats
    inverted_share: float


def sample_statistic(
    model: SiteModel,
    targets: Sequence[Target],
    effort: Effort,
    features: Sequence[Features] = (),
    seed: int = 0,
) -> Sample:
    """The same seed gives each class the same places and noise, which steadies their comparison."""
    features = features or [model.features]
    rng = np.random.default_rng(seed)
    lattice = np.arange(effort.scenes)[:, None] * np.sqrt(_PRIMES[:DIMENSIONS]) + rng.random(
        DIMENSIONS
    )
    scenes = model.scenes(targets, lattice - np.floor(lattice))
    pool = noise_pool(model.sensor, model.noise, seed)
    picks = rng.permutation(effort.scenes * effort.draws).reshape(effort.scenes, -1)
    method = model.scenario.method

    def linearised(start: int) -> tuple[Floats, Bools]:
        at = slice(start, start + _BATCH)
        estimates, spread = draw_estimates(
            model.sensor, scenes[at], model.noise, method, pool, picks[at]
        )
        return statistic(model, estimates, features), _is_ill_posed(model, scenes[at], spread)

    def inverted(entries: Ints) -> Floats:
        fits = simulate_and_invert(
            model, scenes[entries], np.random.default_rng([seed, entries[0]])
        )
        return statistic(model, chosen_polarizabilities(fits), features)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        parts = zip(*threads.map(linearised, range(0, effort.scenes, _BATCH)), strict=True)
        drawn, ill_posed = map(np.concatenate, parts)
        ill_posed &= method == "joint"  # the report's two methods are shown as published
        hard = np.flatnonzero(ill_posed)[: effort.inversions]
        real = list(threads.map(inverted, (hard[i : i + 32] for i in range(0, len(hard), 32))))
    values = np.concatenate([drawn[~ill_posed].reshape(-1, len(features)), *real])
    weights = np.full(len(values), 1 / effort.draws)
    weights[len(values) - len(hard) :] = ill_posed.sum() / max(len(hard), 1)
    return Sample(values, weights / effort.scenes, float(ill_posed.mean()))


def simulate_and_invert(
    model: SiteModel, scenes: Scenes, rng: np.random.Generator, *, every_model: bool = False
) -> Fits:
    data = soundings(model.sensor, scenes, model.noise.draw(rng, len(scenes), model.sensor.n_pairs))
    return invert_whitened(model.sensor, data, model.max_objects, every_model=every_model)


def statistic(model: SiteModel, estimates: Floats, features: Sequence[Features]) -> Floats:
    """An anomaly ranks by the best match of any of its objects to any library item."""
    return np.stack(
        [misfits(estimates, model.library, each).min(axis=(-1, -2)) for each in features], -1
    )


def _is_ill_posed(model: SiteModel, scenes: Scenes, spread: Floats) -> Bools:
    places, n = scenes.locations_m, scenes.which.shape[1]
    apart = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1)
    apart[:, np.eye(n, dtype=bool)] = np.inf
    apart[scenes.counts == 1] = np.inf
    room = np.minimum(apart.min(axis=-1), model.sensor.height_m - places[..., 2])
    return ~np.all(np.linalg.norm(spread, axis=-1) < _LINEAR_LIMIT * room, axis=-1)
