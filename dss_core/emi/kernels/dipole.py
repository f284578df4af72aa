"""The dipole forward model: each datum is H_tx . M . H_rx at the object (MR-2226, eq. 1)."""

from typing import NamedTuple

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.kernels import inner, kernel
from dss_core.emi.kernels.algebra import add_scaled, clear, dot


class Coils(NamedTuple):
    """Polygon loops, transmitters first. Data run over transmitters, then their receivers."""

    corners: Floats  # (corner, xyz) in m
    ends: Ints  # where each loop's corners end
    gains: Floats  # a transmitter's strength, or 1 / area for a receiver
    first_receiver: Ints  # for each transmitter, the first of the loops that listen to it
    receivers: int  # how many listen to each transmitter
    ignored: Floats  # (pattern, pair), orthonormal: taken out of the data, and so of their model


@inner
def _ignore(coils: Coils, row: Floats) -> None:
    for pattern in range(len(coils.ignored)):
        add_scaled(row, -dot(coils.ignored[pattern], row), coils.ignored[pattern])


@inner
def loop_fields(coils: Coils, point: Floats, out: Floats) -> None:
    """Fill out[0], then out[1 + k], with each loop's field and its derivative along axis k.

    By Biot-Savart, a straight wire whose ends are r1 and r2 away from the point gives
    H = (r1 x r2) (|r1| + |r2|) / (4 pi |r1| |r2| (|r1| |r2| + r1 . r2)).
    A closed loop's gradient is symmetric and has no trace, so five of its elements are summed.
    """
    corners, start = coils.corners, 0
    for loop in range(len(coils.ends)):
        end = coils.ends[loop]
        hx = hy = hz = xx = xy = xz = yy = yz = 0.0
        x1, y1, z1 = (
            point[0] - corners[end - 1, 0],
            point[1] - corners[end - 1, 1],
            point[2] - corners[end - 1, 2],
        )
        n1 = np.sqrt(x1 * x1 + y1 * y1 + z1 * z1)
        for corner in range(start, end):
            x2, y2, z2 = (
                point[0] - corners[corner, 0],
                point[1] - corners[corner, 1],
                point[2] - corners[corner, 2],
            )
            n2 = np.sqrt(x2 * x2 + y2 * y2 + z2 * z2)
            total, product = n1 + n2, n1 * n2
            bend = product + x1 * x2 + y1 * y2 + z1 * z2
            inverse = 1 / (total * product * bend)
            f = total * total * inverse
            over_product = total * bend * inverse
            over1, over2 = n2 * over_product, n1 * over_product
            both = product * (bend - total * total) * inverse  # 1 / total - total / bend
            w1, w2 = f * over1 * (both - over1), f * over2 * (both - over2)
            fx, fy, fz = w1 * x1 + w2 * x2, w1 * y1 + w2 * y2, w1 * z1 + w2 * z2
            cx, cy, cz = y1 * z2 - z1 * y2, z1 * x2 - x1 * z2, x1 * y2 - y1 * x2
            hx += f * cx
            hy += f * cy
            hz += f * cz
            xx += cx * fx
            xy += cx * fy - f * (z1 - z2)
            xz += cx * fz + f * (y1 - y2)
            yy += cy * fy
            yz += cy * fz - f * (x1 - x2)
            x1, y1, z1, n1 = x2, y2, z2, n2
        gain = coils.gains[loop] / (4 * np.pi)
        for row, values in enumerate(
            ((hx, hy, hz), (xx, xy, xz), (xy, yy, yz), (xz, yz, -xx - yy))
        ):
            for axis in range(3):
                out[row, axis, loop] = gain * values[axis]
        start = end


@inner
def add_response(
    coils: Coils, m: tuple[float, ...], sent: Floats, heard: Floats, out: Floats
) -> None:
    """Add sent . M . heard for every pair, given (xyz, loop) fields and the tensor's elements."""
    n = coils.receivers
    for tx in range(len(coils.first_receiver)):
        x, y, z = sent[0, tx], sent[1, tx], sent[2, tx]
        mx, my, mz = (
            m[0] * x + m[3] * y + m[4] * z,
            m[3] * x + m[1] * y + m[5] * z,
            m[4] * x + m[5] * y + m[2] * z,
        )
        first = coils.first_receiver[tx]
        hx, hy, hz, pairs = heard[0, first:], heard[1, first:], heard[2, first:], out[tx * n :]
        for rx in range(n):
            pairs[rx] += mx * hx[rx] + my * hy[rx] + mz * hz[rx]


@inner
def response_slopes(coils: Coils, m: tuple[float, ...], fields: Floats, out: Floats) -> None:
    """Fill out[k] with the derivative of a tensor's response along axis k."""
    for k in range(3):
        clear(out[k])
        add_response(coils, m, fields[1 + k], fields[0], out[k])
        add_response(coils, m, fields[0], fields[1 + k], out[k])
        _ignore(coils, out[k])


@inner
def design_rows(coils: Coils, locations: Floats, fields: Floats, rows: Floats) -> None:
    """Fill six rows for each object with G transposed (eq. 4), and `fields` on the way."""
    for i in range(len(locations)):
        loop_fields(coils, locations[i], fields[i])
        for e in range(6):
            unit = (
                1.0 * (e == 0),
                1.0 * (e == 1),
                1.0 * (e == 2),
                1.0 * (e == 3),
                1.0 * (e == 4),
                1.0 * (e == 5),
            )
            clear(rows[6 * i + e])
            add_response(coils, unit, fields[i, 0], fields[i, 0], rows[6 * i + e])
            _ignore(coils, rows[6 * i + e])


@inner
def outer(u: Floats) -> tuple[float, ...]:
    """The tensor of a unit polarizability along u."""
    return u[0] * u[0], u[1] * u[1], u[2] * u[2], u[0] * u[1], u[0] * u[2], u[1] * u[2]


@kernel
def fields_at(coils: Coils, points: Floats) -> Floats:
    """(point, field then three derivatives, xyz, loop)."""
    out = np.empty((len(points), 4, 3, len(coils.ends)))
    for i in range(len(points)):
        loop_fields(coils, points[i], out[i])
    return out


@kernel
def design_at(coils: Coils, locations: Floats) -> Floats:
    rows = np.empty((6 * len(locations), len(coils.first_receiver) * coils.receivers))
    design_rows(coils, locations, np.empty((len(locations), 4, 3, len(coils.ends))), rows)
    return rows


@kernel
def add_soundings(
    coils: Coils,
    counts: Ints,
    locations: Floats,
    axes: Floats,
    curves: Floats,
    which: Ints,
    out: Floats,
) -> None:
    """Add the response of each scene's objects to out[scene]; curves are (curve, axis, channel)."""
    fields, pattern = np.empty((4, 3, len(coils.ends))), np.empty(out.shape[2])
    for scene in range(len(counts)):
        for i in range(counts[scene]):
            loop_fields(coils, locations[scene, i], fields)
            for j in range(3):
                clear(pattern)
                add_response(coils, outer(axes[scene, i, j]), fields[0], fields[0], pattern)
                for t in range(out.shape[1]):
                    add_scaled(out[scene, t], curves[which[scene, i], j, t], pattern)
