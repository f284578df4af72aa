"""Ranking a site's anomalies together with synthetic seeds, which measure that ranking's tail."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.classify.features import Description, Yardstick, describe, log_odds_of_a_munition
from dss_core.classify.learning import cross_fitted_scores
from dss_core.classify.matched_filter import MatchedFilter
from dss_core.classify.munitions import Library, Munitions, munitions_at
from dss_core.classify.seeds import SeedBatch, Seeds, Site, buried, draw_seeds
from dss_core.classify.sources import Sources
from dss_core.classify.windows import Windows
from dss_core.runtime.executor import run_briefly

_SEEDS_FOR_EACH_MATCH, _MOST_SEEDS = 50, 16_000
_SEEDS_FOR_EACH_ANOMALY, _FEWEST_SEEDS = 3, (200, 2000)  # a floor, for sites with few matches
_LEAST_CLUTTER = 40  # anomalies, to learn from; with fewer, the match alone ranks them
_COHERENT = 2.5  # an error shared by six windows counts about this many times one that is not
_USUAL_ODDS = 0.05  # of a munition, before its sounding is seen
_BATCH_VALUES, _BLOCK = 50_000, 100
_WORST_SEEDS = 100  # whose weight stands for that of one more seed, not drawn


class Seeding(Sequence[SeedBatch]):
    """A site's seeds, as batches to be fitted. The same `random_seed` buries the same ones."""

    def __init__(self, site: Site, library: Library, random_seed: int) -> None:
        self.site, self.random_seed = site, random_seed
        self.munitions = munitions_at(site.sources, site.windows, library)
        fewest = np.clip(_SEEDS_FOR_EACH_ANOMALY * len(site.data), *_FEWEST_SEEDS)
        n = np.clip(_SEEDS_FOR_EACH_MATCH * self.munitions.n_matches.sum(), fewest, _MOST_SEEDS)
        self.seeds = draw_seeds(site, self.munitions, int(n), np.random.default_rng(random_seed))
        self._size = max(1, _BATCH_VALUES // site.data[0].size)

    def __len__(self) -> int:
        return ceil(len(self.seeds) / self._size)

    def __getitem__(self, index: Any) -> Any:
        if not 0 <= index < len(self):
            raise IndexError(index)
        return buried(self.site, self.munitions, self.seeds_of(index))

    @property
    def mark(self) -> str:
        """Differs between two draws."""
        drawn = np.array([self.seeds.item, self.seeds.host, np.rint(1000 * self.seeds.depth_m)])
        return hashlib.sha256(drawn.astype("<i8").tobytes()).hexdigest()[:4]

    def seeds_of(self, index: int) -> Seeds:
        return self.seeds[index * self._size : (index + 1) * self._size]


@dataclass(frozen=True)
class Scores:
    """High is like a munition. Our own scores are log odds."""

    of_anomalies: Floats
    of_seeds: Floats
    description: Description  # of the anomalies


def score_with_seeds(seeding: Seeding, fitted: Sources) -> Scores:
    """`fitted` holds the sources of each seeded sounding.

    The score is the mean of two that are learnt apart. One takes each object's location as known,
    and is the sharper where that holds. The other allows for its error, which is large where
    objects overlap.
    """
    site, munitions = seeding.site, seeding.munitions
    both = Sources.joined([site.sources, fitted])
    wary = replace(both, std=np.hypot(both.std, _COHERENT * both.shift_std))
    n = len(site.sources)
    descriptions = run_briefly(
        lambda each: describe(each, Yardstick.of(each[:n], site.windows, munitions)), [both, wary]
    )
    in_the_data = _filtered(seeding, fitted)
    descriptions = [replace(d, features=np.hstack([d.features, in_the_data])) for d in descriptions]
    return _learnt(descriptions, munitions, seeding.seeds.host, seeding.random_seed)


def _filtered(seeding: Seeding, fitted: Sources) -> Floats:
    """The matched filter's features, for the anomalies and then the seeds."""
    site, munitions = seeding.site, seeding.munitions
    matched = MatchedFilter.of(site, munitions, np.random.default_rng([seeding.random_seed, 2]))

    def of_anomalies(block: slice) -> Floats:
        return matched.features(site.data[block], site.sources[block])

    def of_seeds(block: slice) -> Floats:
        return matched.features(buried(site, munitions, seeding.seeds[block]).data, fitted[block])

    def blocks(n: int) -> list[slice]:
        return [slice(start, start + _BLOCK) for start in range(0, n, _BLOCK)]

    return np.concatenate(
        run_briefly(of_anomalies, blocks(len(site.data)))
        + run_briefly(of_seeds, blocks(len(fitted)))
    )


def with_own_scores(seeding: Seeding, of_anomalies: Floats, of_seeds: Floats) -> Scores:
    """From another classifier, which must not have been trained on these seeds."""
    site = seeding.site
    by = Yardstick.of(site.sources, site.windows, seeding.munitions)
    return Scores(of_anomalies, of_seeds, describe(site.sources, by))


def score_without_soundings(sources: Sources, windows: Windows, munitions: Munitions) -> Scores:
    """For objects that were fitted elsewhere: the odds of any munition against clutter.

    With no soundings there are no seeds, and so nothing to learn from.
    """
    sources = replace(sources, std=np.hypot(sources.std, sources.shift_std))
    by = Yardstick.of(sources, windows, munitions)
    log_odds = log_odds_of_a_munition(sources, by) + np.log(_USUAL_ODDS)
    return Scores(log_odds, of_seeds=np.zeros(0), description=describe(sources, by))


def _learnt(
    descriptions: list[Description], munitions: Munitions, host: Ints, random_seed: int
) -> Scores:
    """Each description is of the anomalies and then the seeds."""
    is_clutter, first = ~munitions.is_plain_match, descriptions[0]
    scores = first.log_odds
    if is_clutter.sum() >= _LEAST_CLUTTER:
        rng = np.random.default_rng([random_seed, 1])
        learnt = [cross_fitted_scores(d.features, is_clutter, host, rng) for d in descriptions]
        # Trees score all that are plainly munitions alike; the match itself then orders those.
        scores = np.mean(learnt, axis=0) + 0.01 * first.log_odds
    n = len(is_clutter)
    return Scores(of_anomalies=scores[:n], of_seeds=scores[n:], description=first.of_first(n))


def synthetic_share(anomaly_scores: Floats, seed_scores: Floats, weight: Floats) -> Floats:
    """For each anomaly, the share of munitions that score below the anomaly ranked before it.

    That is the weight of the seeds that do, and of one more seed that was not drawn. The extra
    seed is what makes the share a prediction and not only a count. It lies anywhere after the last
    seed that was drawn, with equal chance.
    """
    n = len(anomaly_scores)
    order = np.argsort(-anomaly_scores, kind="stable")
    n_ahead = np.searchsorted(-anomaly_scores[order], -seed_scores, side="right")  # ties too
    left_at = np.cumsum(np.bincount(n_ahead, weight, minlength=n + 1)[::-1])[::-1][:n]

    counted = np.flatnonzero(weight > 0)
    worst = counted[np.argsort(seed_scores[counted])[:_WORST_SEEDS]]
    last, extra_weight = n_ahead[worst[0]], weight[worst].mean()
    extra_left = np.minimum(1, (n - np.arange(n)) / max(n - last, 1))
    share = np.empty(n)
    share[order] = np.minimum((left_at + extra_weight * extra_left) / (1 + extra_weight), 1)
    return share
