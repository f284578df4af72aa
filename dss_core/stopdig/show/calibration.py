"""Replays of stopping rules as tables and charts."""

from collections.abc import Sequence

import numpy as np

from dss_core.display.blocks import BLUE, GREY, PALETTE, Axis, Block, Chart, Listing, Series
from dss_core.display.phrases import percent
from dss_core.stopdig.calibration import RULES, Tally, Trial


def replay_tables(rows: Sequence[tuple[str, Tally]], trial: Trial) -> list[Listing]:
    def cell(tally: Tally, i: int, j: int) -> str:
        miss, digs, share = (
            sums[i, j] / tally.lists for sums in (tally.misses, tally.digs, tally.shares)
        )
        return f"{miss:.1%} / {digs:,.0f} / {share:.2f}"

    return [
        Listing(
            f"At {percent(confidence)} confidence that {trial.goal}",
            ["Site", "Lists", *(RULES[rule] for rule in trial.rules)],
            [
                [name, f"{t.lists:,}", *(cell(t, i, j) for i in range(len(trial.rules)))]
                for name, t in rows
            ],
            "Miss rate / mean digs / share of the list dug. A miss is a finished list that "
            "fails the goal.",
            wide=True,
        )
        for j, confidence in enumerate(trial.confidences)
    ]


def sites_like_mine(regular: Tally, mixed: Tally, trial: Trial, chosen: float) -> list[Block]:
    """The trial's first rule is the verdict."""
    stated = np.array(trial.confidences)
    low, high = regular.miss_interval()
    achieved = [
        Series("dashed", "As stated", stated, stated, GREY),
        Series("band", "", stated, 1 - high[0], BLUE, 1 - low[0]),
        Series(
            "dashed",
            "Verdict, one site in five irregular",
            stated,
            1 - mixed.misses[0] / mixed.lists,
        ),
    ]
    digs = []
    for i, rule in enumerate(trial.rules):
        achieved.append(
            Series("line", RULES[rule], stated, 1 - regular.misses[i] / regular.lists, PALETTE[i])
        )
        digs.append(
            Series("line", RULES[rule], stated, regular.digs[i] / regular.lists, PALETTE[i])
        )
    axis = Axis("Stated confidence", percent=True)
    rows = [("Simulated, binormal", regular), ("Simulated, one in five irregular", mixed)]
    return [
        replay_tables(rows, trial)[trial.confidences.index(chosen)],
        Chart(
            "Stated against achieved confidence",
            axis,
            Axis("Met the goal", percent=True),
            achieved,
            "A rule can be trusted where it lies on or above the dashed grey line. The band is "
            "the verdict's sampling error.",
        ),
        Chart(
            "Digs for that confidence",
            axis,
            Axis("Mean digs"),
            digs,
            "On the binormal simulated sites.",
        ),
    ]
