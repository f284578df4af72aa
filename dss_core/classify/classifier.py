"""Ranking a site's anomalies together with synthetic seeds, which measure that ranking's tail."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dss_core.arrays import Floats
from dss_core.classify.features import Matches, Yardstick, describe, describe_as_split, match
from dss_core.classify.learning import FOLDS, cross_fitted_scores
from dss_core.classify.matched_filter import MatchedFilter
from dss_core.classify.munitions import Munitions
from dss_core.classify.seeds import SeedBatch, Seeds, Site, buried, draw_seeds
from dss_core.classify.sources import Sources
from dss_core.classify.synthetic_clutter import SyntheticClutter, draw_clutter
from dss_core.classify.windows import Windows
from dss_core.runtime.executor import run_briefly

_SEEDS_FOR_EACH_MATCH, _MOST_SEEDS = 40, 14_000
_SEEDS_FOR_EACH_ANOMALY, _FEWEST_SEEDS = 3, (200, 2000)  # a floor, for sites with few matches
_LEAST_CLUTTER = 40  # anomalies, to learn from; with fewer, the match alone ranks them
_MOST_CLUTTER = 12_000  # anomalies to learn from; more only take longer
_SEEDS_FOR_EACH_PIECE, _PIECES_WEIGH = 4, 0.4  # of synthetic clutter; in all, against the real
_LEAST_SEED_WEIGHT = 1e-5  # so that an item that is only watched for is learnt too
_COHERENT = 2.5  # an error shared by six windows counts about this many times one that is not
_USUAL_ODDS = 0.05  # of a munition, before its sounding is seen
_BATCH_VALUES, _FILTERED_AT_ONCE, _DESCRIBED_AT_ONCE = 50_000, 100, 600


class Seeding(Sequence[SeedBatch]):
    """A site's seeds, its synthetic clutter and its known items, as batches to be fitted.

    The seeds measure the stop point, so nobody may choose among draws of them: a site has one.
    `random_seed` bears only on how the classifier is taught.
    """

    def __init__(self, site: Site, munitions: Munitions, random_seed: int) -> None:
        self.site, self.munitions, self.random_seed = site, munitions, random_seed
        rng = np.random.default_rng(0)
        fewest = np.clip(_SEEDS_FOR_EACH_ANOMALY * len(site.data), *_FEWEST_SEEDS)
        n = int(np.clip(_SEEDS_FOR_EACH_MATCH * munitions.n_matches.sum(), fewest, _MOST_SEEDS))
        self.seeds = draw_seeds(site, munitions, n, rng)
        self.fold = rng.permutation(len(site.data)) % FOLDS  # of each anomaly
        self.clutter = None
        if np.sum(~munitions.is_plain_match) >= _LEAST_CLUTTER:
            n_pieces, teaching = n // _SEEDS_FOR_EACH_PIECE, np.random.default_rng([random_seed, 3])
            self.clutter = draw_clutter(site, munitions, self.fold, n_pieces, teaching)

        size = max(1, _BATCH_VALUES // site.data[0].size)
        self.seed_batches = [self.seeds[block] for block in _blocks(len(self.seeds), size)]
        self.batches: list[Seeds | SyntheticClutter | Floats] = [*self.seed_batches]
        if self.clutter:
            self.batches += [self.clutter[block] for block in _blocks(len(self.clutter), size)]
        known = site.over_known_items
        self.batches += [known[block] for block in _blocks(len(known), size)]

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, index: Any) -> Any:
        site, batch = self.site, self.batches[index]
        if isinstance(batch, Seeds):
            return SeedBatch(site.sensor, site.windows, buried(site, self.munitions, batch))
        if isinstance(batch, SyntheticClutter):
            return SeedBatch(site.sensor, site.windows, batch.soundings(site))
        return SeedBatch(site.sensor, site.windows, batch)

    @property
    def mark(self) -> str:
        """Differs between two draws."""
        drawn = np.array([self.seeds.item, self.seeds.host, np.rint(1000 * self.seeds.depth_m)])
        return hashlib.sha256(drawn.astype("<i8").tobytes()).hexdigest()[:4]


def _blocks(n: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, n, size)]


@dataclass(frozen=True)
class Scores:
    """High is like a munition. Our own scores are log odds."""

    of_anomalies: Floats
    of_seeds: Floats
    of_known_items: Floats
    matches: Matches  # of the anomalies


def score_with_seeds(seeding: Seeding, fitted: Sources) -> Scores:
    """`fitted` holds the sources of each of the seeding's soundings."""
    site, n = seeding.site, len(seeding.site.sources)
    every = Sources.joined([site.sources, fitted])
    with threadpool_limits(1):  # blocks of soundings are the parallel work
        feature_sets, matches = _described(seeding, every)
        scores = matches.log_odds
        if seeding.clutter:
            in_the_data = _filtered(seeding, fitted)
            learnt = _learnt(seeding, [np.hstack([each, in_the_data]) for each in feature_sets])
            # Trees score all that are plainly munitions alike; the match itself orders those.
            scores = learnt + 0.01 * matches.log_odds
    return Scores(
        of_anomalies=scores[:n],
        of_seeds=scores[n : n + len(seeding.seeds)],
        of_known_items=scores[len(scores) - len(site.over_known_items) :],
        matches=matches.of_first(n),
    )


def _described(seeding: Seeding, sources: Sources) -> tuple[list[Floats], Matches]:
    """Two sets of features, which are learnt apart.

    One takes each object's location as known, and is the sharper where that holds. The other
    allows for its error, which is large where objects overlap.
    """
    site = seeding.site

    def wary(sharp: Sources) -> Sources:
        return replace(sharp, std=np.hypot(sharp.std, _COHERENT * sharp.shift_std))

    by = Yardstick.of(site.sources, site.windows, seeding.munitions)
    by_wary = Yardstick.of(wary(site.sources), site.windows, seeding.munitions)

    def of_block(block: slice) -> tuple[Floats, Floats, Matches]:
        sharp, matches = describe(sources[block], by)
        with_errors, _ = describe(wary(sources[block]), by_wary)
        as_split = describe_as_split(sources[block], by, matches)
        return np.hstack([sharp, as_split]), np.hstack([with_errors, as_split]), matches

    blocks = run_briefly(of_block, _blocks(len(sources), _DESCRIBED_AT_ONCE))
    *feature_sets, matches = zip(*blocks, strict=True)
    return [np.concatenate(each) for each in feature_sets], Matches.joined(matches)


def _filtered(seeding: Seeding, fitted: Sources) -> Floats:
    """The matched filter's features, for the anomalies and then the seeding's soundings."""
    site, munitions = seeding.site, seeding.munitions
    matched = MatchedFilter.of(site, munitions, np.random.default_rng([0, 2]))
    starts = np.cumsum([0, *map(len, seeding.batches)])

    def of_anomalies(block: slice) -> Floats:
        return matched.features(site.data[block], site.sources[block])

    def of_batch(index: int) -> Floats:
        return matched.features(seeding[index].data, fitted[starts[index] : starts[index + 1]])

    return np.concatenate(
        run_briefly(of_anomalies, _blocks(len(site.data), _FILTERED_AT_ONCE))
        + run_briefly(of_batch, range(len(seeding)))
    )


def _learnt(seeding: Seeding, feature_sets: list[Floats]) -> Floats:
    """The mean score from each set, whose rows are the anomalies and then the batches.

    Seeds are learnt against both kinds of clutter: the real is every anomaly but the plain matches.
    A seed counts as the square root of its weight, between how often it occurs and was drawn.
    """
    seeds, clutter, n = seeding.seeds, seeding.clutter, len(seeding.fold)
    assert clutter is not None
    rng = np.random.default_rng([seeding.random_seed, 1])
    is_taught = ~seeding.munitions.is_plain_match & (rng.random(n) < _MOST_CLUTTER / n)
    of_seeds = np.sqrt(np.maximum(seeds.weight, _LEAST_SEED_WEIGHT))
    of_pieces = np.full(len(clutter), _PIECES_WEIGH * is_taught.sum() / len(clutter))
    of_known = np.zeros(len(seeding.site.over_known_items), np.int64)
    weight = np.concatenate(
        [is_taught, of_seeds / of_seeds.mean(), of_pieces, of_known], dtype=float
    )
    is_seed = np.repeat([False, True, False], [n, len(seeds), len(clutter) + len(of_known)])
    fold = seeding.fold[np.concatenate([np.arange(n), seeds.host, clutter.host, of_known])]
    scores = [
        cross_fitted_scores(features, is_munition=is_seed, weight=weight, fold=fold, rng=rng)
        for features in feature_sets
    ]
    return np.asarray(np.mean(scores, axis=0))


def with_own_scores(
    seeding: Seeding, of_anomalies: Floats, of_seeds: Floats, of_known_items: Floats
) -> Scores:
    """From another classifier, which must not have been trained on these seeds."""
    site = seeding.site
    by = Yardstick.of(site.sources, site.windows, seeding.munitions)
    return Scores(of_anomalies, of_seeds, of_known_items, match(site.sources, by))


def score_without_soundings(sources: Sources, windows: Windows, munitions: Munitions) -> Scores:
    """For objects that were fitted elsewhere: the odds of any munition against clutter.

    With no soundings there are no seeds, and so nothing to learn from.
    """
    sources = replace(sources, std=np.hypot(sources.std, sources.shift_std))
    matches = match(sources, Yardstick.of(sources, windows, munitions))
    log_odds = matches.log_odds_of_any + np.log(_USUAL_ODDS)
    return Scores(log_odds, of_seeds=np.zeros(0), of_known_items=np.zeros(0), matches=matches)
