"""Whether the data can bear the verdict: each quality objective against its limit."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.stopdig.checklist import Check, CheckName, Finding, undetected_seeds
from dss_core.stopdig.controls import KnownItem
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.settings import StopSettings

ObjectiveName = Literal[
    "offset", "coherence", "drift", "seeds_detected", "seed_position", "seed_depth", "seed_rank",
    "library",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """What a list says of its ranking and of each entry, with NaN or "" where it says nothing."""

    library: tuple[str, ...] = ()
    sensor: str = ""
    drift: float | None = None  # of the background, over its noise
    smallest: tuple[str, ...] = ()  # the types of the smallest size claimed
    known_items: tuple[KnownItem, ...] = ()
    self_checks: str = ""  # the faults that they found, and the analyst's repairs
    scale_doubt: str = ""
    best_match: list[str]
    is_plain: Bools  # that match is
    match_size: Floats  # of the source, over that of a plain match
    depth_m: Floats
    offset_m: Floats  # of the source from the sensor's centre
    coherence: Floats
    source_m: Floats  # (entry, easting and northing)
    overrides: dict[str, str] = field(default_factory=dict)  # by ID: what the analyst did, and why

    def in_order(self, rows: Ints) -> "Predictions":
        arrays = {name: each[rows] for name, each in vars(self).items() if type(each) is np.ndarray}
        best_match = [self.best_match[row] for row in rows.tolist()]
        return replace(self, best_match=best_match, **arrays)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Find:
    """A munition or a seed, as the field recorded it."""

    entry: int
    item: str  # as it was written; it may be empty
    depth_m: float  # NaN if it is not given
    kind: str  # the library's name for it, or a type that the library lacks, or empty
    is_foreign: bool


@dataclass(frozen=True)
class PlantedSeed:
    name: str
    kind: str
    owner: str
    place_m: tuple[float, float]  # easting and northing; NaN where not given, as is the depth
    depth_m: float
    entry: int | None = None  # its anomaly, if it has one

    def errors_m(self, predicted: Predictions | None) -> tuple[float, float]:
        """Of its fitted source: the distance across, and how much too deep."""
        if predicted is None or self.entry is None:
            return np.nan, np.nan
        across_m = np.hypot(*(predicted.source_m[self.entry] - self.place_m))
        return float(across_m), float(predicted.depth_m[self.entry] - self.depth_m)


@dataclass(frozen=True)
class Objective:
    """`limit` and `worst` are None for an objective that is met or not, with no measure."""

    name: ObjectiveName
    n_checked: int
    failures: list[str]  # anomalies, seeds or munition types
    limit: float | None = None
    worst: float | None = None


def to_measure_again(offset_m: Floats, coherence: Floats, settings: StopSettings) -> Bools:
    return (offset_m > settings.max_offset_m) | (coherence < settings.min_coherence)


def objectives(
    digs: DigList,
    settings: StopSettings,
    checks: dict[CheckName, Check],
    *,
    predicted: Predictions | None,
    seeds: list[PlantedSeed],
) -> list[Objective]:
    """Those that the list has the data for. An anomaly that is dug needs no better sounding."""
    found: list[Objective | None] = []
    if predicted:
        is_left = digs.ranked & ~digs.dug
        offset_m, coherence = (
            np.where(is_left, each, np.nan) for each in (predicted.offset_m, predicted.coherence)
        )
        found += [
            _within("offset", digs.ids, offset_m, at_most=settings.max_offset_m),
            _within("coherence", digs.ids, coherence, at_least=settings.min_coherence),
        ]
        if predicted.drift is not None:
            drift = np.array([predicted.drift])
            found.append(_within("drift", ["the background"], drift, at_most=settings.max_drift))
    if seeds:
        found += _of_seeds(digs, settings, predicted, seeds)
    if (predicted or seeds) and digs.seed.any():
        found.append(_seed_ranks(digs, settings, checks["seeds"]))
    if "library" in checks:
        n_munitions = int(np.sum(digs.toi & ~digs.seed))
        found.append(Objective("library", n_munitions, [*checks["library"].names]))
    return [each for each in found if each]


def _within(
    name: ObjectiveName,
    names: list[str],
    values: Floats,
    *,
    at_most: float = np.inf,
    at_least: float = -np.inf,
) -> Objective | None:
    """None if nothing was measured."""
    if np.isnan(values).all():
        return None
    is_a_floor = np.isfinite(at_least)
    return Objective(
        name=name,
        n_checked=int(np.sum(~np.isnan(values))),
        failures=[names[i] for i in np.flatnonzero((values > at_most) | (values < at_least))],
        limit=at_least if is_a_floor else at_most,
        worst=float(np.nanmin(values) if is_a_floor else np.nanmax(values)),
    )


def _of_seeds(
    digs: DigList, settings: StopSettings, predicted: Predictions | None, seeds: list[PlantedSeed]
) -> list[Objective | None]:
    names, undetected = [seed.name for seed in seeds], undetected_seeds(digs, settings)
    errors_m = np.abs([seed.errors_m(predicted) for seed in seeds])
    errors_m[np.isin(names, undetected)] = np.nan
    return [
        Objective("seeds_detected", len(seeds), [*undetected], limit=settings.seed_radius_m),
        _within("seed_position", names, errors_m[:, 0], at_most=settings.seed_position_m),
        _within("seed_depth", names, errors_m[:, 1], at_most=settings.seed_depth_m),
    ]


def _seed_ranks(digs: DigList, settings: StopSettings, check: Check) -> Objective | None:
    """None until the analyst has set a stop point to judge them by."""
    if (stop := digs.stop_rank_with(settings.analyst_stop_rank)) is None:
        return None
    late = np.flatnonzero(digs.seed & digs.ranked & (digs.rank > stop))
    if check.finding == Finding.SEEDS_LATE_BEFORE:
        late = check.entries
    failures = [digs.ids[entry] for entry in late]
    return Objective("seed_rank", int(digs.seed.sum()), failures, limit=stop)
