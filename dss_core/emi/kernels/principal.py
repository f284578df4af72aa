"""From a tensor at each channel to principal polarizabilities, and their misfit to a library."""

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.kernels import inner, kernel
from dss_core.emi.kernels.algebra import add_scaled, clear
from dss_core.emi.kernels.dipole import outer

WINDOWS = 3


@inner
def principal_axes(tensors: Floats, windows: Floats, axes: Floats) -> None:
    """Jointly diagonalise the tensor's sums over early, middle and late channels (Cardoso 1996).

    `axes` gets one unit vector a row, the strongest first. `windows` is (WINDOWS, 3, 3) scratch.
    """
    n = tensors.shape[1]
    for w in range(WINDOWS):
        for e, (i, j) in enumerate(((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))):
            total = 0.0
            for value in tensors[e, w * n // WINDOWS : (w + 1) * n // WINDOWS]:
                total += value
            windows[w, i, j] = windows[w, j, i] = total
    for i in range(3):
        for j in range(3):
            axes[i, j] = i == j
    for _ in range(20):
        largest = 0.0
        for p, q in ((0, 1), (0, 2), (1, 2)):
            on = off = 0.0
            for w in range(WINDOWS):
                split, cross = windows[w, p, p] - windows[w, q, q], 2 * windows[w, p, q]
                on += split * split - cross * cross
                off += 2 * split * cross
            # The best angle is a quarter of atan2(off, on); halve it twice without trigonometry.
            half = on + np.sqrt(on * on + off * off)
            if half > 1e-12 * abs(on):
                tangent = off / (half + np.sqrt(half * half + off * off))
            else:
                tangent = 1.0 * (on < 0)
            cosine = 1 / np.sqrt(1 + tangent * tangent)
            _rotate(windows, axes, p, q, cosine, tangent * cosine)
            largest = max(largest, abs(tangent))
        if largest < 1e-4:
            break
    for p, q in ((0, 1), (1, 2), (0, 1)):
        lead = 0.0
        for w in range(WINDOWS):
            lead += windows[w, p, p] - windows[w, q, q]
        if lead < 0:
            _rotate(windows, axes, p, q, 0.0, 1.0)


@inner
def _rotate(windows: Floats, axes: Floats, p: int, q: int, c: float, s: float) -> None:
    r = 3 - p - q
    for w in range(WINDOWS):
        m = windows[w]
        pp, qq, pq, pr, qr = m[p, p], m[q, q], m[p, q], m[p, r], m[q, r]
        m[p, p] = c * c * pp + 2 * c * s * pq + s * s * qq
        m[q, q] = pp + qq - m[p, p]
        m[p, q] = m[q, p] = (c * c - s * s) * pq + c * s * (qq - pp)
        m[p, r] = m[r, p] = c * pr + s * qr
        m[q, r] = m[r, q] = c * qr - s * pr
    for k in range(3):
        axes[p, k], axes[q, k] = c * axes[p, k] + s * axes[q, k], c * axes[q, k] - s * axes[p, k]


@inner
def principal_values(tensors: Floats, axes: Floats, out: Floats) -> None:
    for j in range(3):
        clear(out[j])
        for e, weight in enumerate(outer(axes[j])):
            add_scaled(out[j], weight * (1 + (e > 2)), tensors[e])


@kernel
def library_misfits(logs: Floats, library: Floats) -> Floats:
    """Mean squared difference between each row of log polarizabilities and each library row."""
    out = np.empty((len(logs), len(library)))
    for i in range(len(logs)):
        for item in range(len(library)):
            total = 0.0
            for k in range(logs.shape[1]):
                total += (logs[i, k] - library[item, k]) ** 2
            out[i, item] = total / logs.shape[1]
    return out
