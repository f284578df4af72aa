"""Monte Carlo: simulate noisy soundings, really invert them, and compare with the forecast."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import numpy as np
from scipy.special import bdtrik, betaincinv

from dss_core.arrays import Floats
from dss_core.emi.inversion import chosen_polarizabilities, poor_fits
from dss_core.errors import check_range
from dss_core.forecast.forecasting import Forecast
from dss_core.forecast.performance import Curve, curve_of
from dss_core.forecast.scenario import Scenario
from dss_core.forecast.site_model import DIMENSIONS, SiteModel, site_model
from dss_core.forecast.statistic import features_of, simulate_and_invert, statistic

AREA_TOLERANCE, FALSE_ALARM_TOLERANCE, FOUND = 0.02, 0.05, 0.95
REPEATS = 200  # of the typical scene
_CHUNK = 200
_CHANCE = 0.01  # that sampling error alone passes any one limit
_EDGES = np.geomspace(1e-10, 1e3, 8192)  # statistics are binned, so memory does not grow


@dataclass(frozen=True)
class MonteCarlo:
    """A realisation is one anomaly: half are TOI and half clutter."""

    scenario: Scenario
    realisations: int = 4000
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("realisations", self.realisations, 20, 1_000_000)
        check_range("seed", self.seed, 0, 2**32)

    def chunks(self) -> list[tuple["MonteCarlo", int]]:
        """Chunk 0 repeats the typical scene; each of the others has its own random stream."""
        return [(self, index) for index in range(1 + -(-self.realisations // _CHUNK))]


@dataclass(frozen=True)
class Repeats:
    """Inversions of the typical scene, over (repeat, object, ...), in the scenario's units."""

    locations_m: Floats
    polarizabilities: Floats


@dataclass(frozen=True)
class Chunk:
    toi: Floats
    clutter: Floats
    failures: int = 0
    repeats: Repeats | None = None


def run_chunk(task: tuple[MonteCarlo, int]) -> Chunk:
    run, index = task
    model, rng = site_model(run.scenario), np.random.default_rng([run.seed, index])
    if index == 0:
        return Chunk(np.empty(0), np.empty(0), repeats=repeat_typical_scene(model, REPEATS, rng))
    size = min(_CHUNK, run.realisations - (index - 1) * _CHUNK)
    sides, failures = [], 0
    for targets, n in ((run.scenario.toi, size - size // 2), (run.scenario.clutter, size // 2)):
        fits = simulate_and_invert(model, model.scenes(targets, rng.random((n, DIMENSIONS))), rng)
        sides.append(
            statistic(model, chosen_polarizabilities(fits), [features_of(run.scenario)])[:, 0]
        )
        failures += int(poor_fits(fits, model.noise, model.sensor.n_pairs).sum())
    return Chunk(sides[0], sides[1], failures)


def repeat_typical_scene(model: SiteModel, n: int, rng: np.random.Generator) -> Repeats:
    """The truth is used only afterwards, to say which estimate belongs to which object."""
    scene = model.typical_scene()
    fits = simulate_and_invert(model, scene[np.zeros(n, np.int64)], rng, every_model=True)
    places, curves = fits.locations[:, -1], fits.polarizabilities[:, -1]
    orders = np.array([*permutations(range(model.max_objects))])
    order = orders[
        ((places[:, orders] - scene.locations_m[0]) ** 2).sum(axis=(2, 3)).argmin(axis=1)
    ]
    rows = np.arange(n)[:, None]
    return Repeats(places[rows, order], curves[rows, order] * model.noise.std)


@dataclass(frozen=True)
class Validation:
    forecast: Forecast
    realisations: int
    failures: int
    curve: Curve
    fpf_band: Floats  # 95% limits at each of the curve's true positive fractions
    area_error: float  # half the width of a 95% interval
    repeats: Repeats
    counts: Floats  # (TOI or clutter, bin), in the order of digging

    @property
    def area_gap(self) -> float:
        """Positive where the forecast is optimistic, as is `false_alarm_gap`."""
        return self.forecast.curve.area - self.curve.area

    @property
    def false_alarm_gap(self) -> float:
        return self.curve.false_alarm_rate(FOUND) - self.forecast.curve.false_alarm_rate(FOUND)

    @property
    def agreement(self) -> Literal["agree", "unsure", "optimistic", "pessimistic"]:
        """A forecast is called wrong only if sampling error cannot bring it within tolerance."""
        area, rate = self.forecast.curve.area, self.forecast.curve.false_alarm_rate(FOUND)
        n_toi = self.counts[0].sum()
        if (
            self.curve.area < _area_limits(area - AREA_TOLERANCE, n_toi)[0]
            or _found_by(self.counts, rate + FALSE_ALARM_TOLERANCE)[1] < FOUND
        ):
            return "optimistic"
        if (
            self.curve.area > _area_limits(area + AREA_TOLERANCE, n_toi)[1]
            or _found_by(self.counts, rate - FALSE_ALARM_TOLERANCE)[0] > FOUND
        ):
            return "pessimistic"

        # A resample of a few realisations can show no error, though 3 in n may have been missed.
        low, high = (np.interp(FOUND, self.curve.tpf, limit) for limit in self.fpf_band)
        errors = np.maximum([self.area_error, (high - low) / 2], 3 / n_toi)
        gaps = np.abs([self.area_gap, self.false_alarm_gap])
        allowed = np.array([AREA_TOLERANCE, FALSE_ALARM_TOLERANCE])
        return "agree" if np.all(gaps <= allowed) and np.all(errors <= 2 * allowed) else "unsure"


def _area_limits(area: float, n: float) -> tuple[float, float]:
    """Of its estimate from n of each class, whose variance is at most that of a binomial share."""
    low, high = bdtrik([_CHANCE, 1 - _CHANCE], int(n), np.clip(area, 1e-9, 1 - 1e-9))
    return (low - 1) / n, (high + 1) / n


def _found_by(counts: Floats, clutter_dug: float) -> tuple[float, float]:
    """Limits on the share of TOI found once this share of the clutter is dug.

    The clutter drawn before that point is binomial. So are the TOI drawn before any one clutter
    item, whose share has Clopper and Pearson's limits.
    """
    if not 0 < clutter_dug < 1:
        return (0.0, 0.0) if clutter_dug <= 0 else (1.0, 1.0)
    toi, clutter = np.cumsum(counts, axis=1)
    fewest, most = bdtrik([_CHANCE, 1 - _CHANCE], int(clutter[-1]), clutter_dug)
    surely = toi[clutter < np.floor(fewest)].max(initial=0)
    at_most = toi[clutter > np.ceil(most)].min(initial=toi[-1])
    return (
        betaincinv(surely, toi[-1] - surely + 1, _CHANCE) if surely else 0.0,
        betaincinv(at_most + 1, toi[-1] - at_most, 1 - _CHANCE) if at_most < toi[-1] else 1.0,
    )


def compare(predicted: Forecast, chunks: Iterable[Chunk]) -> Validation | None:
    """Summarise the chunks so far; None until both classes have a realisation."""
    counts, failures, repeats = np.zeros((2, len(_EDGES) + 1)), 0, None
    for chunk in chunks:
        for side, values in zip(counts, (chunk.toi, chunk.clutter), strict=True):
            np.add.at(side, np.searchsorted(_EDGES, values), 1)
        failures, repeats = failures + chunk.failures, repeats or chunk.repeats
    if repeats is None or not counts.any(axis=1).all():
        return None
    counts = counts[:, counts.any(axis=0)]

    def curve(toi: Floats, clutter: Floats) -> Curve:
        bins = np.arange(len(toi), dtype=float)
        return curve_of(bins[toi > 0], toi[toi > 0], bins, clutter)

    rng = np.random.default_rng(0)
    resampled = [
        curve(*(rng.multinomial(side.sum(), side / side.sum()).astype(float) for side in counts))
        for _ in range(200)
    ]
    band = np.quantile([each.fpf for each in resampled], [0.025, 0.975], axis=0)
    error = 1.96 * float(np.std([each.area for each in resampled]))
    return Validation(
        forecast=predicted,
        realisations=int(counts.sum()),
        failures=failures,
        curve=curve(*counts),
        fpf_band=band,
        area_error=error,
        repeats=repeats,
        counts=counts,
    )
