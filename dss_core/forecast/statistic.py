"""The distribution of the decision statistic, mixed over depth, offset, orientation and neighbours.

Each scene's estimates are drawn from the linearised inversion. Where the locations are too
uncertain for any linearisation, a sounding is simulated and really inverted instead.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.emi.forward import Scenes, soundings
from dss_core.emi.inversion import chosen_polarizabilities, invert_whitened
from dss_core.emi.kernels.invert import Fits
from dss_core.emi.matching import Features, misfits
from dss_core.emi.uncertainty import draw_estimates, noise_pool
from dss_core.forecast.scenario import Scenario, Target
from dss_core.forecast.site_model import DIMENSIONS, SiteModel, site_model
from dss_core.runtime.executor import run_briefly
from dss_core.survey.anomalies import LEAST_RELIABLE_CHANNELS, automatic_channels, best_reliability

T = TypeVar("T")

# Linearisation is trusted while a location's error is under this share of its distance from the
# sensor and from the next object.
_LINEAR_LIMIT = 0.12
_LINEARISED_BATCH, _INVERTED_BATCH = 256, 32  # scenes in one task
_FULL_WORK, _BRIEF_WORK = 60_000_000, 1_000_000  # for each class, in `_work_of_a_scene`
_FOR_RELIABILITY = 192  # scenes
_PRIMES = [n for n in range(2, 110) if all(n % d for d in range(2, n))]


@dataclass(frozen=True)
class Effort:
    """For each class: scenes, draws of the error in each, and real inversions."""

    scenes: int = 4096
    draws: int = 2
    inversions: int = 1024  # at most; they stand for all the scenes that need one

    @classmethod
    def in_full(cls, model: SiteModel) -> "Effort":
        """No more than some seconds' work."""
        return cls(inversions=min(cls.inversions, _FULL_WORK // _work_of_a_scene(model)))

    @classmethod
    def at_once(cls, model: SiteModel, most_scenes: int = 1024) -> "Effort":
        """Quick enough to follow typing."""
        affordable = _BRIEF_WORK // _work_of_a_scene(model)
        return cls(
            scenes=min(16 * max(affordable, 8), most_scenes),
            inversions=int(np.clip(affordable, 4, 96)),
        )


def _work_of_a_scene(model: SiteModel) -> int:
    """An inversion's time goes as its data and the square of its objects."""
    return model.sensor.n_pairs * len(model.noise.std) * model.max_objects**2


@dataclass(frozen=True)
class Sample:
    """Weighted draws of the statistic, with a column for each choice of features."""

    values: Floats
    weights: Floats
    inverted_share: float


def sample_statistics(
    model: SiteModel,
    classes: Sequence[Sequence[Target]],
    effort: Effort,
    features: Sequence[Features] = (),
    seed: int = 0,
) -> list[Sample]:
    """A sample of the statistic for each class, such as the TOI and the clutter.

    Every class gets the same places and noise, which steadies their comparison.
    """
    features = features or [features_of(model.scenario)]
    method, rng = model.scenario.method, np.random.default_rng(seed)
    lattice = _lattice(effort.scenes, rng)
    pool = noise_pool(model.sensor, model.noise, seed)
    picks = rng.permutation(effort.scenes * effort.draws).reshape(effort.scenes, -1)
    scenes = run_briefly(lambda targets: model.scenes(targets, lattice), classes)

    def linearised(own: Scenes, at: Ints) -> tuple[Floats, Bools]:
        estimates, spread = draw_estimates(
            model.sensor, own[at], model.noise, method, pool, picks[at]
        )
        # The report's two methods are shown as published, with no real inversions.
        ill_posed = _is_ill_posed(model, own[at], spread) & (method == "joint")
        return statistic(model, estimates, features)[~ill_posed], ill_posed

    def inverted(own: Scenes, at: Ints) -> Floats:
        fits = simulate_and_invert(model, own[at], np.random.default_rng([seed, at[0]]))
        return statistic(model, chosen_polarizabilities(fits), features)

    every = [np.arange(effort.scenes)] * len(classes)
    batches = _in_batches(linearised, scenes, every, _LINEARISED_BATCH)
    drawn = [np.concatenate([values for values, _ in own]) for own in batches]
    ill_posed = [np.concatenate([flags for _, flags in own]) for own in batches]
    hard = [np.flatnonzero(flags)[: effort.inversions] for flags in ill_posed]
    real = _in_batches(inverted, scenes, hard, _INVERTED_BATCH)
    return [_mixed(*parts) for parts in zip(drawn, real, ill_posed, strict=True)]


@lru_cache(16)
def features_of(scenario: Scenario) -> Features:
    """The channels as given. By default, as for a survey, up to each axis's mean reliability."""
    n_axes = 1 if scenario.features == "L1" else 3
    if scenario.channels:
        return Features(scenario.channels[0], (scenario.channels[1],) * n_axes)
    model, rng = site_model(scenario), np.random.default_rng(0)
    scenes = model.scenes((*scenario.toi, *scenario.clutter), _lattice(_FOR_RELIABILITY, rng))
    pool, picks = noise_pool(model.sensor, model.noise), np.arange(len(scenes))[:, None]
    estimates, _ = draw_estimates(model.sensor, scenes, model.noise, "joint", pool, picks)
    by_axis = best_reliability(estimates[:, 0] * model.noise.std)
    is_usable = by_axis[:, 0] >= min(LEAST_RELIABLE_CHANNELS, by_axis[:, 0].max())
    return Features(1, automatic_channels(by_axis[is_usable]).last[:n_axes])


def _lattice(n: int, rng: np.random.Generator) -> Floats:
    """Richtmyer's quasi-random points, u[i, k] = frac(i sqrt(prime k) + a random shift)."""
    points = np.arange(n)[:, None] * np.sqrt(_PRIMES[:DIMENSIONS]) + rng.random(DIMENSIONS)
    return np.asarray(points - np.floor(points))


def _in_batches(
    step: Callable[[Scenes, Ints], T], scenes: Sequence[Scenes], entries: Sequence[Ints], size: int
) -> list[list[T]]:
    """For each class, the step's results on batches of its entries. All share the threads."""
    tasks = [
        (index, own[start : start + size])
        for index, own in enumerate(entries)
        for start in range(0, len(own), size)
    ]
    results = run_briefly(lambda task: step(scenes[task[0]], task[1]), tasks)
    by_class: list[list[T]] = [[] for _ in scenes]
    for (index, _), result in zip(tasks, results, strict=True):
        by_class[index].append(result)
    return by_class


def _mixed(drawn: Floats, real: Sequence[Floats], ill_posed: Bools) -> Sample:
    """A well-posed scene shares its weight among its draws, which are (scene, draw, features).

    The real inversions share the weight of all the ill-posed scenes.
    """
    well_posed, draws, columns = drawn.shape
    values = np.concatenate([drawn.reshape(-1, columns), *real])
    n_real = len(values) - well_posed * draws
    weights = np.full(len(values), 1 / draws)
    weights[well_posed * draws :] = ill_posed.sum() / max(n_real, 1)
    return Sample(values, weights / len(ill_posed), float(ill_posed.mean()))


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
