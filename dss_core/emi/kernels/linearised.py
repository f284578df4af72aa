"""What an inversion would return, drawn from its linearisation about the truth.

With V_k = (dG/dr_k) m and P = I - G G+, the location error has covariance [<P V_k, P V_l>]^-1. It
shifts the tensors by -G+ V_k dr_k, alike in every channel, on top of the noise term G+ e.
"""

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.kernels import inner, kernel
from dss_core.emi.kernels.algebra import (
    add_scaled,
    assign,
    back_substitute,
    cholesky,
    clear,
    dot,
    forward_substitute,
)
from dss_core.emi.kernels.dipole import Coils, outer, response_slopes
from dss_core.emi.kernels.locate import (
    MAX_OBJECTS,
    Work,
    add_projected_products,
    factorise,
    workspace,
)
from dss_core.emi.kernels.principal import WINDOWS, principal_axes, principal_values

LINEAR, INVERSE_SIXTH, JOINT = range(3)


@inner
def _location_factor(
    coils: Coils,
    axes: Floats,
    curves: Floats,
    which: Ints,
    work: Work,
    information: Floats,
) -> None:
    """Factor the information on locations into work.factor. Slope 9 i + 3 j + k is the
    derivative along k of the response of object i's axis j."""
    n = len(axes)
    for i in range(n):
        for j in range(3):
            response_slopes(coils, outer(axes[i, j]), work.fields[i], work.slopes[9 * i + 3 * j :])
    for row in range(9 * n):
        clear(work.normal[row])
    add_projected_products(work, 9 * n, 6 * n)  # eq. 10 solves for the tensors again
    for row in range(3 * n):
        clear(information[row])
    for a in range(3 * n):
        for b in range(3 * n):
            shared = dot(curves[which[a // 3], a % 3], curves[which[b // 3], b % 3])
            for k in range(3):
                for m in range(3):
                    u, v = 3 * a + k, 3 * b + m
                    information[a // 3 * 3 + k, b // 3 * 3 + m] += (
                        shared * work.normal[min(u, v), max(u, v)]
                    )
    cholesky(information, 3 * n, 0.0, work.factor)


@inner
def _location_spread(n: int, work: Work, out: Floats) -> None:
    """Standard deviations of the coordinates: row norms of the inverse factor."""
    for k in range(3 * n):
        for m in range(3 * n):
            work.step[m, 0] = k == m
        forward_substitute(work.factor, 3 * n, work.step)
        total = 0.0
        for m in range(3 * n):
            total += work.step[m, 0] ** 2
        out[k // 3, k % 3] = np.sqrt(total)


@inner
def _project_noise(
    noise: Floats, curves: Floats, which: Ints, n: int, work: Work, tensors: Floats
) -> None:
    """Push one real noise sounding through the linearised estimator, which is eq. 2 by sampling."""
    for t in range(len(noise)):
        for row in range(6 * n):
            tensors[row, t] = dot(work.basis[row], noise[t])
    for k in range(3 * n):
        work.step[k, 0] = 0.0
    stacked = work.residual[0]
    for a in range(3 * n):
        curve = curves[which[a // 3], a % 3]
        clear(stacked)
        for t in range(len(noise)):
            add_scaled(stacked, curve[t], noise[t])
        for row in range(6 * n):
            add_scaled(stacked, -dot(curve, tensors[row]), work.basis[row])
        for k in range(3):
            work.step[a // 3 * 3 + k, 0] += dot(work.slopes[3 * a + k], stacked)
    forward_substitute(work.factor, 3 * n, work.step)


@inner
def _shift_tensors(curves: Floats, which: Ints, n: int, work: Work, tensors: Floats) -> None:
    """Subtract Q' V dr, for the location error dr in work.step, from tensors in the basis Q."""
    for a in range(3 * n):
        for row in range(6 * n):
            shift = 0.0
            for k in range(3):
                shift += work.overlaps[3 * a + k, row] * work.step[a // 3 * 3 + k, 0]
            add_scaled(tensors[row], -shift, curves[which[a // 3], a % 3])


@kernel
def variance_from_locations(
    coils: Coils, locations: Floats, axes: Floats, curves: Floats
) -> Floats:
    """The variance that location errors add to each polarizability: diag(J cov(r) J').

    Arrays run over (scene, object, ...), and the result is shaped like `curves`. It is summed over
    the columns of a factor of cov(r), each of which is one independent error.
    """
    n, channels = curves.shape[1], curves.shape[3]
    work, information = workspace(coils), np.empty((3 * MAX_OBJECTS, 3 * MAX_OBJECTS))
    tensors, shift = np.empty((6 * MAX_OBJECTS, channels)), np.empty((3, channels))
    variance, which = np.zeros(curves.shape), np.arange(n)
    for scene in range(len(curves)):
        factorise(coils, locations[scene], work)
        _location_factor(coils, axes[scene], curves[scene], which, work, information)
        for error in range(3 * n):
            for k in range(3 * n):
                work.step[k, 0] = k == error
            back_substitute(work.factor, 3 * n, work.step)
            for row in range(6 * n):
                clear(tensors[row])
            _shift_tensors(curves[scene], which, n, work, tensors)
            back_substitute(work.triangle, 6 * n, tensors)
            for i in range(n):
                principal_values(tensors[6 * i :], axes[scene, i], shift)
                for j in range(3):
                    for t in range(channels):
                        variance[scene, i, j, t] += shift[j, t] ** 2
    return variance


@kernel
def spread_along(
    coils: Coils, locations: Floats, axes: Floats, curves: Floats, directions: Floats
) -> Floats:
    """For one scene, each object's error of location along its unit vector h: sqrt(h' cov h)."""
    n = len(locations)
    work, information = workspace(coils), np.empty((3 * MAX_OBJECTS, 3 * MAX_OBJECTS))
    factorise(coils, locations, work)
    _location_factor(coils, axes, curves, np.arange(n), work, information)
    spread = np.empty(n)
    for i in range(n):
        for k in range(3 * n):
            work.step[k, 0] = directions[i, k % 3] if k // 3 == i else 0.0
        forward_substitute(work.factor, 3 * n, work.step)
        spread[i] = np.sqrt(dot(work.step[: 3 * n, 0], work.step[: 3 * n, 0]))
    return spread


@kernel
def draw_estimates(
    coils: Coils,
    counts: Ints,
    locations: Floats,
    axes: Floats,
    curves: Floats,
    which: Ints,
    method: int,
    height_m: float,
    noise: Floats,
    white: bool,
    picks: Ints,
    spread: Floats,
    out: Floats,
) -> None:
    """Fill out[scene, draw, object] with principal polarizabilities, and `spread` with the
    standard deviations of each location.

    Draw d of a scene uses noise[picks[scene, d]]. That is a whole sounding, or, if `white`, just
    independent normals: a row for each tensor element and a last row for the locations.
    """
    channels = curves.shape[2]
    work, information = workspace(coils), np.empty((3 * MAX_OBJECTS, 3 * MAX_OBJECTS))
    tensors, windows = np.empty((6 * MAX_OBJECTS, channels)), np.empty((WINDOWS, 3, 3))
    found_axes = np.empty((3, 3))
    for scene in range(len(counts)):
        n, kinds = counts[scene], which[scene]
        factorise(coils, locations[scene, :n], work)
        _location_factor(coils, axes[scene, :n], curves, kinds, work, information)
        _location_spread(n, work, spread[scene])
        for draw in range(picks.shape[1]):
            sample = noise[picks[scene, draw]]
            if white:
                for row in range(6 * n):
                    assign(tensors[row], 1.0, sample[row, :channels])
                for k in range(3 * n):
                    work.step[k, 0] = sample[-1, k]
            else:
                _project_noise(sample, curves, kinds, n, work, tensors)
            back_substitute(work.factor, 3 * n, work.step)
            if method == JOINT:
                _shift_tensors(curves, kinds, n, work, tensors)
            back_substitute(work.triangle, 6 * n, tensors)
            for i in range(n):
                scale = 1.0
                if method == INVERSE_SIXTH:  # eq. 11, with r taken from the sensor's centre
                    true = moved = 0.0
                    for k in range(3):
                        along = locations[scene, i, k] - height_m * (k == 2)
                        true += along**2
                        moved += (along + work.step[3 * i + k, 0]) ** 2
                    scale = (moved / true) ** 3
                for j in range(3):
                    for e, weight in enumerate(outer(axes[scene, i, j])):
                        add_scaled(tensors[6 * i + e], scale * weight, curves[kinds[i], j])
                principal_axes(tensors[6 * i :], windows, found_axes)
                principal_values(tensors[6 * i :], found_axes, out[scene, draw, i])
