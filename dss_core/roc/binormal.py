"""The binormal ROC, TPF = Phi(a + b Phi^-1(FPF)), and its fit to ordered categories."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dptsv
from scipy.special import ndtr, ndtri

from dss_core.arrays import Floats, as_labels
from dss_core.errors import InputError
from dss_core.roc.empirical import EmpiricalRoc, run_counts


@dataclass(frozen=True)
class BinormalFit:
    """A fitted curve. Where no fit exists, `a` and `b` are None and `reason` says why."""

    method: str
    n_toi: int
    n_clutter: int
    a: float | None = None
    b: float | None = None
    covariance: Floats | None = None  # of (a, b)
    log_likelihood: float | None = None
    reason: str | None = None

    @property
    def exists(self) -> bool:
        return self.reason is None

    @property
    def area(self) -> float:
        a, b, _ = self.estimate()
        return float(ndtr(a / np.hypot(1, b)))

    def estimate(self) -> tuple[float, float, Floats]:
        if self.a is None or self.b is None or self.covariance is None:
            raise InputError(f"The binormal fit does not exist: {self.reason}.")
        return self.a, self.b, self.covariance

    def tpf(self, fpf: ArrayLike) -> Floats:
        a, b, _ = self.estimate()
        return np.asarray(ndtr(a + b * ndtri(np.asarray(fpf, float))))

    def band(self, fpf: ArrayLike, confidence: float = 0.95) -> tuple[Floats, Floats]:
        """Pointwise two-sided limits on the TPF, by the delta method on the probit scale."""
        a, b, cov = self.estimate()
        z = ndtri(np.clip(np.asarray(fpf, float), 1e-15, 1 - 1e-15))
        margin = ndtri((1 + confidence) / 2) * np.sqrt(
            cov[0, 0] + 2 * z * cov[0, 1] + z**2 * cov[1, 1]
        )
        return ndtr(a + b * z - margin), ndtr(a + b * z + margin)


def why_no_fit(roc: EmpiricalRoc) -> str | None:
    """Say why the likelihood has no finite maximum, or None if it has one.

    As a or b runs off to a limit, the curve tends to a vertical or a horizontal line.
    A list that lies on such a line is fitted best by that limit.
    """
    if roc.toi[-1] == 0 or roc.clutter[-1] == 0:
        return "it needs both TOI and clutter"
    if roc.area in (0, 1):
        return "TOI and clutter are perfectly separated"
    for along, across in ((roc.fpf, roc.tpf), (roc.tpf, roc.fpf)):
        inside = (along > 0) & (along < 1)
        if np.ptp(across[inside]) == 0 if inside.any() else True:
            return "TOI and clutter overlap at too few points to fix a curve"
    return None


def fit_binormal(labels: ArrayLike) -> BinormalFit:
    """Fit a ranked list (True for TOI, most TOI-like first), with its runs as categories."""
    return _fit(*run_counts(as_labels(labels)), method="runs")


def fit_binormal_counts(negatives: ArrayLike, positives: ArrayLike) -> BinormalFit:
    """Fit counts per rating category, most TOI-like first, by maximum likelihood."""
    clutter, toi = np.asarray(negatives, float), np.asarray(positives, float)
    if clutter.ndim != 1 or clutter.shape != toi.shape:
        raise InputError("negatives and positives must each hold one count per category.")
    counts = np.append(clutter, toi)
    if not np.all(np.isfinite(counts) & (counts >= 0) & (counts == np.round(counts))):
        raise InputError("Counts must be whole numbers, zero or more.")
    used = clutter + toi > 0
    return _fit(clutter[used], toi[used], method="counts")


def _fit(negatives: ArrayLike, positives: ArrayLike, method: str) -> BinormalFit:
    """Newton's method on (a, b, cut points), falling back on scoring far from the optimum."""
    counts = np.array([negatives, positives], float)
    roc = EmpiricalRoc.from_counts(counts[0], counts[1])
    n_toi, n_clutter = int(roc.toi[-1]), int(roc.clutter[-1])
    if reason := why_no_fit(roc):
        return BinormalFit(method, n_toi, n_clutter, reason=reason)

    theta = _start(roc)
    log_likelihood, cells = _likelihood(theta, counts)
    for _ in range(200):
        solved = _step(theta, counts, cells, observed=True)
        solved = solved or _step(theta, counts, cells, observed=False)
        if solved is None:
            break
        step, gain, covariance = solved
        if gain < 1e-9:
            *_, covariance = _step(theta, counts, cells, observed=False) or solved
            a, b = theta[:2].tolist()
            return BinormalFit(method, n_toi, n_clutter, a, b, covariance, log_likelihood)
        for _ in range(40):
            trial, trial_cells = _likelihood(theta + step, counts)
            if trial >= log_likelihood - 1e-10:
                break
            step /= 2
        else:
            break
        theta, log_likelihood, cells = theta + step, trial, trial_cells
    return BinormalFit(method, n_toi, n_clutter, reason="the likelihood has no finite maximum")


def _start(roc: EmpiricalRoc) -> Floats:
    """A line through the probit points, with cut points that keep each category's share."""
    x = ndtri((roc.clutter[1:-1] + 0.5) / (roc.clutter[-1] + 1))
    y = ndtri((roc.toi[1:-1] + 0.5) / (roc.toi[-1] + 1))
    b = float(np.clip(y.std() / x.std(), 0.1, 10))
    a = y.mean() - b * x.mean()
    weight = roc.clutter[-1] / (roc.clutter[-1] + roc.toi[-1])
    return np.concatenate([[a, b], weight * x + (1 - weight) * (y - a) / b])


def _likelihood(theta: Floats, counts: Floats) -> tuple[float, Floats]:
    """Log-likelihood and category probabilities: row 0 for clutter, row 1 for TOI."""
    edges = np.empty((2, len(theta)))
    edges[:, 0], edges[:, -1] = -np.inf, np.inf
    edges[0, 1:-1] = theta[2:]
    edges[1, 1:-1] = theta[0] + theta[1] * theta[2:]
    # Differences of the nearer tail keep their precision where Phi is close to 1.
    upper = edges > 0
    tail = ndtr(-np.abs(edges))
    signed = np.where(upper, -tail, tail)
    cells = signed[:, 1:] - signed[:, :-1] + (upper[:, 1:] != upper[:, :-1])
    if theta[1] <= 0 or np.any(edges[0, 1:] <= edges[0, :-1]):
        return -np.inf, cells
    cells = np.maximum(cells, 1e-150)
    return float(np.vdot(counts, np.log(cells))), cells


def _step(
    theta: Floats, counts: Floats, cells: Floats, *, observed: bool
) -> tuple[Floats, float, Floats] | None:
    """Step, predicted gain and covariance of (a, b); None unless the information is positive.

    Each class's information is tridiagonal in its own edges. The whole is therefore
    tridiagonal in the cut points with a border of two, and the step costs O(categories).
    """
    a, b, cuts = theta[0], theta[1], theta[2:]
    edges = np.array([cuts, a + b * cuts])
    density = np.exp(-0.5 * edges**2) / np.sqrt(2 * np.pi)
    ratio = counts / cells
    score = density * (ratio[:, :-1] - ratio[:, 1:])
    weight = (ratio if observed else counts.sum(axis=1, keepdims=True)) / cells
    diagonal = density**2 * (weight[:, :-1] + weight[:, 1:])
    if observed:
        diagonal += edges * score
    beside = -density[:, :-1] * density[:, 1:] * weight[:, 1:-1]

    basis = np.array([np.ones_like(cuts), cuts])  # d(TOI edges) / d(a, b)
    product = basis * diagonal[1]
    product[:, :-1] += beside[1] * basis[:, 1:]
    product[:, 1:] += beside[1] * basis[:, :-1]
    border = b * product
    if observed:
        border[1] -= score[1]
    cut_score = score[0] + b * score[1]
    *_, solution, failed = dptsv(
        diagonal[0] + b * b * diagonal[1],
        beside[0] + b * b * beside[1],
        np.array([border[0], border[1], cut_score]).T,
    )
    reduced = border @ solution
    (p, q), (_, r) = product @ basis.T - reduced[:, :2]
    if failed or not (p > 0 and p * r - q * q > 1e-14 * p * r):
        return None
    covariance = np.array([[r, -q], [-q, p]]) / (p * r - q * q)
    curve_score = basis @ score[1]
    curve_step = covariance @ (curve_score - reduced[:, 2])
    cut_step = solution[:, 2] - solution[:, :2] @ curve_step
    gain = curve_step @ curve_score + cut_step @ cut_score
    return np.concatenate([curve_step, cut_step]), float(gain), covariance
