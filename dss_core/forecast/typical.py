"""One typical scene in detail: its polarizabilities' uncertainty, and the ideal observer's d'."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.forward import Scenes, soundings
from dss_core.emi.uncertainty import METHODS, polarizability_std
from dss_core.forecast.scenario import Scenario, Target
from dss_core.forecast.site_model import SiteModel, site_model


@dataclass(frozen=True)
class Typical:
    """Arrays run over (object, axis, channel), in the scenario's units."""

    time_ms: Floats
    locations_m: Floats
    names: list[str]
    curves: Floats
    std: dict[str, Floats]  # by method


def typical(scenario: Scenario) -> Typical:
    model = site_model(scenario)
    scene, unit = model.typical_scene(), model.noise.std
    names = [str(scenario.toi[0]), *[str(scenario.clutter[0])] * (model.max_objects - 1)]
    std = {
        method: unit * polarizability_std(model.sensor, scene, model.noise, method)
        for method in METHODS
    }
    return Typical(
        model.sensor.time_ms, scene.locations_m[0], names, unit * model.curves[scene.which[0]], std
    )


@dataclass(frozen=True)
class Ceiling:
    """The best that any method could do if it knew the place and orientation exactly."""

    toi: Target
    clutter: Target
    depth_m: float
    d_prime: float


def ceilings(scenario: Scenario) -> list[Ceiling]:
    """d'^2 is the energy of the difference of two noise-whitened soundings."""
    model, found = site_model(scenario), []
    for toi in scenario.toi:
        scene = model.typical_scene(toi)
        gram = _gram_of_axes(model, scene)
        d_primes = []
        for clutter in scenario.clutter:
            first, size = model.entries[clutter.item, clutter.scale]
            gap = model.curves[first : first + size] - model.curves[scene.which[0, 0]]
            if model.noise.gate_factor is not None:
                gap = gap @ np.linalg.pinv(model.noise.gate_factor).T
            d_primes.append(
                float(np.sqrt(np.einsum("nit,ij,njt->n", gap, gram, gap, optimize=True).min()))
            )
        nearest = int(np.argmin(d_primes))
        found.append(
            Ceiling(
                toi,
                scenario.clutter[nearest],
                -float(scene.locations_m[0, 0, 2]),
                d_primes[nearest],
            )
        )
    return found


def _gram_of_axes(model: SiteModel, scene: Scenes) -> Floats:
    unit_axes = Scenes.single(scene.locations_m[0, :1], scene.axes[0, :1], np.eye(3)[None])
    patterns = soundings(model.sensor, unit_axes)[0]
    if model.noise.pair_factor is not None:
        patterns = patterns @ np.linalg.pinv(model.noise.pair_factor).T
    return np.asarray(patterns @ patterns.T)
