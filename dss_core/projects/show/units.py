"""A project's units, and a unit's revisions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dss_core.display.blocks import GREY, Answer, Axis, Chart, Figure, Listing, Marked, Series, Tone
from dss_core.display.phrases import count, percent, sentence
from dss_core.errors import name_some
from dss_core.projects.units import Step
from dss_core.stopdig.changes import Changes
from dss_core.stopdig.claim import Claim
from dss_core.stopdig.show.wording import confidence

_TONES: dict[str, Tone] = {
    "stop": "good",
    "continue": "caution",
    "accepted": "good",
    "returned": "caution",
    "overtaken": "bad",
}


@dataclass(frozen=True)
class UnitState:
    name: str
    claim: Claim | None  # of its latest revision, if that can be read
    review: str


def answer(name: str, states: Sequence[UnitState]) -> Answer:
    claims = [state.claim for state in states if state.claim]
    digs = sum(claim.additional_digs or 0 for claim in claims)
    cost = sum((claim.additional_digs or 0) * claim.cost_per_dig for claim in claims)
    n_may_stop = sum(claim.decision == "stop" for claim in claims)
    n_accepted = sum(state.review == "accepted" for state in states)
    n_unknown = len(states) - sum(claim.decision != "no verdict" for claim in claims)
    unknown = f"The digs left and their cost leave out {count(n_unknown, 'unit')} with no verdict."
    return Answer(
        title=name,
        text=(
            f"The model allows digging to stop in {n_may_stop} of "
            f"{count(len(states), 'survey unit')}."
        ),
        tone="good" if n_accepted == len(states) else "neutral",
        figures=[
            Figure("Digs left", f"{digs:,}", "if no further TOI turns up"),
            Figure("Their cost", f"{cost:,.0f}", "not counting validation digs"),
            Figure(
                "TOI found",
                f"{sum(claim.n_toi for claim in claims):,}",
                f"in {sum(claim.n_dug for claim in claims):,} digs",
            ),
            Figure("Units accepted", f"{n_accepted} of {len(states)}"),
        ],
        warnings=[unknown] if n_unknown else [],
    )


def units(states: Sequence[UnitState]) -> Listing:
    rows = [[state.name, *_standing(state.claim), _marked(state.review)] for state in states]
    return Listing(
        "Survey units",
        ["Unit", "Verdict", "Confidence", "Dug", "Digs left", "Cost", "Checklist", "Review"],
        rows,
        wide=True,
    )


def revisions(steps: Sequence[Step]) -> Listing:
    rows: list[list[str | Marked]] = []
    for number, step in enumerate(steps, 1):
        claim, change = step.claim, step.change
        figures = [f"{claim.n_dug:,}", f"{claim.n_toi:,}", confidence(claim)] if claim else [""] * 3
        is_flagged = change.needs_explaining if change else number > 1 or step.problem
        if change:
            described = _describe(change)
        else:
            described = "It cannot be compared." if number > 1 else "The first list."
        rows.append(
            [
                str(number),
                step.entry.at,
                step.entry.attribution,
                *figures,
                Marked("Check", "bad") if is_flagged else "",
                step.problem or described,
            ]
        )
    return Listing(
        "Revisions",
        ["No.", "Saved", "By", "Dug", "TOI", "Confidence", "Flag", "What changed"],
        rows,
        "A changed result, a removed or inserted anomaly, a re-ranking or a moved stop point after "
        "digging began can inflate a confidence, and is marked.",
        wide=True,
    )


def confidence_over_time(steps: Sequence[Step], required: float) -> Chart:
    values = np.array([step.claim and step.claim.confidence_now for step in steps], float)
    names = [f"{number}: {step.entry.at[:10]}" for number, step in enumerate(steps, 1)]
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


def _standing(claim: Claim | None) -> list[str | Marked]:
    if claim is None:
        return [Marked("Cannot be read", "bad"), "", "", "", "", ""]
    verdict = _marked(claim.decision)
    if claim.decision == "stop" and claim.n_failing:
        verdict = Marked("Checks open", "caution")
    digs = claim.additional_digs
    return [
        verdict,
        confidence(claim),
        f"{claim.n_dug:,} of {claim.n_anomalies:,}",
        "" if digs is None else f"{digs:,}",
        "" if digs is None else f"{digs * claim.cost_per_dig:,.0f}",
        f"{claim.n_failing} failing",
    ]


def _marked(word: str) -> Marked:
    return Marked(sentence(word), _TONES.get(word, "neutral"))


def _describe(change: Changes) -> str:
    lists = {
        "Results changed": [f"{c.id} ({c.before} to {c.after})" for c in change.changed_results],
        "Re-ranked after digging began": change.reranked,
        "Added, already dug": change.inserted,
        "Removed": change.removed,
        "New TOI": change.new_toi,
        "Added": change.added,
    }
    sentences = [f"{title}: {name_some(ids)}." for title, ids in lists.items() if ids]
    if change.moved_stop:
        before, after = ("none" if rank is None else f"rank {rank:,}" for rank in change.moved_stop)
        sentences.insert(0, f"The analyst's stop point moved from {before} to {after}.")
    return " ".join([*sentences, f"{count(change.new_digs, 'new dig')}."])
