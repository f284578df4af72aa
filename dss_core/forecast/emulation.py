"""The classifier's forecast: where a site's munitions, and its synthetic seeds, would rank."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.special import ndtr

from dss_core.arrays import Floats
from dss_core.classify.plain_matches import CLEAR_SIGNAL
from dss_core.classify.seeds import KEEPS_ITS_OBJECT, UNEXPECTED_WIDER, departures
from dss_core.forecast.emulator import UNDER_CLUTTER, Emulator, fitted_emulator, inputs_for
from dss_core.forecast.outline import LATE, Outline, outline
from dss_core.forecast.performance import Curve, Prospect, counts
from dss_core.forecast.scenario import Scenario, Target, ends

Nodes = dict[str, np.ndarray]  # the arrays over munitions that `inputs_for` takes

FPF = ndtr(np.linspace(-3, 2.4, 19))
_DEPTHS, _DEPARTURES = 6, 7  # nodes to integrate over
_PLAIN_SHARE = 0.8  # of the munitions that are clear, which match plainly in the field
_MOST_MATCHES = 200  # of one item; more change nothing
_DEPTH_ERROR_M = 0.02  # by which the deepest match's fit lies deeper than it does


def classifier_prospect(scenario: Scenario, emulator: Emulator | None = None) -> Prospect:
    site, emulator = outline(scenario), emulator or fitted_emulator()
    n_toi, n_clutter = counts(scenario)
    real = sum(
        target.count / n_toi * _munitions_late(site, emulator, target, ends(target.depth_m), FPF)
        for target in scenario.toi
    )
    return Prospect(
        curve=Curve.through(FPF, np.minimum.accumulate(real)),
        seeds=Curve.through(FPF, np.minimum.accumulate(_seeds_late(site, emulator))),
        n_unranked=min(
            n_clutter * share_empty(site, emulator.empty_energy) + emulator.n_training, n_clutter
        ),
        spread=emulator.site_spread,
    )


def shares_late(scenario: Scenario, target: Target, edges_m: Floats, fpf: float) -> Iterator[float]:
    """Between each two depths in turn, the share of a munition that ranks after this FPF."""
    site, within = outline(scenario), np.clip([fpf], FPF[0], FPF[-1])
    beyond = min((1 - fpf) / (1 - FPF[-1]), 1)  # past the last, what is left lies anywhere
    for layer_m in pairwise(edges_m.tolist()):
        yield beyond * _munitions_late(site, fitted_emulator(), target, layer_m, within).item()


def share_empty(site: Outline, empty_energy: float) -> float:
    """Of the clutter, which cannot be analysed."""
    return float(_chance_empty(site, site.clutter.energy, empty_energy).mean())


def _chance_empty(site: Outline, energy: Floats, empty_energy: float) -> Floats:
    """That an energy E cannot be told from the noise of p pairs. Its variance is 2 p + 4 E."""
    pairs = site.model.sensor.n_pairs
    return np.asarray(
        ndtr((empty_energy * np.sqrt(pairs) - energy) / np.sqrt(2 * pairs + 4 * energy))
    )


def late_departure(departure: Floats, log_time: Floats) -> Floats:
    """From `Seeds.departure`: that of the late L1."""
    return np.asarray(departure[:, 0] @ [1, log_time[LATE].mean()])


def seeded_as(site: Outline) -> tuple[Floats, Floats]:
    """Each item's share of the seeds, and its clearance depth, by the matches to be expected."""
    items = site.items
    seen_m = [np.zeros(0) for _ in items.names]
    for target in site.model.scenario.toi:
        item, (top_m, bottom_m) = items.names.index(str(target)), ends(target.depth_m)
        n = min(round(_PLAIN_SHARE * target.count), _MOST_MATCHES)
        depths_m = top_m + (bottom_m - top_m) * np.arange(1, n + 1) / (n + 1)
        clearness = np.linalg.norm(items.curves[item]) / np.exp(site.seen_at(depths_m)[1])
        seen_m[item] = np.append(seen_m[item], depths_m[clearness > CLEAR_SIGNAL] + _DEPTH_ERROR_M)
    return items.shares(seen_m), items.depths_m(seen_m, set_m={})


def _munitions_late(
    site: Outline, emulator: Emulator, target: Target, layer_m: tuple[float, float], fpf: Floats
) -> Floats:
    """No seed is buried too deep to show, so the emulator knows nothing of such munitions.

    One that is lost in the noise ranks as whatever else is in view; alone, it must be dug.
    """
    item = site.items.names.index(str(target))
    nodes, weight = _nodes([item], [layer_m], [site.departures])
    late = _late(site, emulator, nodes, site.clutter.covered_share, bias=0, fpf=fpf)
    log_gain = site.seen_at(nodes["depth_m"])[0] + nodes["departure"]
    energy = np.sum(site.items.curves[item] ** 2) * np.exp(2 * log_gain)
    is_lost = _chance_empty(site, energy, emulator.empty_energy) * site.clutter.accompanied_share
    return np.asarray(weight @ np.maximum(late, np.outer(is_lost, 1 - fpf)))


def _seeds_late(site: Outline, emulator: Emulator) -> Floats:
    share, depth_m = seeded_as(site)
    seeded, n_expected = np.flatnonzero(share).tolist(), site.items.n_expected
    drawn = departures(np.ones(len(site.departures)), np.random.default_rng(0))
    usual = late_departure(drawn, site.windows.log_time)
    nodes, weight = _nodes(
        seeded,
        [(0, depth_m[item]) for item in seeded],
        [usual * (1 if item < n_expected else UNEXPECTED_WIDER) for item in seeded],
    )
    weight *= share[nodes["item"]]
    return np.asarray(
        weight @ _late(site, emulator, nodes, KEEPS_ITS_OBJECT, bias=emulator.seed_bias, fpf=FPF)
    )


def _late(
    site: Outline, emulator: Emulator, nodes: Nodes, under_clutter: float, bias: float, fpf: Floats
) -> Floats:
    """(node, FPF), where this share lie under clutter."""
    inputs = inputs_for(site, **nodes, is_under_clutter=False, fpf=fpf)
    in_the_open = emulator.share_late(inputs, bias)
    inputs[..., UNDER_CLUTTER] = 1
    return (1 - under_clutter) * in_the_open + under_clutter * emulator.share_late(inputs, bias)


def _nodes(
    items: list[int], layers_m: list[tuple[float, float]], samples: list[Floats]
) -> tuple[Nodes, Floats]:
    """Depths and departures to integrate each item over, with weights that sum to 1 for each.

    The depths are Gauss and Legendre's. The departures are the means of equally wide bins of a
    sample, so that its tail has a node of its own.
    """
    at, by_depth = np.polynomial.legendre.leggauss(_DEPTHS)
    columns = []
    for item, (top_m, bottom_m), sample in zip(items, layers_m, samples, strict=True):
        n, edges = np.histogram(sample, _DEPARTURES)
        means = np.histogram(sample, edges, weights=sample)[0][n > 0] / n[n > 0]
        depth_m, departure = np.meshgrid(top_m + (bottom_m - top_m) * (at + 1) / 2, means)
        weight = np.outer(n[n > 0] / len(sample), by_depth / 2)
        columns.append([np.full(weight.size, item), depth_m, departure, weight])
    item_of, depth_of, departure_of, weights = (
        np.concatenate([*map(np.ravel, parts)]) for parts in zip(*columns, strict=True)
    )
    return {"item": item_of, "depth_m": depth_of, "departure": departure_of}, weights
