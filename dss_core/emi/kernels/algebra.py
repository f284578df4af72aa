"""Linear algebra on matrices so small that a call to LAPACK would cost more than the work."""

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.kernels import inner


@inner
def dot(x: Floats, y: Floats) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@inner
def add_scaled(target: Floats, factor: float, x: Floats) -> None:
    for i in range(len(x)):
        target[i] += factor * x[i]


@inner
def assign(target: Floats, factor: float, x: Floats) -> None:
    for i in range(len(x)):
        target[i] = factor * x[i]


@inner
def clear(target: Floats) -> None:
    for i in range(len(target)):
        target[i] = 0.0


@inner
def orthonormalise(rows: Floats, n: int, triangle: Floats) -> None:
    """Gram-Schmidt on the first n rows, in place: old row j = sum_i triangle[i, j] new row i.

    A row that depends on the others shrinks towards zero, so its coefficient stays finite.
    """
    for j in range(n):
        row = rows[j]
        floor = 1e-18 * dot(row, row) + 1e-290
        for i in range(j):
            triangle[i, j] = dot(rows[i], row)
            add_scaled(row, -triangle[i, j], rows[i])
        triangle[j, j] = np.sqrt(dot(row, row) + floor)
        scale = 1 / triangle[j, j]
        for p in range(len(row)):
            row[p] *= scale


@inner
def back_substitute(triangle: Floats, n: int, values: Floats) -> None:
    """Solve an upper triangular system in place, for each column of `values`."""
    for i in range(n - 1, -1, -1):
        row = values[i]
        for j in range(i + 1, n):
            add_scaled(row, -triangle[i, j], values[j])
        scale = 1 / triangle[i, i]
        for p in range(len(row)):
            row[p] *= scale


@inner
def cholesky(matrix: Floats, n: int, damping: float, triangle: Floats) -> None:
    """Upper factor of the upper half of `matrix`, with `damping` added to its diagonal."""
    for j in range(n):
        for i in range(j + 1):
            value = matrix[i, j]
            for k in range(i):
                value -= triangle[k, i] * triangle[k, j]
            if i < j:
                triangle[i, j] = value / triangle[i, i]
            else:
                triangle[j, j] = np.sqrt(max(value + damping, 1e-14 * abs(matrix[j, j]) + 1e-100))


@inner
def forward_substitute(triangle: Floats, n: int, column: Floats) -> None:
    """Solve the transposed system in place, for one column of shape (n, 1)."""
    for i in range(n):
        for k in range(i):
            column[i, 0] -= triangle[k, i] * column[k, 0]
        column[i, 0] /= triangle[i, i]
