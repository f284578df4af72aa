"""Polarizability curves: the built-in library, users' own, and a spread of clutter."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from scipy.special import ndtri

from dss_core.arrays import Floats
from dss_core.emi.munition_types import type_key
from dss_core.errors import InputError, check_range, look_up
from dss_core.records import Record

FRAGMENTS = "fragments"
FRAGMENTS_BASIS = "an illustrative spread of sizes, shapes and decays, not measured"


@dataclass(frozen=True)
class Decays:
    """An axisymmetric item with L(t) = k t^-beta exp(-t / gamma), in the built-in units."""

    name: str
    basis: str
    axial: tuple[float, float, float]
    transverse: tuple[float, float, float]

    def curves(self, time_ms: Floats) -> Floats:
        if not (0.01 <= time_ms[0] <= 2 and 0.3 <= time_ms[-1] <= 50):
            raise InputError(
                f"The gates run from {time_ms[0]:g} to {time_ms[-1]:g} ms, too far from the 0.1 "
                "to 8 ms that the built-in items describe. Check the unit of time."
            )
        k, beta, gamma = np.array([self.axial, self.transverse, self.transverse]).T
        return decay(k, beta, gamma, time_ms)


class MeasuredItem(Record, frozen=True):
    """A user's item. `to_built_in` multiplies its values into the built-in units."""

    name: str
    time_ms: tuple[float, ...]
    L1: tuple[float, ...]
    L2: tuple[float, ...]
    L3: tuple[float, ...]
    to_built_in: float | None = None

    def check(self) -> None:
        check_curves(f"'{self.name}'", self.time_ms, self.L1, self.L2, self.L3)
        if self.to_built_in is not None:
            check_range("to_built_in", self.to_built_in, 1e-30, 1e30)

    @property
    def basis(self) -> str:
        return "supplied by the user"

    def curves(self, time_ms: Floats) -> Floats:
        found = [
            resample(f"'{self.name}'", self.time_ms, axis, time_ms)
            for axis in (self.L1, self.L2, self.L3)
        ]
        return (self.to_built_in or 1) * np.array(found)


def check_curves(name: str, time_ms: tuple[float, ...], *curves: tuple[float, ...]) -> None:
    if len(time_ms) < 2 or any(len(curve) != len(time_ms) for curve in curves):
        raise InputError(f"{name} needs a value at each of two or more times.")
    if not np.all(np.diff(time_ms, prepend=0) > 0):
        raise InputError(f"The times of {name} must be positive and must not repeat or fall.")
    if not np.all((np.array(curves) > 1e-40) & (np.array(curves) < 1e40)):
        raise InputError(f"The values of {name} must all be above zero.")


def resample(
    name: str, known_ms: tuple[float, ...], values: tuple[float, ...], time_ms: Floats
) -> Floats:
    """Interpolate in log-log. Gates may overhang by 2%, which allows for rounding."""
    if time_ms[0] < known_ms[0] / 1.02 or time_ms[-1] > known_ms[-1] * 1.02:
        raise InputError(
            f"{name} covers {known_ms[0]:g} to {known_ms[-1]:g} ms, but the sensor's gates run "
            f"from {time_ms[0]:g} to {time_ms[-1]:g} ms. Check the unit of time, or give the "
            "sensor's own gates."
        )
    return np.asarray(np.exp(np.interp(np.log(time_ms), np.log(known_ms), np.log(values))))


def decay(k: Floats, beta: Floats, gamma_ms: Floats, time_ms: Floats) -> Floats:
    return np.asarray(
        k[..., None] * np.exp(-beta[..., None] * np.log(time_ms) - time_ms / gamma_ms[..., None])
    )


@cache
def built_in_items() -> dict[str, Decays]:
    text = (files("dss_core.emi") / "data" / "polarizability_decays.csv").read_text("utf-8")
    rows = {(row["item"], row["axis"]): row for row in csv.DictReader(text.splitlines())}

    def shape(name: str, axis: str) -> tuple[float, float, float]:
        row = rows[name, axis]
        return float(row["k"]), float(row["beta"]), float(row["gamma_ms"])

    return {
        name: Decays(
            name,
            f"approximate: {row['basis']}, extrapolated beyond {row['fitted_to_ms']} ms",
            shape(name, "axial"),
            shape(name, "transverse"),
        )
        for (name, _), row in rows.items()
    }


@lru_cache(1024)
def nominal_size(name: str) -> float | None:
    """L1 at 0.5 ms over a 37mm's: the built-in namesake's, or else by the cube of the calibre.

    >>> nominal_size("37mm M63"), round(nominal_size("40 mm"), 2), nominal_size("grenade")
    (1.0, 1.26, None)
    """
    axial = {
        type_key(each): float(item.curves(np.array([0.5]))[0, 0])
        for each, item in built_in_items().items()
    }
    if (kind := type_key(name)) in axial:
        return axial[kind] / axial["37mm"]
    calibre = re.fullmatch(r"([\d.]+)(mm|-in)", kind)
    return (float(calibre[1]) * (1 if calibre[2] == "mm" else 25.4) / 37) ** 3 if calibre else None


def find_item(name: str, own: Sequence[MeasuredItem] = ()) -> Decays | MeasuredItem | None:
    """None stands for the spread of fragments. A user's item hides a built-in namesake."""
    theirs: dict[str, Decays | MeasuredItem | None] = {item.name: item for item in own}
    return look_up("item", name, theirs | {FRAGMENTS: None} | built_in_items() | theirs)


def fragments(time_ms: Floats) -> Floats:
    """(1024, axis, channel): slivers to plates, mostly smaller and faster than a 37mm."""
    z = ndtri(
        np.random.default_rng(2226).permuted(
            np.tile((np.arange(1024) + 0.5) / 1024, (10, 1)), axis=1
        )
    )
    size = 0.2 * np.exp(1.1 * z[0])
    second = np.exp(-np.abs(1.0 + 0.7 * z[1]))
    k = size * np.array([np.ones(1024), second, second * np.exp(-np.abs(0.6 * z[2]))])
    beta = np.array([[0.95], [1.25], [1.3]]) + 0.15 * z[3] + 0.12 * z[4:7]
    gamma = 2.0 * (size / 0.2) ** 0.25 * np.exp(0.6 * z[7] + 0.3 * np.array([0 * z[8], z[8], z[9]]))
    return decay(k.T, beta.T, gamma.T, time_ms)
