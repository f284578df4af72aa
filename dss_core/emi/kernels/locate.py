"""Object locations by variable projection: the tensors are solved for at every trial location."""

from typing import NamedTuple

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.kernels import inner, kernel
from dss_core.emi.kernels.algebra import (
    add_scaled,
    assign,
    back_substitute,
    cholesky,
    clear,
    dot,
    forward_substitute,
    orthonormalise,
)
from dss_core.emi.kernels.dipole import Coils, design_rows, response_slopes

MAX_OBJECTS = 3
MODES = 4  # temporal singular vectors kept for locating
MAX_OFFSET_M, MAX_DEPTH_M, MAX_STEP_M = 1.5, 3.0, 0.15
# A descent ends when a step gains less than a + b chi^2. These are (a, b).
CLOSELY, ROUGHLY = (0.02, 1e-5), (2.0, 3e-3)


class Work(NamedTuple):
    """Scratch space, allocated once for many soundings."""

    fields: Floats
    basis: Floats  # G, made orthonormal
    triangle: Floats
    modes: Floats  # the data, projected in time
    residual: Floats
    tensors: Floats  # (element, mode)
    slopes: Floats
    overlaps: Floats
    normal: Floats
    factor: Floats
    gradient: Floats
    step: Floats
    trial: Floats


@kernel
def workspace(coils: Coils) -> Work:
    n, pairs = MAX_OBJECTS, len(coils.first_receiver) * coils.receivers
    return Work(
        np.empty((n, 4, 3, len(coils.ends))),
        np.empty((6 * n, pairs)),
        np.empty((6 * n, 6 * n)),
        np.empty((MODES, pairs)),
        np.empty((MODES, pairs)),
        np.empty((6 * n, MODES)),
        np.empty((9 * n, pairs)),
        np.empty((9 * n, 6 * n)),
        np.empty((9 * n, 9 * n)),
        np.empty((3 * n, 3 * n)),
        np.empty((3 * n, 1)),
        np.empty((3 * n, 1)),
        np.empty((n, 3)),
    )


@inner
def project_in_time(data: Floats, vectors: Floats, work: Work) -> None:
    """Keep the leading temporal singular vectors, by subspace iteration from smooth ones."""
    channels = len(data)
    for mode in range(MODES):
        for t in range(channels):
            vectors[mode, t] = (1 - t / channels) ** (3 * mode)
    for sweep in range(3):
        orthonormalise(vectors, MODES, work.triangle)
        for mode in range(MODES):
            clear(work.modes[mode])
            for t in range(channels):
                add_scaled(work.modes[mode], vectors[mode, t], data[t])
        if sweep < 2:
            orthonormalise(work.modes, MODES, work.triangle)
            for mode in range(MODES):
                for t in range(channels):
                    vectors[mode, t] = dot(work.modes[mode], data[t])


@inner
def factorise(coils: Coils, locations: Floats, work: Work) -> None:
    design_rows(coils, locations, work.fields, work.basis)
    orthonormalise(work.basis, 6 * len(locations), work.triangle)


@inner
def cost_at(coils: Coils, locations: Floats, work: Work) -> float:
    """The chi-square of the projected data that no tensors at these locations can explain."""
    factorise(coils, locations, work)
    cost = 0.0
    for mode in range(MODES):
        residual = work.residual[mode]
        assign(residual, 1.0, work.modes[mode])
        for row in range(6 * len(locations)):
            work.tensors[row, mode] = dot(work.basis[row], residual)
            add_scaled(residual, -work.tensors[row, mode], work.basis[row])
        cost += dot(residual, residual)
    return cost


@inner
def add_projected_products(work: Work, n_slopes: int, n_rows: int) -> None:
    """Add <P v_i, P v_j> for the slopes v to the upper half of work.normal, with P = I - G G+."""
    for i in range(n_slopes):
        for row in range(n_rows):
            work.overlaps[i, row] = dot(work.slopes[i], work.basis[row])
        for j in range(i + 1):
            shared = dot(work.overlaps[i, :n_rows], work.overlaps[j, :n_rows])
            work.normal[j, i] += dot(work.slopes[i], work.slopes[j]) - shared


@inner
def _linearise(coils: Coils, n: int, work: Work) -> None:
    """Gauss-Newton terms at the last `cost_at`, with Kaufman's Jacobian."""
    m = work.tensors
    back_substitute(work.triangle, 6 * n, m)
    for k in range(3 * n):
        clear(work.normal[k])
        work.gradient[k, 0] = 0.0
    for mode in range(MODES):
        for i in range(n):
            e = 6 * i
            tensor = (
                m[e, mode],
                m[e + 1, mode],
                m[e + 2, mode],
                m[e + 3, mode],
                m[e + 4, mode],
                m[e + 5, mode],
            )
            response_slopes(coils, tensor, work.fields[i], work.slopes[3 * i :])
        add_projected_products(work, 3 * n, 6 * n)
        for k in range(3 * n):
            work.gradient[k, 0] += dot(work.slopes[k], work.residual[mode])


@inner
def _try_step(locations: Floats, damping: float, work: Work) -> float:
    """Put a damped step into work.trial, and return the fall in cost that it promises."""
    size = 3 * len(locations)
    cholesky(work.normal, size, damping, work.factor)
    for k in range(size):
        work.step[k, 0] = work.gradient[k, 0]
    forward_substitute(work.factor, size, work.step)
    back_substitute(work.factor, size, work.step)
    promise = 0.0
    for i in range(len(locations)):
        step = work.step[3 * i :, 0]
        shrink = min(
            1.0, MAX_STEP_M / (np.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2) + 1e-30)
        )
        for k in range(3):
            low, high = (-MAX_DEPTH_M, 0.0) if k == 2 else (-MAX_OFFSET_M, MAX_OFFSET_M)
            work.trial[i, k] = min(max(locations[i, k] + shrink * step[k], low), high)
            promise += step[k] * work.gradient[3 * i + k, 0]
    return promise


@inner
def descend(coils: Coils, locations: Floats, work: Work, within: tuple[float, float]) -> float:
    """Levenberg-Marquardt from `locations`, in place. Returns the cost reached."""
    n = len(locations)
    cost, damping = cost_at(coils, locations, work), 1e-3
    for _ in range(50):
        _linearise(coils, n, work)
        for k in range(2, 3 * n, 3):
            if locations[k // 3, 2] == 0 and work.gradient[k, 0] > 0:  # held down by the ground
                work.normal[k, k] *= 1e12
        enough = within[0] + within[1] * cost
        for _ in range(8):
            # The cost over a square metre sets the damping's scale, so it fades as the fit closes.
            if not _try_step(locations, damping * cost * 1e3, work) > enough:
                return cost
            trial = cost_at(coils, work.trial[:n], work)
            if trial < cost:
                break
            damping *= 8
        else:
            return cost
        for i in range(n):
            assign(locations[i], 1.0, work.trial[i])
        cost, fall, damping = trial, cost - trial, damping / 5
        if fall < enough:
            break
    return cost
