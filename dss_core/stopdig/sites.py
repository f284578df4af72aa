"""Simulated sites: sources of ranked lists whose truth is known."""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Bools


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

    def draw(self, rng: np.random.Generator) -> Bools:
        n = self.n_toi
        noise = rng.standard_t(5, n) if self.heavy_tails else rng.standard_normal(n)
        hard = (rng.standard_normal(n) - self.hard_a) / self.hard_b
        toi = np.where(rng.random(n) < self.hard_share, hard, (noise - self.a) / self.b)
        ahead = np.searchsorted(np.sort(rng.standard_normal(self.n_clutter)), np.sort(toi))
        labels = np.zeros(n + self.n_clutter, bool)
        labels[ahead + np.arange(n)] = True
        return labels

    def __str__(self) -> str:
        text = f"{self.n_toi:,} TOI, {self.n_clutter:,} clutter, a {self.a:.3g}, b {self.b:.2g}"
        if self.hard_share:
            text += f"; {self.hard_share:.0%} with a {self.hard_a:.2g}, b {self.hard_b:.2g}"
        return text + "; heavy tails" * self.heavy_tails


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

    def __str__(self) -> str:
        return self.name


MIXED = Population("Mixed: one site in five irregular", 0.1, 0.1)
HEAVY_TAILS = Population("Heavy tails at every site", heavy_share=1)
OUTLIERS = Population("Outliers at every site", outlier_share=1)

SUITES: dict[str, tuple[Site | Population, ...]] = {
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
    "irregular": (MIXED, HEAVY_TAILS, OUTLIERS),
}
