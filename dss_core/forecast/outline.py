"""A site in outline, as the classifier would meet it. Nothing is inverted, so this is quick.

Sizes and signals are in units of the noise, in the classifier's own time windows, and with the
soil's pattern taken out.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import map_coordinates

from dss_core.arrays import Floats
from dss_core.classify.likelihood import agreement
from dss_core.classify.munitions import Items, Library
from dss_core.classify.plain_matches import AS_FITTED
from dss_core.classify.windows import Windows
from dss_core.emi.forward import coils_of
from dss_core.emi.kernels.dipole import design_at
from dss_core.emi.sensors import Sensor
from dss_core.forecast.field_survey import FieldSurvey
from dss_core.forecast.scenario import Costs, Imperfections, Scenario
from dss_core.forecast.site_model import DIMENSIONS, SiteModel, site_model

MIDDLE, LATER, LATE = slice(2, 4), slice(3, None), slice(4, None)  # of the windows
_ANOMALIES, _BACKGROUNDS, _VARIED = 1024, 12, 2000  # that are drawn
_OFFSETS_M = np.array([0, 0.1, 0.2, 0.3, 0.45, 0.6, 1, 1.6])
_DEPTHS_M = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.3, 1.7, 2.2, 3.2])
_BEARING = np.radians(23)  # along no axis of any sensor
_NEAR_THE_FLAG_M = 0.1  # beyond where the flags' own objects lie
_FAINT = 3  # a signal below this hides nothing
_COVERING_M = 0.2
_MODEL_ERROR = 0.03
_CROWDING = 0.3  # of an object's signal, which others must reach to crowd it


@dataclass(frozen=True)
class Coupling:
    """How the sensor sees one object, tabulated over its offset and depth.

    With G its design matrix, gain = sqrt(tr(G G') / 6) and error = sqrt(tr((G G')^-1) / 6).
    """

    log_gain: Floats  # from a polarizability to its signal
    log_error: Floats  # of a polarizability

    @classmethod
    def of(cls, sensor: Sensor, windows: Windows) -> "Coupling":
        offset_m, depth_m = np.meshgrid(_OFFSETS_M, _DEPTHS_M, indexing="ij")
        places_m = np.stack(
            [offset_m * np.cos(_BEARING), offset_m * np.sin(_BEARING), -depth_m], -1
        )
        coils = coils_of(sensor)._replace(ignored=windows.soil)
        design = design_at(coils, places_m.reshape(-1, 3)).reshape(*offset_m.shape, 6, -1)
        squares = np.maximum(np.linalg.eigvalsh(design @ design.mT), 1e-300)
        return cls(np.log(squares.mean(axis=-1)) / 2, np.log(np.mean(1 / squares, axis=-1)) / 2)

    def at(self, offset_m: Floats, depth_m: Floats) -> tuple[Floats, Floats]:
        """ln gain and ln error."""
        cells = np.broadcast_arrays(
            *(
                np.interp(m, grid, range(len(grid)))
                for m, grid in ((offset_m, _OFFSETS_M), (depth_m, _DEPTHS_M))
            )
        )
        gain, error = (
            map_coordinates(each, cells, order=1) for each in (self.log_gain, self.log_error)
        )
        return gain, error


@dataclass(frozen=True, kw_only=True)
class Clutter:
    """Arrays over sample anomalies. Sizes and signals are logarithms."""

    offset_m: Floats  # of the flag's own object
    late_size: Floats  # the greatest of any object near the flag
    late_size_or_error: Floats  # which is what a faint object could be
    middle_size: Floats
    late_signal: Floats  # of everything in view
    own_signal: Floats  # of the flag's own object, in the later windows
    other_signal: Floats  # and of the rest
    energy: Floats  # of the whole sounding; not a logarithm
    misfit: Floats  # (anomaly, item): ln(1 + chi-square)
    accompanied_share: float  # of the anomalies, with any other object in view
    crowded_share: float
    covered_share: float  # of the anomalies, with a neighbour so close that it could hide them


@dataclass(frozen=True)
class Outline:
    model: SiteModel
    flaws: Imperfections
    windows: Windows
    coupling: Coupling
    items: Items
    clutter: Clutter
    departures: Floats  # of real munitions: ln of their late L1, less the library's

    def seen_at(self, depth_m: Floats) -> tuple[Floats, Floats]:
        """ln gain and ln error at these depths, over the offsets that the site's objects have."""
        offsets_m = np.quantile(self.clutter.offset_m, (np.arange(4) + 0.5) / 4)
        gain, error = self.coupling.at(offsets_m, depth_m[..., None])
        return gain.mean(axis=-1), error.mean(axis=-1)


def outline(scenario: Scenario) -> Outline:
    return _outline(replace(scenario, costs=Costs(), channels=None, method="joint"))


@lru_cache(16)
def _outline(scenario: Scenario) -> Outline:
    model, rng, flaws = site_model(scenario), np.random.default_rng(0), scenario.imperfections
    if not isinstance(flaws, Imperfections):
        flaws = Imperfections(**dict.fromkeys(Imperfections.__struct_fields__, 0))
    field, time_ms = FieldSurvey(model, flaws, seed=0), model.sensor.time_ms
    windows = Windows.of(time_ms, field.empty_ground(rng, _BACKGROUNDS) * model.noise.std[:, None])
    to_built_in = 1 if scenario.has_built_in_units else None
    items = Items.of(Library.around(model.munitions, time_ms, to_built_in), windows)
    coupling = Coupling.of(model.sensor, windows)
    varied = windows.of_curves(field.varied(rng, np.ones((_VARIED, 3, len(time_ms))))[:, 0])
    return Outline(
        model=model,
        flaws=flaws,
        windows=windows,
        coupling=coupling,
        items=items,
        clutter=_clutter(field, windows, coupling, items, rng),
        departures=np.log(varied / windows.weights.sum(axis=1))[:, LATE].mean(axis=1),
    )


def _in_view(
    field: FieldSurvey, windows: Windows, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Curves and places over (anomaly, object), with the flag's own first, and 0 for none."""
    targets, curves, places_m = field.model.scenario.clutter, [], []
    n_clutter = sum(target.count for target in targets)
    for target in targets:
        n = max(1, round(_ANOMALIES * target.count / n_clutter))
        scenes = field.in_view(rng, target, n, is_toi=False)
        # The flag's own object is three equal dipoles, so its middle one stands for the whole.
        dipoles = np.r_[1, 3 : scenes.which.shape[1]]
        strength = np.where(dipoles == 1, 3, dipoles < scenes.counts[:, None])
        by_window = scenes.curves @ (windows.weights * field.model.noise.std).T
        curves.append(by_window[scenes.which[:, dipoles]] * strength[..., None, None])
        places_m.append(scenes.locations_m[:, dipoles])
    return np.concatenate(curves), np.concatenate(places_m)


def _clutter(
    field: FieldSurvey, windows: Windows, coupling: Coupling, items: Items, rng: np.random.Generator
) -> Clutter:
    curves, places_m = _in_view(field, windows, rng)
    offset_m = np.hypot(places_m[..., 0], places_m[..., 1])
    gain, error = map(np.exp, coupling.at(offset_m, -places_m[..., 2]))
    signal = np.linalg.norm(curves, axis=2) * gain[..., None]  # (anomaly, object, window)
    whole, own = np.linalg.norm(signal, axis=1), signal[:, 0, LATER].mean(axis=1)
    others = np.linalg.norm(signal[:, 1:], axis=1)[:, LATER].mean(axis=1)
    is_near = offset_m < np.quantile(offset_m[:, 0], 0.95) + _NEAR_THE_FLAG_M
    is_near[:, 0] = True
    late = np.max(is_near * curves[..., LATE].max(axis=2).mean(axis=-1), axis=1)
    middle = np.max(is_near * curves[..., MIDDLE].sum(axis=2).mean(axis=-1), axis=1)

    in_order = -np.sort(-curves[:, 0], axis=1)
    std = np.hypot(error[:, :1, None], _MODEL_ERROR * in_order[:, :1]) * np.ones_like(in_order)
    misfit = agreement(in_order, std, items.curves, windows.log_time, AS_FITTED).chi_square
    return Clutter(
        offset_m=offset_m[:, 0],
        late_size=np.log(late + 1e-300),
        late_size_or_error=np.log(np.hypot(late, 2 * error[:, 0])),
        middle_size=np.log(middle + 1e-300),
        late_signal=np.log(np.hypot(whole[:, LATE].mean(axis=1), _FAINT)),
        own_signal=np.log(np.hypot(own, _FAINT)),
        other_signal=np.log(np.hypot(others, _FAINT)),
        energy=np.sum(whole**2, axis=1),
        misfit=np.log1p(misfit.astype(float)),
        accompanied_share=float(np.mean(others > 0)),
        crowded_share=float(np.mean(others > _CROWDING * own)),
        covered_share=_covered_share(field.model, rng),
    )


def _covered_share(model: SiteModel, rng: np.random.Generator) -> float:
    """A neighbour at a distance d across the ground covers by exp(-(d / 0.2 m)^2)."""
    scenes = model.scenes(model.scenario.toi, rng.random((_ANOMALIES, DIMENSIONS)))
    across_m = np.linalg.norm(
        scenes.locations_m[:, 1:, :2] - scenes.locations_m[:, :1, :2], axis=-1
    )
    cover = np.exp(-((across_m / _COVERING_M) ** 2)).sum(axis=1) * (scenes.counts > 1)
    return float(np.minimum(cover, 1).mean())
