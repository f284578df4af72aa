"""The axes that charts of polarizabilities share."""

from dss_core.arrays import Floats
from dss_core.display.blocks import Axis

TIME = Axis("Time (ms)", log=True)
AXIS_NAMES = ("L1", "L2", "L3")


def polarizability_axis(curves: Floats) -> Axis:
    return Axis(
        "Polarizability",
        log=True,
        limits=(max(curves.min() / 5, curves.max() / 1e6), curves.max() * 3),
    )
