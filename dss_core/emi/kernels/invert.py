"""Inversion for one, two and three objects. Every start comes from the data."""

from typing import NamedTuple

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.kernels import inner, kernel
from dss_core.emi.kernels.algebra import (
    add_scaled,
    assign,
    back_substitute,
    dot,
    forward_substitute,
)
from dss_core.emi.kernels.dipole import Coils, outer
from dss_core.emi.kernels.locate import (
    MAX_OBJECTS,
    MODES,
    Work,
    cost_at,
    descend,
    factorise,
    project_in_time,
    workspace,
)
from dss_core.emi.kernels.principal import WINDOWS, principal_axes, principal_values

MAX_STARTS = 12
_SPLITS_M = ((0.07, 0.03, 0.0), (0.0, 0.0, 0.07), (-0.03, 0.07, 0.0))


class Fits(NamedTuple):
    """Arrays over (sounding, model, object, ...); model m has m + 1 objects, or is NaN."""

    locations: Floats
    axes: Floats
    polarizabilities: Floats  # (..., axis, channel)
    linear_std: Floats  # (..., axis), by eq. 3
    chi_square: Floats  # (sounding, model)
    chosen: Ints  # the number of objects that each sounding supports
    starts: Floats  # (sounding, model, start, object, xyz), for those that were tried


@inner
def _score_grid(grid_bases: Floats, work: Work, scores: Floats) -> None:
    """How much of the residual a single dipole at each grid point would explain."""
    for point in range(len(scores)):
        scores[point] = 0.0
        for row in range(6):
            for mode in range(2):
                scores[point] += dot(grid_bases[point, row], work.residual[mode]) ** 2


@inner
def _next_start(attempt: int, known: Floats, grid: Floats, scores: Floats, start: Floats) -> None:
    """Alternate between a new object where the residual points, and a known one split in two."""
    last = len(known)
    for i in range(last):
        assign(start[i], 1.0, known[i])
    split = attempt // 2
    if attempt % 2 and split < 3 * last:
        parent, offset = split % last, _SPLITS_M[split // last]
        for k in range(3):
            start[parent, k] = known[parent, k] + offset[k]
            start[last, k] = known[parent, k] - offset[k]
        start[parent, 2] = min(start[parent, 2], 0.0)
        return
    best = 0
    for point in range(len(scores)):
        if scores[point] > scores[best]:
            best = point
    assign(start[last], 1.0, grid[best])
    for point in range(len(scores)):  # so that the next start lies somewhere else
        squared = 0.0
        for k in range(3):
            squared += (grid[point, k] - grid[best, k]) ** 2
        scores[point] *= squared / (squared + 0.05)


@inner
def _linear_std(i: int, n: int, axes: Floats, work: Work, column: Floats, out: Floats) -> None:
    for j in range(3):
        for row in range(6 * n):
            column[row, 0] = 0.0
        for e, weight in enumerate(outer(axes[j])):
            column[6 * i + e, 0] = weight * (1 + (e > 2))
        forward_substitute(work.triangle, 6 * n, column)
        out[j] = np.sqrt(dot(column[: 6 * n, 0], column[: 6 * n, 0]))


@inner
def _is_noise(chi_square: float, freedom: int, deviations: float) -> bool:
    return bool(chi_square < freedom + deviations * np.sqrt(2 * max(freedom, 1)))


@kernel
def invert_soundings(
    coils: Coils, grid: Floats, grid_bases: Floats, data: Floats, every_model: bool, fits: Fits
) -> None:
    """Fit models of 1, 2, ... objects, stopping once one is enough unless `every_model`."""
    channels, pairs = data.shape[1:]
    work, scores = workspace(coils), np.empty(len(grid))
    vectors, residual = np.empty((MODES, channels)), np.empty(pairs)
    tensors, windows = np.empty((6 * MAX_OBJECTS, channels)), np.empty((WINDOWS, 3, 3))
    moving, column = np.empty((MAX_OBJECTS, 3)), np.empty((6 * MAX_OBJECTS, 1))
    for s in range(len(data)):
        project_in_time(data[s], vectors, work)
        outside = -dot(work.modes.ravel(), work.modes.ravel())
        outside += dot(data[s].ravel(), data[s].ravel())
        for model in range(fits.chi_square.shape[1]):
            n = model + 1
            known, found = (
                fits.locations[s, max(model - 1, 0), :model],
                fits.locations[s, model, :n],
            )
            cost_at(coils, known, work)
            _score_grid(grid_bases, work, scores)
            best, repeats = np.inf, 0
            for attempt in range(3 if n == 1 else MAX_STARTS):
                _next_start(attempt, known, grid, scores, fits.starts[s, model, attempt])
                for i in range(n):
                    assign(moving[i], 1.0, fits.starts[s, model, attempt, i])
                cost = descend(coils, moving[:n], work)
                if abs(cost - best) < 1 + 1e-3 * cost:
                    repeats += 1
                elif cost < best:
                    repeats = 0
                if cost < best:
                    best = cost
                    for i in range(n):
                        assign(found[i], 1.0, moving[i])
                # A minimum will do if it leaves only noise, and recurs or stands unbeaten.
                unfitted = best + outside - 6 * n * (channels - MODES)
                if _is_noise(unfitted, channels * (pairs - 6 * n), 3.0) and (
                    repeats or attempt >= 3
                ):
                    break
                if repeats >= (1 if n == 1 else 5):
                    break
            if not np.isfinite(best):
                break

            factorise(coils, found, work)
            chi_square = 0.0
            for t in range(channels):
                assign(residual, 1.0, data[s, t])
                for row in range(6 * n):
                    tensors[row, t] = dot(work.basis[row], residual)
                    add_scaled(residual, -tensors[row, t], work.basis[row])
                chi_square += dot(residual, residual)
            back_substitute(work.triangle, 6 * n, tensors)
            for i in range(n):
                principal_axes(tensors[6 * i :], windows, fits.axes[s, model, i])
                principal_values(
                    tensors[6 * i :], fits.axes[s, model, i], fits.polarizabilities[s, model, i]
                )
                _linear_std(
                    i, n, fits.axes[s, model, i], work, column, fits.linear_std[s, model, i]
                )
            fits.chi_square[s, model] = chi_square

            # An F test: the new object must explain more than fitting noise would.
            freedom = channels * (pairs - 6 * n) - 3 * n
            if n == 1 or not _is_noise(
                (fits.chi_square[s, model - 1] - chi_square) / max(chi_square / freedom, 1e-3),
                6 * channels + 3,
                6.0,
            ):
                fits.chosen[s] = n
            if not every_model and _is_noise(chi_square, freedom, 0.0):
                break
