"""Inversion for one, two and three objects. Every start comes from the data.

For n objects at locations r, a channel's data are d = G(r) m + noise, where m holds the six
elements of each object's tensor. The locations minimise

    chi^2(r) = sum over channels of |d - G G+ d|^2

and the tensors are then m = G+ d, from G = Q R.
"""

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
    CLOSELY,
    MAX_OBJECTS,
    MODES,
    ROUGHLY,
    Work,
    cost_at,
    descend,
    factorise,
    project_in_time,
    workspace,
)
from dss_core.emi.kernels.principal import WINDOWS, principal_axes, principal_values

MAX_STARTS = 12
_STARTS_FOR_ONE = 3  # one object has few false minima
_ELEMENTS = 6  # of a symmetric tensor
_NOISE_DEVIATIONS = 3.0  # a misfit within this many of the noise's mean leaves nothing to find
_OBJECT_DEVIATIONS = 6.0  # another object must explain this many more than fitting noise would
_VISITED_M2 = 0.05  # a start halves the scores of the grid at this squared distance from it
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


class _Scratch(NamedTuple):
    """Space for one sounding's search and solution, allocated once for many."""

    scores: Floats  # of each grid point
    moving: Floats  # (object, xyz), during a descent
    residual: Floats  # at each pair
    tensors: Floats  # (element of each object in turn, channel)


@inner
def _score_grid(grid_bases: Floats, work: Work, scores: Floats) -> None:
    """How much of the residual a single dipole at each grid point would explain."""
    for point in range(len(scores)):
        scores[point] = 0.0
        for row in range(_ELEMENTS):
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
        scores[point] *= squared / (squared + _VISITED_M2)


@inner
def _is_noise(chi_square: float, freedom: int, deviations: float) -> bool:
    """Whether chi^2 < f + deviations sqrt(2 f): noise has mean f and variance 2 f."""
    return bool(chi_square < freedom + deviations * np.sqrt(2 * max(freedom, 1)))


@inner
def _locate(
    coils: Coils,
    grid: Floats,
    known: Floats,
    channels: int,
    outside_modes: float,
    work: Work,
    scratch: _Scratch,
    starts: Floats,
    found: Floats,
) -> float:
    """Descend from several starts for one object more than `known`. Returns the lowest cost.

    Each descent is rough, and only the best is carried on to its minimum.
    The cost covers the temporal modes alone; `outside_modes` is the rest of the data's energy.
    """
    n, pairs, moving = len(found), len(scratch.residual), scratch.moving
    best, repeats = np.inf, 0
    for attempt in range(_STARTS_FOR_ONE if n == 1 else MAX_STARTS):
        _next_start(attempt, known, grid, scratch.scores, starts[attempt])
        for i in range(n):
            assign(moving[i], 1.0, starts[attempt, i])
        cost = descend(coils, moving[:n], work, ROUGHLY)
        if abs(cost - best) < 5 + 5e-3 * cost:  # the same minimum again
            repeats += 1
        elif cost < best:
            repeats = 0
        if cost < best:
            best = cost
            for i in range(n):
                assign(found[i], 1.0, moving[i])

        # Outside the modes, the tensors would take up one unit of noise for each of their values.
        unfitted = best + outside_modes - _ELEMENTS * n * (channels - MODES)
        freedom = channels * (pairs - _ELEMENTS * n)
        leaves_only_noise = _is_noise(unfitted, freedom, _NOISE_DEVIATIONS)
        if leaves_only_noise and (repeats > 0 or attempt >= 3):  # it recurs, or stands unbeaten
            break
        if repeats >= (1 if n == 1 else 4):
            break
    return descend(coils, found, work, CLOSELY) if np.isfinite(best) else best


@inner
def _solve_tensors(
    coils: Coils, locations: Floats, sounding: Floats, work: Work, scratch: _Scratch
) -> float:
    """Put m = R^-1 Q' d, for every channel, into scratch.tensors. Returns the chi-square."""
    rows, tensors, residual = _ELEMENTS * len(locations), scratch.tensors, scratch.residual
    factorise(coils, locations, work)
    chi_square = 0.0
    for channel in range(len(sounding)):
        assign(residual, 1.0, sounding[channel])
        for row in range(rows):
            tensors[row, channel] = dot(work.basis[row], residual)
            add_scaled(residual, -tensors[row, channel], work.basis[row])
        chi_square += dot(residual, residual)
    back_substitute(work.triangle, rows, tensors)
    return chi_square


@inner
def _linear_std(index: int, n: int, axes: Floats, work: Work, column: Floats, out: Floats) -> None:
    """The standard deviation of each of one object's polarizabilities, at known locations.

    Along an axis a, L = a' M a = w' m. The tensors' covariance is (R' R)^-1, so std = |R'^-1 w|.
    """
    rows = _ELEMENTS * n
    for axis in range(3):
        for row in range(rows):
            column[row, 0] = 0.0
        for element, weight in enumerate(outer(axes[axis])):
            times_in_tensor = 1 if element < 3 else 2  # xy, xz and yz each stand twice
            column[_ELEMENTS * index + element, 0] = weight * times_in_tensor
        forward_substitute(work.triangle, rows, column)
        out[axis] = np.sqrt(dot(column[:rows, 0], column[:rows, 0]))


@inner
def _earns_its_place(without: float, with_it: float, freedom: int, channels: int) -> bool:
    """An F test of one more object, from the chi-squares without it and with it.

    If it fits only noise, (without - with_it) / (with_it / freedom) is about chi-square, with
    a degree of freedom for each of its tensors' values and its three coordinates.
    """
    noise_variance = max(with_it / freedom, 1e-3)
    unknowns = _ELEMENTS * channels + 3
    return not _is_noise((without - with_it) / noise_variance, unknowns, _OBJECT_DEVIATIONS)


@kernel
def invert_soundings(
    coils: Coils, grid: Floats, grid_bases: Floats, data: Floats, every_model: bool, fits: Fits
) -> None:
    """Fit models of 1, 2, ... objects, stopping once one is enough unless `every_model`.

    Where `fits.locations` already holds a model's locations, they are its only start.

    `data` is (sounding, channel, pair). `grid` holds trial locations in metres, and `grid_bases`
    the Q of one dipole at each. The results go into `fits`.
    """
    channels, pairs = data.shape[1:]
    work = workspace(coils)
    scratch = _Scratch(
        scores=np.empty(len(grid)),
        moving=np.empty((MAX_OBJECTS, 3)),
        residual=np.empty(pairs),
        tensors=np.empty((_ELEMENTS * MAX_OBJECTS, channels)),
    )
    vectors, windows = np.empty((MODES, channels)), np.empty((WINDOWS, 3, 3))
    column = np.empty((_ELEMENTS * MAX_OBJECTS, 1))
    for s in range(len(data)):
        project_in_time(data[s], vectors, work)
        energy = dot(data[s].ravel(), data[s].ravel())
        outside_modes = energy - dot(work.modes.ravel(), work.modes.ravel())
        for model in range(fits.chi_square.shape[1]):
            n = model + 1
            known = fits.locations[s, max(model - 1, 0), :model]
            found = fits.locations[s, model, :n]

            # Locate the objects, starting from what the model before leaves unexplained.
            if np.isfinite(found[0, 0]):
                cost = descend(coils, found, work, CLOSELY)
            else:
                cost_at(coils, known, work)
                _score_grid(grid_bases, work, scratch.scores)
                starts = fits.starts[s, model]
                cost = _locate(
                    coils, grid, known, channels, outside_modes, work, scratch, starts, found
                )
            if not np.isfinite(cost):
                break

            # Solve for their tensors, and turn each into axes and polarizabilities.
            chi_square = _solve_tensors(coils, found, data[s], work, scratch)
            fits.chi_square[s, model] = chi_square
            for i in range(n):
                tensors, axes = scratch.tensors[_ELEMENTS * i :], fits.axes[s, model, i]
                principal_axes(tensors, windows, axes)
                principal_values(tensors, axes, fits.polarizabilities[s, model, i])
                _linear_std(i, n, axes, work, column, fits.linear_std[s, model, i])

            # Decide whether the data support this many, and whether to try one more.
            freedom = channels * (pairs - _ELEMENTS * n) - 3 * n
            if n == 1 or _earns_its_place(
                fits.chi_square[s, model - 1], chi_square, freedom, channels
            ):
                fits.chosen[s] = n
            if not every_model and _is_noise(chi_square, freedom, 0.0):
                break
