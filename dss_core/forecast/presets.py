"""Scenarios to start from: an example, and the set-ups of the figures of SERDP MR-2226.

The report's noise and library are not public, so its geometry is recreated but not its numbers.
"""

from typing import Any

from dss_core.forecast.scenario import IDEAL, Neighbours, Normal, Range, Scenario, Target

EXAMPLE = Scenario(
    toi=(Target("37mm", 60, (0.05, 0.3)), Target("81mm", 40, (0.05, 0.4))),
    clutter=(Target("fragments", 1400, (0.02, 0.25)),),
    neighbours=Neighbours(0.2, (0.1, 0.4)),
)

# The receivers are 7 cm above the ground.
_AS_REPORTED: dict[str, Any] = {
    "height_m": 0.02,
    "offset_m": 0,
    "channels": (1, 42),
    "imperfections": IDEAL,
}


def two_objects(depth_m: float, neighbours: Neighbours) -> Scenario:
    """A 37mm with a small ISO beside or above it, as in Figures 1 to 12."""
    return Scenario(
        (Target("37mm", 100, depth_m),),
        (Target("ISO Small", 1400, depth_m),),
        features="L123",
        neighbours=neighbours,
        **_AS_REPORTED,
    )


def look_alike(depth_m: Range, separation_m: Range | Normal) -> Scenario:
    """A 37mm against clutter that is the same but a tenth weaker, as in Figures 13 and 16."""
    toi, clutter = Target("37mm", 100, depth_m), Target("37mm", 1400, depth_m, 0.9)
    beside = Neighbours(1, separation_m, placement="same depth")
    return Scenario((toi,), (clutter,), features="L1", neighbours=beside, **_AS_REPORTED)


PRESETS = {
    "Example: 37mm and 81mm among fragments": EXAMPLE,
    "Figure 6: two objects side by side": two_objects(
        0.25, Neighbours(1, (0.1, 0.3), placement="same depth")
    ),
    "Figure 7: one object above another": two_objects(
        0.3, Neighbours(1, (0.1, 0.2), placement="above")
    ),
    **{
        f"Figure 13: {depth * 100:.0f} cm deep, {gap * 100:.0f} cm apart": look_alike(depth, gap)
        for depth in (0.3, 0.4)
        for gap in (0.1, 0.2)
    },
    "Figure 16: uniform separation": look_alike((0, 0.3), (0.02, 0.4)),
    "Figure 16: normal separation": look_alike((0, 0.3), Normal(0.2, 0.05)),
}
