"""Detection theory: clutter scores are N(0, 1), and a higher score is more TOI-like."""

from dataclasses import dataclass
from math import e, log2

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from dss_core.arrays import Floats
from dss_core.errors import InputError, check_range
from dss_core.roc.binormal import BinormalFit


@dataclass(frozen=True)
class Gaussians:
    """TOI scores are N(separation, spread^2), so a = separation / spread and b = 1 / spread."""

    separation: float
    spread: float = 1

    def __post_init__(self) -> None:
        check_range("separation", self.separation, -1e6, 1e6)
        check_range("spread", self.spread, 1e-6, 1e6)

    @classmethod
    def of(cls, fit: BinormalFit) -> "Gaussians":
        a, b, _ = fit.estimate()
        return cls(a / b, 1 / b)

    def rates(self, threshold: ArrayLike) -> tuple[Floats, Floats]:
        """The false alarm rate and the hit rate, when all that scores above is dug."""
        x = np.asarray(threshold, float)
        return ndtr(-x), ndtr((self.separation - x) / self.spread)

    def densities(self, score: ArrayLike) -> tuple[Floats, Floats]:
        """Of the clutter and of the TOI."""
        x, scale = np.asarray(score, float), np.sqrt(2 * np.pi)
        z = (x - self.separation) / self.spread
        return np.exp(-(x**2) / 2) / scale, np.exp(-(z**2) / 2) / scale / self.spread

    def likelihood_ratio(self, score: float) -> float:
        """The TOI's density over the clutter's, which is also the ROC's slope at that score."""
        z = (score - self.separation) / self.spread
        exponent = min((score**2 - z**2) / 2, 700)  # any more would overflow
        return float(np.exp(exponent) / self.spread)

    @property
    def d_prime(self) -> float:
        """Over the RMS of the two spreads, which is plain d' where they are equal."""
        return float(self.separation / np.sqrt((1 + self.spread**2) / 2))

    @property
    def area(self) -> float:
        """The chance that a TOI outscores a clutter item (Green's theorem)."""
        return float(ndtr(self.d_prime / np.sqrt(2)))

    @property
    def hook(self) -> float | None:
        """The false alarm rate at which the ROC of unequal spreads changes curvature."""
        return None if self.spread == 1 else float(ndtr(self.separation / (self.spread**2 - 1)))

    def cheapest_threshold(
        self, toi_share: float, dig_cost: float, miss_cost: float
    ) -> tuple[float, float]:
        """The threshold, which is infinite to dig all or nothing, and the cost for each anomaly.

            cost = dig_cost ((1 - p) F + p H) + miss_cost p (1 - H)

        for a share p of TOI, a false alarm rate F and a hit rate H.
        It is a search, since with unequal spreads the point of the right slope can be the dearest.
        """
        check_range("toi_share", toi_share, 1e-6, 1 - 1e-6)
        check_range("dig_cost", dig_cost, 0, 1e12)
        check_range("miss_cost", miss_cost, 0, 1e12)
        grid = np.linspace(-6, 6, 4001)
        thresholds = np.r_[-np.inf, np.inf, grid, self.separation + self.spread * grid]
        false_alarm, hit = self.rates(thresholds)
        dug = (1 - toi_share) * false_alarm + toi_share * hit
        cost = dig_cost * dug + miss_cost * toi_share * (1 - hit)
        best = np.flatnonzero(cost <= cost.min() * (1 + 1e-9))[0]
        return float(thresholds[best]), float(cost[best])


def bits(d_prime: float) -> float:
    """The capacity of the equivalent channel, in the limit of many samples."""
    return d_prime**2 * log2(e) / 8


@dataclass(frozen=True)
class Detectability:
    """`d_prime` and `auc` assume equal Gaussians, and are None at a rate of 0 or 1.

    The bounds assume only a concave ROC, or a convex one for a point below the diagonal.
    """

    hit: float
    false_alarm: float
    d_prime: float | None
    auc: float | None
    auc_min: float
    auc_max: float


def detectability(hit: float, false_alarm: float) -> Detectability:
    """What a hit rate H and a false alarm rate F, each from 0 to 1, imply. For F <= H,

        d' = ndtri(H) - ndtri(F)        least area = (1 + H - F) / 2

    and the greatest area is that under the best straight line through the point.
    """
    for name, rate in (("hit", hit), ("false_alarm", false_alarm)):
        if not 0 <= rate <= 1:
            raise InputError(
                f"The {name.replace('_', ' ')} rate is {rate:g} ({100 * rate:g}%); it must lie "
                "from 0 to 1 (100%).",
                field=name,
            )
    h, f = max(hit, false_alarm), min(hit, false_alarm)
    least = (1 + h - f) / 2
    if h == 0 or f == 1:  # digging nothing or everything says nothing
        greatest = 1.0
    elif h < 0.5:
        greatest = 1 - f / (2 * h)
    elif f > 0.5:
        greatest = 1 - (1 - h) / (2 * (1 - f))
    else:
        greatest = 1 - 2 * f * (1 - h)
    bounds = (least, greatest) if hit >= false_alarm else (1 - greatest, 1 - least)
    if f == 0 or h == 1:
        return Detectability(hit, false_alarm, None, None, *bounds)
    d_prime = float(ndtri(hit) - ndtri(false_alarm))
    return Detectability(hit, false_alarm, d_prime, Gaussians(d_prime).area, *bounds)


def possible_region(hit: float, false_alarm: float) -> tuple[Floats, Floats, Floats]:
    """False alarm rates, and the two hit rates between which any such ROC must pass."""
    if hit < false_alarm:  # reversing every decision turns the picture upside down
        x, low, high = possible_region(1 - hit, 1 - false_alarm)
        return 1 - x[::-1], 1 - high[::-1], 1 - low[::-1]
    x = np.unique(np.r_[np.linspace(0, 1, 201), false_alarm])
    from_origin = np.minimum(x * hit / false_alarm, 1) if false_alarm else np.ones_like(x)
    to_corner = 1 - (1 - x) * (1 - hit) / (1 - false_alarm) if false_alarm < 1 else np.ones_like(x)
    if false_alarm == 1:
        from_origin = x
    return x, np.minimum(from_origin, to_corner), np.maximum(from_origin, to_corner)


def concave_hull(fpf: Floats, tpf: Floats) -> tuple[Floats, Floats]:
    """The best ROC that mixing a curve's operating points can give."""
    hull: list[tuple[float, float]] = []
    for x, y in zip(fpf.tolist(), tpf.tolist(), strict=True):
        while len(hull) > 1 and (hull[-1][0] - hull[-2][0]) * (y - hull[-2][1]) >= (
            hull[-1][1] - hull[-2][1]
        ) * (x - hull[-2][0]):
            hull.pop()
        hull.append((x, y))
    xs, ys = np.array(hull).T
    return xs, ys
