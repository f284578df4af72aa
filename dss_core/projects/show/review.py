"""A submission as its reviewer sees it. The claim is always worded from its frozen figures."""

from dataclasses import replace
from functools import partial

import msgspec

from dss_core.display.blocks import Answer, Block, Figure, Listing, Sections
from dss_core.display.document import document
from dss_core.display.phrases import count, percent, sentence
from dss_core.errors import name_all
from dss_core.projects import rules, store, units
from dss_core.projects.history import Comment, Decision, Seed, Submission
from dss_core.projects.rankings import record_of
from dss_core.projects.review import Recomputed, Review
from dss_core.projects.show.units import revisions
from dss_core.stopdig.claim import METHOD, Claim
from dss_core.stopdig.show import checklist, report, settings, wording
from dss_core.survey.show import record as record_view

_SET_ASIDE = {
    "overtaken": "Overtaken by a new TOI",
    "withdrawn": "Withdrawn",
    "disputed": "The decisions conflict",
}


def status_line(review: Review) -> str:
    entry, submission = review.entry, review.submission
    ids = [each.id for each, _ in review.project.revisions(review.unit)]
    text = (
        f"Revision {ids.index(submission.revision_id) + 1} of {len(ids)}, submitted {entry.at} by "
        f"{entry.attribution}, with uxo-dss {submission.version}."
    )
    decided = [
        f"{sentence(decision.outcome)} {entry.at} by {entry.attribution}."
        for entry, decision in review.decisions
    ]
    awaits = "It awaits a decision." if review.status == "submitted" else None
    return " ".join(filter(None, [text, *decided, awaits, set_aside(review)]))


def set_aside(review: Review) -> str | None:
    """Why the frozen claim, whatever it says, cannot be relied on now."""
    match review.status:
        case "overtaken" | "returned" if review.later_toi:
            return f"It has since been OVERTAKEN by new TOI: {name_all(review.later_toi)}."
        case "withdrawn":
            return "Its revision has since been WITHDRAWN."
        case "disputed":
            return "Two copies of the project hold CONFLICTING decisions. Submit it again."
    return None


def withdrawn_finds(review: Review) -> str | None:
    held = {
        "TOI that this claim does not count": review.withdrawn_toi,
        "checks that this claim leaves out": review.withdrawn_safeguards,
    }
    told = [
        f"A withdrawn revision holds {what}: {name_all(names)}."
        for what, names in held.items()
        if names
    ]
    return " ".join([*told, "The unit's revisions give the reason."]) if told else None


def claims(review: Review, steps: list[units.Step]) -> list[Block]:
    """The frozen claim and, if today's method gives other figures, those beside it."""
    today = review.today
    frozen = _answer(review.submission.claim, review.unit)
    warnings = [*_warnings(review, steps), *frozen.warnings]
    title = f"{review.unit}, as submitted: {wording.title(review.submission.claim)}"
    if why := set_aside(review):
        title = f"{review.unit}: {_SET_ASIDE.get(review.status, _SET_ASIDE['overtaken'])}"
        text = f"{why} As submitted, it said: {frozen.text}"
        frozen = replace(frozen, title=title, text=text, tone="bad")
    if today.is_reproduced:
        return [replace(frozen, warnings=warnings)]
    blocks: list[Block] = [
        replace(
            frozen,
            title=title,
            tone="bad",
            warnings=[why_not_reproduced(review.submission, today), *warnings],
        )
    ]
    if today.verdict:
        blocks.append(_answer(today.verdict.assessment.claim, "Computed today"))
        rows = [[each.figure, _text(each.frozen), _text(each.now)] for each in today.differences]
        blocks.append(Listing("Figures that differ", ["Figure", "Submitted", "Today"], rows))
    return blocks


def why_not_reproduced(submission: Submission, today: Recomputed) -> str:
    if today.problem:
        return f"This version cannot compute the claim again. {today.problem}"
    if submission.claim.method != METHOD:
        return (
            f"These figures were frozen under method {submission.claim.method}. Today's method, "
            f"{METHOD}, gives others."
        )
    return "These figures do not follow from the stored files, though the method is the same."


def difference_lines(today: Recomputed) -> list[str]:
    return [
        f"{each.figure}: frozen as {_text(each.frozen)}, now {_text(each.now)}"
        for each in today.differences
    ]


def frozen_checklist(submission: Submission) -> Listing:
    titles = checklist.titles(submission.settings)
    rows = [
        (checklist.marked(status), titles[name]) for name, status in submission.claim.checks.items()
    ]
    return Listing("Checklist, as submitted", ["Result", "Check"], rows)


def history(review: Review) -> Listing:
    own = {entry.id for entry, _ in review.project.submissions(review.unit)}
    rows = []
    for entry in review.project.entries:
        if getattr(entry.event, "submission_id", entry.id) not in own:
            continue
        match entry.event:
            case Submission():
                what = "Submitted (this submission)" if entry == review.entry else "Submitted"
            case Seed(draw=draw):
                what = (
                    f"Supplied the key “{draw.seed}”, for {draw.size:,} digs after rank "
                    f"{draw.after_rank:,}"
                )
            case Decision(outcome=outcome, text=text):
                what = f"{sentence(outcome)}. {text}"
            case Comment(text=text):
                what = f"Commented: {text}"
        rows.append([entry.at, entry.attribution, what])
    return Listing("History", ["When", "Who", "What"], rows, wide=True)


def of_the_ranking(review: Review) -> list[Block]:
    """How the list was ranked, if the project keeps the record of that."""
    record = record_of(review.submission.revision, partial(store.content, review.project))
    return record_view.blocks(record) if record else []


def review_report(review: Review) -> bytes:
    submission, steps = review.submission, units.unit_history(review.project, review.unit)
    opening: list[Block | str] = [status_line(review), *claims(review, steps)]
    if not review.today.is_reproduced:
        opening.append(frozen_checklist(submission))
    record = [history(review), revisions(steps)]
    sections: Sections = [
        ("", opening),
        ("Provenance", [*record, settings.listing(submission.settings)]),
    ]
    if verdict := review.today.verdict:
        if not review.today.is_reproduced:
            opening.append("All that follows was computed today.")
        sections = report.sections(
            verdict.file,
            verdict.digs,
            verdict.assessment,
            opening=opening,
            history=record,
            of_the_ranking=of_the_ranking(review),
        )
    subject = f"{review.project.name}: {review.unit}"
    return document(report.TITLE, subject, sections, synthetic=submission.revision.synthetic)


def _answer(claim: Claim, subject: str) -> Answer:
    """The model's confidence and the assumption-free bound, side by side but apart."""
    bound = Figure("With no model", "no bound", "no validation digs yet")
    if claim.sample:
        bound = Figure(
            "With no model",
            f"at most {claim.sample.most_left:,} left",
            f"at {percent(claim.confidence_required)}, from random digs",
        )
    figures = [
        Figure("By the model", wording.confidence(claim), f"confidence that {claim.goal}"),
        bound,
        Figure("Checklist", f"{claim.n_failing} failing", f"of {len(claim.checks)} checks"),
        *wording.digs_left(claim),
        wording.found(claim),
    ]
    answer = wording.answer(claim)
    return replace(answer, title=f"{subject}: {answer.title}", figures=figures)


def _warnings(review: Review, steps: list[units.Step]) -> list[str]:
    found = list(filter(None, [withdrawn_finds(review)]))
    if any(step.needs_explaining for step in steps):
        found.append(
            "Results, ranks, the analyst's stop point or the anomalies listed were changed after "
            "digging began; see the revisions."
        )
    if any(step.problem for step in steps):
        found.append("A revision cannot be read by this version, so its changes are unchecked.")
    if len(review.stop_ranks_set) > 1:
        ranks = ", then ".join("none" if r is None else f"{r:,}" for r in review.stop_ranks_set)
        found.append(f"The project's stop rank was moved after digging began: {ranks}.")
    if (verdict := review.today.verdict) and (failed := verdict.usability.failed):
        found.append(f"{count(len(failed), 'quality objective')} failed; see the data usability.")
    draw = review.submission.settings.validation
    if draw and draw not in review.project.draws(review.unit):
        found.append("The key of the validation sample did not come from a reviewer.")
    for entry, decision in review.decisions:
        if rules.is_same_name(entry.imported_by or "", review.entry.author):
            found.append(
                "The decision came in a file that the submitter imported. The reviewer's own "
                "copy is the proof of it."
            )
        if decision.outcome == "accepted" and not (decision.text or review.submission.claim.is_met):
            found.append("The claim is not met, yet it was accepted with no reason given.")
    return found


def _text(figure: object) -> str:
    return msgspec.json.encode(figure).decode()[:80]
