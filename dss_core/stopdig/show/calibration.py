"""Replays of stopping rules as tables and charts."""

from collections.abc import Sequence

import numpy as np

from dss_core.display.blocks import BLUE, GREY, PALETTE, Answer, Axis, Block, Chart, Listing, Series
from dss_core.display.phrases import percent, rate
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
        _holds(regular, mixed, trial, chosen),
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


def _holds(regular: Tally, mixed: Tally, trial: Trial, chosen: float) -> Answer:
    """A miss rate is too high only if its whole interval of sampling error is."""
    at, allowed = (0, trial.confidences.index(chosen)), 1 - chosen

    def in_words(tally: Tally) -> str:
        low, high = (rate(ends[at]) for ends in tally.miss_interval())
        return (
            f"{tally.misses[at]:,.0f} of {tally.lists:,} "
            f"({rate(tally.misses[at] / tally.lists)}, or {low} to {high} within sampling error)"
        )

    def is_too_high(tally: Tally) -> bool:
        return bool(tally.miss_interval()[0][at] > allowed)

    text = (
        f"Stopping at {percent(chosen)} allows the goal to be missed at {rate(allowed)} of sites. "
        f"It was missed at {in_words(regular)} simulated sites like yours. With one site in five "
        f"irregular, it was missed at {in_words(mixed)}."
    )
    notes = ["This checks the verdict from ranks alone, with no synthetic seeds."]
    if is_too_high(regular):
        return Answer("The confidence is overstated on sites like yours", text, "bad", notes=notes)
    if is_too_high(mixed):
        title = "The confidence holds on sites like yours, unless they are irregular"
        return Answer(title, text, "caution", notes=notes)
    if regular.miss_interval()[1][at] > allowed:
        title = "The confidence is borne out on sites like yours, within sampling error"
        return Answer(title, text, "neutral", notes=notes)
    return Answer("The confidence holds on sites like yours", text, "good", notes=notes)
