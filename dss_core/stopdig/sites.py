"""Simulated sites: sources of ranked lists whose truth is known."""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.stopdig.dig_list import DigList, Group


@dataclass(frozen=True)
class Truth:
    """A list with every result. `skipped` marks the anomalies that the first pass cannot reach."""

    digs: DigList
    skipped: Bools | bool = False


@dataclass(frozen=True)
class Site:
    """Clutter scores are N(0, 1) and TOI scores N(-a/b, 1/b^2); the lowest is dug first.

    A share of the TOI may come from a second, harder group. With `heavy_tails`, the main group's
    scores are Student-t with 5 degrees of freedom, on the same scale.
    """

    n_toi: int
    n_clutter: int
    a: float
    b: float
    hard_share: float = 0
    hard_a: float = 0
    hard_b: float = 1
    heavy_tails: bool = False

    def scores(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Of the TOI, and of the clutter."""
        n = self.n_toi
        noise = rng.standard_t(5, n) if self.heavy_tails else rng.standard_normal(n)
        hard = (rng.standard_normal(n) - self.hard_a) / self.hard_b
        toi = np.where(rng.random(n) < self.hard_share, hard, (noise - self.a) / self.b)
        return toi, rng.standard_normal(self.n_clutter)

    def draw(self, rng: np.random.Generator) -> Bools:
        """A ranked list, with True for each TOI."""
        return np.asarray(np.argsort(np.concatenate(self.scores(rng))) < self.n_toi)

    def truth(self, rng: np.random.Generator) -> Truth:
        return Truth(DigList.of(self.draw(rng)))

    def __str__(self) -> str:
        text = f"{self.n_toi:,} TOI, {self.n_clutter:,} clutter, a {self.a:.3g}, b {self.b:.2g}"
        if self.hard_share:
            text += f"; {self.hard_share:.0%} with a {self.hard_a:.2g}, b {self.hard_b:.2g}"
        return f"{text}; heavy tails" if self.heavy_tails else text


@dataclass(frozen=True)
class FieldSite:
    """A site whose list is as the field leaves it.

    Seeds are easy: their scores are N(-5, 1). The hardest munitions are labelled training, but keep
    their ranks. Ties come from rounding the scores to `score_step`.
    """

    site: Site
    n_seeds: int = 0
    n_training: int = 0
    gap_share: float = 0
    score_step: float = 0

    def truth(self, rng: np.random.Generator) -> Truth:
        munitions, clutter = self.site.scores(rng)
        seeds = rng.standard_normal(self.n_seeds) - 5
        scores = np.r_[np.sort(munitions)[::-1], seeds, clutter]  # the hardest munition is first
        order = np.argsort(scores)
        if self.score_step:
            scores = np.round(scores / self.score_step)
            order = np.lexsort((rng.random(len(scores)), scores))
        rank = np.searchsorted(scores[order], scores[order]) + 1
        is_training = order < self.n_training
        by_group = np.argsort(~is_training, kind="stable")
        order, rank, is_training = order[by_group], rank[by_group], is_training[by_group]
        is_toi = order < len(munitions) + len(seeds)
        digs = replace(
            DigList.of(is_toi),
            rank=rank,
            group=np.where(is_training, Group.TRAINING, Group.RANKED),
            seed=is_toi & (order >= len(munitions)),
            unlabelled_rank=rank if self.n_training else None,
        )
        return Truth(digs, skipped=(rng.random(len(digs)) < self.gap_share) & ~is_training)

    def __str__(self) -> str:
        features = {
            f"{self.n_seeds} seeds": self.n_seeds,
            f"{self.n_training} hardest as training": self.n_training,
            f"{self.gap_share:.0%} gaps": self.gap_share,
            f"scores tied in steps of {self.score_step:g}": self.score_step,
        }
        return "; ".join([str(self.site), *(text for text, used in features.items() if used)])


@dataclass(frozen=True)
class Population:
    """Sites of varied size and quality, some with heavy tails or 1 to 3% outlying TOI."""

    name: str
    heavy_share: float = 0
    outlier_share: float = 0

    def site(self, rng: np.random.Generator) -> Site:
        n_toi = round(40 * (250 / 40) ** rng.random())
        site = Site(
            n_toi, round(n_toi * rng.uniform(8, 30)), rng.uniform(2.6, 5), rng.uniform(0.5, 1.1)
        )
        return self.disturb(site, rng)

    def disturb(self, site: Site, rng: np.random.Generator) -> Site:
        kind = rng.random()
        if kind < self.outlier_share:
            return replace(site, hard_share=rng.uniform(0.01, 0.03), hard_a=rng.uniform(0, 1.5))
        return replace(site, heavy_tails=kind > 1 - self.heavy_share)

    def draw(self, rng: np.random.Generator) -> Bools:
        return self.site(rng).draw(rng)

    def truth(self, rng: np.random.Generator) -> Truth:
        return self.site(rng).truth(rng)

    def __str__(self) -> str:
        return self.name


MIXED = Population("Mixed: one site in five irregular", 0.1, 0.1)
HEAVY_TAILS = Population("Heavy tails at every site", heavy_share=1)
OUTLIERS = Population("Outliers at every site", outlier_share=1)

ListSource = Site | FieldSite | Population

SUITES: dict[str, tuple[ListSource, ...]] = {
    "standard": (
        Site(100, 1400, 5, 1),
        Site(100, 1400, 4, 1),
        Site(100, 1400, 3, 1),
        Site(100, 1400, 2.6, 0.5),
        Site(100, 1400, 3.5, 0.5),
        Site(30, 970, 3, 0.7),
        Site(160, 2200, 4, 0.7),
    ),
    "further": (
        Site(15, 485, 3, 0.8),
        Site(15, 5000, 2.5, 0.5),
        Site(50, 950, 2.8, 0.55),
        Site(60, 6000, 2, 1.2),
        Site(400, 9600, 3.6, 0.5),
        Site(1000, 49000, 3.5, 0.8),
        Site(1000, 9000, 4, 0.6),
        Site(20, 600, 4.5, 1, 0.3, 2.2, 0.9),
        Site(120, 1900, 5, 1, 0.2, 2.5, 1),
        Site(200, 4800, 4, 0.9, 0.1, 2, 0.8),
        Site(800, 29000, 4.5, 1, 0.25, 3, 0.8),
    ),
    "field": (
        FieldSite(Site(4, 1440, 1.5, 0.8), n_seeds=60),
        FieldSite(Site(8, 1440, 1.5, 0.8), n_seeds=60),
        FieldSite(Site(20, 1420, 2.6, 0.6), n_seeds=60),
        FieldSite(Site(100, 1400, 3, 1), n_training=4),
        FieldSite(Site(100, 1400, 3.5, 0.5), n_training=4),
        FieldSite(Site(100, 1400, 3.5, 0.5), gap_share=0.03),
        FieldSite(Site(100, 1400, 2.6, 0.5), gap_share=0.03),
        FieldSite(Site(100, 1400, 3.5, 0.5), score_step=0.25),
        FieldSite(Site(100, 1400, 3, 1), score_step=1),
        FieldSite(Site(60, 1400, 3, 0.6), n_seeds=40, n_training=4, gap_share=0.03, score_step=0.1),
    ),
    "irregular": (MIXED, HEAVY_TAILS, OUTLIERS),
}
