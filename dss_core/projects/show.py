"""A project's units, and a unit's revisions."""

from collections.abc import Sequence

import numpy as np

from dss_core.display.blocks import GREY, Answer, Axis, Chart, Figure, Listing, Marked, Series, Tone
from dss_core.display.phrases import count, percent, sentence
from dss_core.errors import name_some
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.changes import Changes

Step = tuple[str, str, Assessment, Changes | None]  # when, who, the assessment, and what changed
UnitState = tuple[str, Assessment, str]  # its name, its latest assessment, and its review


def confidence(result: Assessment) -> str:
    return percent(result.verdict.plan.confidence_now) if result.verdict else "no verdict"


def answer(name: str, states: Sequence[UnitState]) -> Answer:
    results = [result for _, result, _ in states]
    plans = [(result, result.verdict.plan) for result in results if result.verdict]
    digs, cost = (
        sum(plan.additional_digs for _, plan in plans),
        sum(result.cost(plan) for result, plan in plans),
    )
    may_stop, accepted = (
        sum(r.decision == "stop" for r in results),
        sum(status == "accepted" for *_, status in states),
    )
    unknown = len(results) - len(plans)
    return Answer(
        name,
        f"The model allows digging to stop in {may_stop} of {count(len(results), 'survey unit')}.",
        "good" if accepted == len(results) else "neutral",
        [
            Figure("Digs left", f"{digs:,}", "if no further TOI turns up"),
            Figure("Their cost", f"{cost:,.0f}", "not counting validation digs"),
            Figure(
                "TOI found",
                f"{sum(r.counts.toi for r in results):,}",
                f"in {sum(r.counts.dug for r in results):,} digs",
            ),
            Figure("Units accepted", f"{accepted} of {len(results)}"),
        ],
        [f"The totals leave out {count(unknown, 'unit')} with too few TOI for a verdict."]
        * bool(unknown),
    )


def units(states: Sequence[UnitState]) -> Listing:
    tones: dict[str, Tone] = {
        "stop": "good",
        "continue": "caution",
        "accepted": "good",
        "returned": "caution",
        "overtaken": "bad",
    }
    rows: list[list[str | Marked]] = []
    for name, result, status in states:
        plan = result.verdict.plan if result.verdict else None
        rows.append(
            [
                name,
                Marked("Checks open", "caution")
                if result.n_failing and result.decision == "stop"
                else Marked(sentence(result.decision), tones.get(result.decision, "neutral")),
                confidence(result),
                f"{result.counts.dug:,} of {result.counts.anomalies:,}",
                f"{plan.additional_digs:,}" if plan else "",
                f"{result.cost(plan):,.0f}" if plan else "",
                f"{result.n_failing} failing",
                Marked(sentence(status), tones.get(status, "neutral")),
            ]
        )
    return Listing(
        "Survey units",
        ["Unit", "Verdict", "Confidence", "Dug", "Digs left", "Cost", "Checklist", "Review"],
        rows,
        wide=True,
    )


def revisions(steps: Sequence[Step]) -> Listing:
    rows: list[list[str | Marked]] = []
    for number, (at, who, result, change) in enumerate(steps, 1):
        flag = Marked("Check", "bad") if change and change.needs_explaining else ""
        rows.append(
            [
                str(number),
                at,
                who,
                f"{result.counts.dug:,}",
                f"{result.counts.toi:,}",
                confidence(result),
                flag,
                _describe(change) if change else "The first list.",
            ]
        )
    caption = (
        "A changed result, a removed or inserted anomaly, or a re-ranking after digging began "
        "can inflate a "
        "confidence, and is marked."
    )
    return Listing(
        "Revisions",
        ["No.", "Saved", "By", "Dug", "TOI", "Confidence", "Flag", "What changed"],
        rows,
        caption,
        wide=True,
    )


def _describe(change: Changes) -> str:
    lists = {
        "Results changed": change.changed_results,
        "Re-ranked after digging began": change.reranked,
        "Added, already dug": change.inserted,
        "Removed": change.removed,
        "New TOI": change.new_toi,
        "Added": change.added,
    }
    return " ".join(
        [
            *(f"{title}: {name_some(ids)}." for title, ids in lists.items() if ids),
            f"{count(change.new_digs, 'new dig')}.",
        ]
    )


def confidence_over_time(steps: Sequence[Step]) -> Chart:
    values = [
        result.verdict.plan.confidence_now if result.verdict else np.nan
        for _, _, result, _ in steps
    ]
    names = [f"{number}: {at[:10]}" for number, (at, *_) in enumerate(steps, 1)]
    required = steps[-1][2].settings.confidence
    series = [
        Series("bars", "", names, values),
        Series("dashed", f"{percent(required)} required", names, [required] * len(names), GREY),
    ]
    return Chart(
        "Confidence over time",
        Axis("Revision"),
        Axis("Confidence", percent=True, limits=(0, 1.02)),
        series,
        "Each revision, with today's settings.",
        wide=True,
    )
