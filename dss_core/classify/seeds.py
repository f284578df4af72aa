"""Synthetic seeds: munitions buried, in software, in the site's own soundings."""

from dataclasses import dataclass, fields, replace

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.munitions import Munitions
from dss_core.classify.sources import MODEL, OBJECT, Sources, fit_sources, response
from dss_core.classify.windows import Windows
from dss_core.emi.forward import coils_of, orientation
from dss_core.emi.kernels.dipole import design_at
from dss_core.emi.sensors import Sensor
from dss_core.runtime.executor import run_briefly

# Standard deviations of ln L about the library entry. One seed in seven has twice these.
_SIZE, _AXIS, _DECAY, _WIDE_SHARE, _BOUND = 0.15, 0.075, 0.04, 0.15, 2.5
UNEXPECTED_WIDER = 1.5  # an item that nobody named is known less well
_GAIN_ERROR = 0.01
KEEPS_ITS_OBJECT = 0.05  # of hosts: a munition straight under clutter
# An item with no share is only watched for, and need be recognised only where it is plain.
_WATCHED_SHARE, _WATCHED_DEPTH_M = 0.01, 0.15
_OFFSET_JITTER_M = 0.02
_MOST_HOSTS, _BLOCK = 4000, 2000
_FAINT_ENERGY = 10  # over the noise: a seed this faint is hard in any host
_CANDIDATES, _LEAST_CHANCE = 8, 0.03  # for each seed; and the chance of the easiest being kept


@dataclass(frozen=True)
class Seeds:
    """Arrays over seeds. Hard ones are drawn more often than they occur, and weigh less."""

    item: Ints
    host: Ints  # the anomaly whose sounding it is buried in
    keeps_object: Bools  # the host's main object stays, so the seed lies under clutter
    depth_m: Floats
    weight: Floats  # its share of the site's munitions; these sum to 1
    places_m: Floats  # (seed, dipole, xyz): a long item is two dipoles
    axes: Floats
    departure: (
        Floats  # (seed, axis, 2): ln L less the library's is a line in ln t, by its two terms
    )
    currents: Floats  # (seed, transmitter)
    gains: Floats  # (seed, receiver)

    def __len__(self) -> int:
        return len(self.item)

    def __getitem__(self, at: slice | np.ndarray) -> "Seeds":
        return Seeds(*(getattr(self, each.name)[at] for each in fields(self)))

    def __add__(self, more: "Seeds") -> "Seeds":
        return Seeds(
            *map(np.concatenate, zip(vars(self).values(), vars(more).values(), strict=True))
        )

    def response(self, sensor: Sensor, library: Floats, log_time: Floats) -> Floats:
        """(seed, time, pair), from (item, axis, time) curves. `log_time` is as in `Windows`."""
        halves = _departing(library[self.item], self.departure, log_time) / 2
        axes, curves = (np.repeat(each[:, None], 2, axis=1) for each in (self.axes, halves))
        gain = self.currents[:, :, None] * self.gains[:, None]
        return np.asarray(
            response(sensor, self.places_m, axes, curves) * gain.reshape(len(self), 1, -1)
        )


@dataclass(frozen=True)
class Site:
    """What seeds are buried in. Arrays are over the anomalies that can be analysed."""

    sensor: Sensor
    windows: Windows
    data: Floats  # (anomaly, window, pair)
    sources: Sources
    over_known_items: Floats  # (sounding, window, pair): ranked as seeds are, and never learnt from

    def hosts(self, anomalies: Ints, keeps_object: Bools) -> Floats:
        """Soundings less their main object: the site's own noise, soil and neighbours."""
        fitted = self.sources[anomalies]
        parts = (fitted.places_m, fitted.axes, fitted.curves)
        main = response(self.sensor, *(fitted.of_main(each)[:, None] for each in parts))
        removed = self.windows.without_soil(main) * ~keeps_object[:, None, None]
        return np.asarray(self.data[anomalies] - removed)


@dataclass(frozen=True)
class SeedBatch:
    sensor: Sensor
    windows: Windows
    data: Floats  # (seed, window, pair)


def buried(site: Site, munitions: Munitions, seeds: Seeds) -> Floats:
    """(seed, window, pair)."""
    windows = site.windows
    signal = windows.without_soil(seeds.response(site.sensor, munitions.curves, windows.log_time))
    return np.asarray(site.hosts(seeds.host, seeds.keeps_object) + signal)


def buried_at_every_gate(
    site: Site, munitions: Munitions, seeds: Seeds, of_hosts: Floats
) -> Floats:
    """The same seeds as (seed, gate, pair) soundings, given their hosts' less the background.

    At each gate, the main object's tensor is solved for beside the other objects and the soil.
    """
    windows, coils = site.windows, coils_of(site.sensor)
    log_time = np.log(site.sensor.time_ms) - np.log(windows.time_ms).mean()
    data = of_hosts + seeds.response(site.sensor, munitions.by_gate, log_time)
    for seed in np.flatnonzero(~seeds.keeps_object):
        host = seeds.host[seed]
        main, in_model = site.sources.main[host], MODEL[site.sources.main[host]] == MODEL
        design = design_at(coils, np.ascontiguousarray(site.sources.places_m[host, in_model]))
        solved = np.linalg.lstsq(np.vstack([design, windows.soil]).T, of_hosts[seed].T)[0]
        own_rows = slice(6 * OBJECT[main], 6 * OBJECT[main] + 6)
        data[seed] -= solved[own_rows].T @ design[own_rows]
    return np.asarray(data)


def fit_batch(batch: SeedBatch) -> Sources:
    return fit_sources(batch.sensor, batch.windows, batch.data)


def draw_seeds(site: Site, munitions: Munitions, n: int, rng: np.random.Generator) -> Seeds:
    """Importance sampling: of many candidates, those that should be hardest are kept.

    A candidate at quantile q of `_ease` is kept with a chance that falls as q^-2/3, and its
    weight is divided by that chance. Each item that is claimed has at least one seed.
    """
    candidates = _posed(site, munitions, *_items(munitions, _CANDIDATES * n, rng), rng)
    ranks = np.argsort(np.argsort(_ease(site, munitions, candidates)))
    chance = ((ranks + 0.5) / len(candidates)) ** (-2 / 3)
    for _ in range(20):  # until they sum to n, within their limits
        chance = np.clip(chance * n / chance.sum(), _LEAST_CHANCE, 1)
    kept = np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + rng.random()), prepend=0) > 0)
    weight = candidates.weight[kept] / chance[kept]
    seeds = replace(candidates[kept], weight=weight / weight.sum())
    if len(unseeded := np.setdiff1d(np.flatnonzero(munitions.share), seeds.item)):
        least = np.minimum(munitions.share[unseeded], seeds.weight.mean())
        seeds += _posed(site, munitions, unseeded, least, rng)
    return replace(seeds, weight=seeds.weight / seeds.weight.sum())


def faintest_munitions(site: Site, munitions: Munitions, n: int, rng: np.random.Generator) -> Seeds:
    """Of the smallest that is expected, the deeper half of random poses."""
    poses = _posed(site, munitions, np.full(2 * n, munitions.smallest), np.ones(2 * n), rng)
    return poses[np.argsort(-poses.depth_m, kind="stable")[:n]]


def _items(munitions: Munitions, n: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """And their weights."""
    drawn_share = np.maximum(munitions.share, _WATCHED_SHARE)
    item = rng.choice(len(drawn_share), n, p=drawn_share / drawn_share.sum())
    return item, (munitions.share / drawn_share)[item]


def possible_hosts(munitions: Munitions, rng: np.random.Generator) -> Ints:
    is_possible = ~munitions.may_be_munition
    hosts = np.flatnonzero(is_possible | (is_possible.mean() < 0.25))
    return rng.permutation(hosts)[:_MOST_HOSTS]


def random_axes(n: int, rng: np.random.Generator) -> Floats:
    return orientation(
        dip=np.arcsin(rng.random(n)),
        azimuth=rng.uniform(0, 2 * np.pi, n),
        roll=rng.uniform(0, np.pi, n),
    )


def _posed(
    site: Site, munitions: Munitions, item: Ints, weight: Floats, rng: np.random.Generator
) -> Seeds:
    n, hosts = len(item), possible_hosts(munitions, rng)

    # The sensor stands as far from a munition as it does from the site's other objects.
    offsets_m = site.sources.of_main(site.sources.places_m)[hosts, :2]
    farthest_m = np.quantile(np.hypot(*offsets_m.T), 0.98) + _OFFSET_JITTER_M
    offset_m = rng.choice(offsets_m, n) + rng.normal(0, _OFFSET_JITTER_M, (n, 2))
    offset_m *= np.minimum(1, farthest_m / np.hypot(*offset_m.T))[:, None]

    axes = random_axes(n, rng)
    to_a_dipole_m = (munitions.length_m[item] * rng.uniform(0.15, 0.4, n))[:, None] * axes[:, 0]
    deepest_m = np.where(munitions.share > 0, munitions.depth_m, _WATCHED_DEPTH_M)
    depth_m = np.maximum(rng.random(n) * deepest_m[item], np.abs(to_a_dipole_m[:, 2]))
    centre_m = np.column_stack([offset_m, -depth_m])
    return Seeds(
        item=item,
        host=rng.choice(hosts, n),
        keeps_object=rng.random(n) < KEEPS_ITS_OBJECT,
        depth_m=depth_m,
        weight=weight,
        places_m=np.stack([centre_m - to_a_dipole_m, centre_m + to_a_dipole_m], axis=1),
        axes=axes,
        departure=departures(_widths(munitions, item), rng),
        currents=rng.normal(1, _GAIN_ERROR, (n, site.sensor.n_transmitters)),
        gains=rng.normal(1, _GAIN_ERROR, (n, len(site.sensor.receiver_axes))),
    )


def _widths(munitions: Munitions, item: Ints) -> Floats:
    """A factor on how far each item's seeds stray from its library entry."""
    return munitions.variation * np.where(item < munitions.n_expected, 1, UNEXPECTED_WIDER)


def departures(width: Floats, rng: np.random.Generator) -> Floats:
    """As `Seeds.departure`."""
    n = len(width)

    def bounded_normal(size: int) -> Floats:
        return rng.standard_normal((n, size)).clip(-_BOUND, _BOUND)

    width = width * np.where(rng.random(n) < _WIDE_SHARE, 2, 1)
    offset = _SIZE * bounded_normal(1) + _AXIS * bounded_normal(3)
    slope = _DECAY * np.repeat(bounded_normal(1), 3, axis=1)
    return np.asarray(width[:, None, None] * np.stack([offset, slope], axis=-1))


def _departing(curves: Floats, departure: Floats, log_time: Floats) -> Floats:
    return np.asarray(curves * np.exp(departure[..., :1] + departure[..., 1:] * log_time))


def _ease(site: Site, munitions: Munitions, candidates: Seeds) -> Floats:
    """A seed ranks late if it is faint, of a small item, or undersized along its axis:

        ease = ln(its energy / its host's) + 8 ln(the item's L1) + 20 ln(its L1 / the item's)

    The energies are those of the later windows, where a munition stands out. The factors bear
    only on how precisely the tail is measured, since the weights undo them.
    """
    windows, later = site.windows, slice(2, None)
    hosts, which = np.unique(candidates.host, return_inverse=True)
    bare, whole = (
        np.mean(site.hosts(hosts, np.full(len(hosts), keeps))[:, later] ** 2, axis=(1, 2))[which]
        for keeps in (False, True)
    )
    library = munitions.curves[..., later].mean(axis=-1, keepdims=True)
    log_time = windows.log_time[later].mean(keepdims=True)

    def energy(start: int) -> Floats:
        signal = candidates[start : start + _BLOCK].response(site.sensor, library, log_time)
        return np.asarray(np.mean(windows.without_soil(signal) ** 2, axis=(1, 2)))

    of_seed = np.concatenate(run_briefly(energy, range(0, len(candidates), _BLOCK)))
    of_host = np.where(candidates.keeps_object, whole, bare) + _FAINT_ENERGY
    item_size, along_its_axis = munitions.sizes[candidates.item], candidates.departure[:, 0, 0]
    return np.asarray(np.log(of_seed / of_host) + 8 * np.log(item_size) + 20 * along_its_axis)
