"""How a neighbour blurs polarizabilities, as it comes closer (MR-2226, Figures 6 and 7)."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.emi.uncertainty import polarizability_std
from dss_core.forecast.scenario import Neighbours, Scenario
from dss_core.forecast.site_model import site_model
from dss_core.runtime.executor import run_briefly

Placement = Literal["same depth", "above"]
_SEPARATIONS_M: dict[Placement, tuple[float, ...]] = {
    "same depth": (0.3, 0.2, 0.1),
    "above": (0.2, 0.15, 0.1),
}
_LYING_OR_STANDING = ("horizontal", "vertical")


@dataclass(frozen=True)
class Pair:
    """A TOI and its neighbour. Arrays are (object, axis, channel), in the scenario's units."""

    names: tuple[str, str]
    apart_m: Floats  # xyz, from the TOI to the neighbour
    depth_m: float  # of the TOI
    time_ms: Floats
    curves: Floats
    std: Floats


def pairs(scenario: Scenario) -> list[Pair]:
    """The first munition at its middle depth, and the first clutter class at six places."""
    places = [(side, gap) for side, gaps in _SEPARATIONS_M.items() for gap in gaps]
    return run_briefly(lambda place: _pair(scenario, *place), places)


def _pair(scenario: Scenario, placement: Placement, separation_m: float) -> Pair:
    """The variance is the mean over each object lying and standing."""
    toi, clutter, variances = scenario.toi[0], scenario.clutter[0], []
    for of_toi, of_clutter in product(_LYING_OR_STANDING, repeat=2):
        model = site_model(
            replace(
                scenario,
                toi=(replace(toi, orientation=of_toi),),
                clutter=(replace(clutter, orientation=of_clutter),),
                neighbours=Neighbours(1, separation_m, placement=placement),
            )
        )
        scene = model.typical_scene()
        variances.append(polarizability_std(model.sensor, scene, model.noise, scenario.method) ** 2)
    own_m, other_m = scene.locations_m[0]
    return Pair(
        names=(str(toi), str(clutter)),
        apart_m=other_m - own_m,
        depth_m=-float(own_m[2]),
        time_ms=model.sensor.time_ms,
        curves=model.noise.std * model.curves[scene.which[0]],
        std=model.noise.std * np.sqrt(np.mean(variances, axis=0)),
    )
