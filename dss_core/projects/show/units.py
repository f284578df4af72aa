"""A project's units, and a unit's revisions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dss_core.display.blocks import GREY, Answer, Axis, Chart, Figure, Listing, Marked, Series, Tone
from dss_core.display.phrases import count, percent, sentence
from dss_core.errors import name_all, name_some
from dss_core.projects.history import Project
from dss_core.projects.review import IN_CONFLICT, unit_status
from dss_core.projects.units import Step, latest_step
from dss_core.stopdig.changes import Changes
from dss_core.stopdig.claim import Claim
from dss_core.stopdig.show.wording import confidence

_TONES: dict[str, Tone] = {
    "stop": "good",
    "continue": "caution",
    "accepted": "good",
    "returned": "caution",
    "overtaken": "bad",
    "disputed": "bad",
    "withdrawn": "caution",
    IN_CONFLICT: "bad",
}


@dataclass(frozen=True)
class UnitState:
    name: str
    claim: Claim | None  # of its latest revision, if that can be read
    review: str
    is_in_conflict: bool = False  # then it has no claim


def unit_states(project: Project) -> list[UnitState]:
    def state(unit: str) -> UnitState:
        is_in_conflict = len(project.lineage(unit).heads) > 1
        claim = None if is_in_conflict else latest_step(project, unit).claim
        return UnitState(unit, claim, unit_status(project, unit), is_in_conflict)

    return [*map(state, project.units)]


def answer(name: str, states: Sequence[UnitState]) -> Answer:
    claims = [state.claim for state in states if state.claim]
    digs = sum(claim.n_digs_left or 0 for claim in claims)
    cost = sum((claim.n_digs_left or 0) * claim.cost_per_dig for claim in claims)
    n_may_stop = sum(claim.decision == "stop" for claim in claims)
    n_accepted = sum(state.review == "accepted" for state in states)
    n_unknown = len(states) - sum(claim.decision != "no verdict" for claim in claims)
    unknown = f"The digs left and their cost leave out {count(n_unknown, 'unit')} with no verdict."
    conflicts = [
        f"Two copies of {state.name} disagree. Open it in Stop-dig and save it, to settle that."
        for state in states
        if state.is_in_conflict
    ]
    return Answer(
        title=name,
        text=(
            f"The model allows digging to stop in {n_may_stop} of "
            f"{count(len(states), 'survey unit')}."
        ),
        tone="good" if n_accepted == len(states) else "neutral",
        figures=[
            Figure("Digs left", f"{digs:,}", "with the checklist's, if no further TOI turns up"),
            Figure("Their cost", f"{cost:,.0f}"),
            Figure(
                "TOI found",
                f"{sum(claim.n_toi for claim in claims):,}",
                f"in {sum(claim.n_dug for claim in claims):,} digs",
            ),
            Figure("Units accepted", f"{n_accepted} of {len(states)}"),
        ],
        warnings=[*conflicts, unknown] if n_unknown else [],
    )


def units(states: Sequence[UnitState]) -> Listing:
    rows = [[state.name, *_standing(state), _marked(state.review)] for state in states]
    return Listing(
        "Survey units",
        ["Unit", "Verdict", "Confidence", "Dug", "Digs left", "Cost", "Checklist", "Review"],
        rows,
        wide=True,
    )


def revisions(steps: Sequence[Step]) -> Listing:
    rows: list[list[str | Marked]] = []
    for number, step in enumerate(steps, 1):
        claim = step.claim
        figures = [f"{claim.n_dug:,}", f"{claim.n_toi:,}", confidence(claim)] if claim else [""] * 3
        when, who = step.entry.at, step.entry.attribution
        rows.append([str(number), when, who, *figures, _flag(step), _what_changed(step, number)])
    return Listing(
        "Revisions",
        ["No.", "Saved", "By", "Dug", "TOI", "Confidence", "Flag", "What changed"],
        rows,
        "A changed result, a removed or inserted anomaly, a re-ranking or a moved stop point after "
        "digging began can inflate a confidence, and is marked.",
        wide=True,
    )


def confidence_over_time(steps: Sequence[Step], required: float) -> Chart:
    standing = {number: step for number, step in enumerate(steps, 1) if not step.withdrawal}
    values = np.array([s.claim and s.claim.confidence_now for s in standing.values()], float)
    names = [f"{number}: {step.entry.at[:10]}" for number, step in standing.items()]
    series = [
        Series("bars", "", names, values),
        Series("dashed", f"{percent(required)} required", names, [required] * len(names), GREY),
    ]
    return Chart(
        "Confidence over time",
        Axis("Revision"),
        Axis("Confidence", percent=True, limits=(0, 1.02)),
        series,
        "Each revision that is not withdrawn, with today's settings.",
        wide=True,
    )


def _standing(state: UnitState) -> list[str | Marked]:
    if (claim := state.claim) is None:
        why = "Two versions" if state.is_in_conflict else "Cannot be read"
        return [Marked(why, "bad"), "", "", "", "", ""]
    verdict = _marked(claim.decision)
    if claim.decision == "stop" and claim.n_failing:
        verdict = Marked("Checks open", "caution")
    digs = claim.n_digs_left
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


def _flag(step: Step) -> str | Marked:
    if step.withdrawal:
        return Marked("Withdrawn", "caution")
    is_unchecked = step.problem or None in step.changes.values() or step.builds_on_withdrawn
    return Marked("Check", "bad") if is_unchecked or step.needs_explaining else ""


def _what_changed(step: Step, number: int) -> str:
    parts = []
    if step.withdrawal:
        entry, withdrawal = step.withdrawal
        parts.append(f"Withdrawn {entry.at} by {entry.attribution}: “{withdrawal.text}”")
    elif step.builds_on_withdrawn:
        parts.append("It builds on a withdrawn revision, and what it kept of that still counts.")
    parts += [step.note, step.problem or ("" if step.changes else "The first list.")]
    for parent, change in ({} if step.problem else step.changes).items():
        if [*step.changes] != [number - 1]:
            parts.append(f"Since revision {parent}:")
        parts.append(_describe(change) if change else "It cannot be compared.")
    return " ".join(filter(None, parts))


def _describe(change: Changes) -> str:
    unexplained = [name for name in change.reranked if name not in change.reasons]
    lists: dict[str, Sequence[str]] = {
        "Results changed": [f"{c.id} ({c.before} to {c.after})" for c in change.changed_results],
        "Re-ranked after digging began": unexplained,
        "Added, already dug": change.inserted,
        "Removed": change.removed,
        "New TOI": change.new_toi,
        "Added": change.added,
        "Planted seeds added": change.seeds_gained,
    }
    sentences = [f"{title}: {name_some(ids)}." for title, ids in lists.items() if ids]
    sentences[:0] = [f"{name} was {why.rstrip('.')}." for name, why in change.reasons.items()]
    if change.library_gained:
        sentences.insert(0, f"Ranked again, with {name_all(change.library_gained)} in the library.")
    if change.lost_safeguards:
        sentences.insert(0, f"DROPPED from the record: {name_all(change.lost_safeguards)}.")
    if change.dropped_toi:
        sentences.insert(0, f"TOI DROPPED: {name_all(change.dropped_toi)}.")
    if change.moved_stop:
        before, after = ("none" if rank is None else f"rank {rank:,}" for rank in change.moved_stop)
        sentences.insert(0, f"The analyst's stop point moved from {before} to {after}.")
    return " ".join([*sentences, f"{count(change.new_digs, 'new dig')}."])
