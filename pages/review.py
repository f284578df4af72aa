"""Is the claim supported?"""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, clientside_callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import exchange, rules, units
from dss_core.projects.history import Decision
from dss_core.projects.opening import EXAMPLE_ID, open_review, review_choices
from dss_core.projects.review import Review
from dss_core.projects.show import review as view
from dss_core.projects.show.units import revisions
from dss_core.stopdig.entry import ListVerdict
from dss_core.stopdig.show import checklist, reading, settings, summary
from dss_core.stopdig.show.charts import charts
from pages._ui.blocks import card, cards
from pages._ui.saving import TYPED_NAME, actor, name_field
from pages._ui.state import Store
from pages._ui.widgets import (
    REMEMBERED,
    asking,
    button,
    choice,
    cleared_by,
    download,
    field_row,
    live,
    on_each,
    page,
    problem,
    row,
    section,
    synthetic_badge,
    tabs,
    told,
)

PATH, TITLE = "/review", "Review"
_QUESTION = "Is the claim supported?"
_CHOSEN = State("review-choice", "value")
_UNSENT = Store("review-unsent", dict[str, tuple[str, str]])


def layout(id: str | None = None, **_query: object) -> Component:
    try:
        labels = review_choices(actor())
    except InputError as error:
        return page(TITLE, _QUESTION, problem(error))
    if id is not None and str(id) not in labels:
        lost = problem("There is no such submission here, or you are not a member of its project.")
        return page(TITLE, _QUESTION, lost, html.A("See the submissions that you may", href=PATH))
    # A submission that the address names comes before the one that was last looked at.
    memory = {} if id else REMEMBERED
    tools = field_row(
        choice("review-choice", "Submission", labels, id or next(iter(labels)), w=460, **memory),
        button("Recompute", "review-recompute"),
        button("Report as PDF", "review-pdf"),
        button("Project file", "review-export"),
    )
    panels = {
        "Evidence": [live("review-evidence")],
        "Data usability": [live("review-usability")],
        "Revisions": [live("review-revisions")],
        "Inputs, and how they were read": [live("review-inputs")],
        "Your reply": [_reply_fields(), live("review-history")],
    }
    return page(
        TITLE,
        _QUESTION,
        tools,
        told("review-recomputed"),
        live("review-record"),
        tabs("review-tabs", panels),
        dcc.Store(id="review-changed"),
        _UNSENT.component(),
    )


def _reply_fields() -> Component:
    return section(
        "Your reply",
        "Nothing here can be edited or deleted afterwards. The key draws the random validation "
        "digs, which the analyst then digs and submits.",
        field_row(
            name_field(),
            dmc.TextInput(
                id="review-seed", label="Key for validation digs", placeholder="Any word or number"
            ),
            button("Supply the key", "review-supply"),
        ),
        dmc.Textarea(
            id="review-text", label="Comment, or reason for the decision", autosize=True, minRows=2
        ),
        row(
            button("Accept", "review-accepted", main=True),
            button("Return to the analyst", "review-returned"),
            button("Comment only", "review-comment"),
        ),
        told("review-told"),
    )


# The address names the submission in view, and each submission has its own unsent reply.
clientside_callback(
    """(key, unsent) => {
        if (location.search) history.replaceState(null, "", `?id=${encodeURIComponent(key)}`);
        return unsent?.[key] ?? ["", ""];
    }""",
    Output("review-seed", "value"),
    Output("review-text", "value"),
    Input("review-choice", "value"),
    _UNSENT.state,
)
clientside_callback(
    "(seed, text, key, unsent) => ({ ...unsent, [key]: [seed, text] })",
    _UNSENT.output,
    Input("review-seed", "value"),
    Input("review-text", "value"),
    _CHOSEN,
    _UNSENT.state,
    prevent_initial_call=True,
)
cleared_by("review-told", Input("review-choice", "value"))


def _opened(key: str) -> Review:
    return open_review(actor(), key)


@callback(
    *(
        Output(f"review-{name}", "children")
        for name in ("record", "evidence", "usability", "revisions", "inputs", "history")
    ),
    *(
        Output(f"review-{name}", "disabled")
        for name in ("supply", "accepted", "returned", "comment", "export")
    ),
    Input("review-choice", "value"),
    Input("review-changed", "data"),
)
def show_review(key: str, _: object) -> tuple[Any, ...]:
    review = _opened(key)
    steps, today = units.unit_history(review.project, review.unit), review.today
    badge = synthetic_badge() if review.submission.revision.synthetic else None
    record = [
        row(badge, html.Span(view.status_line(review))),
        *map(card, view.claims(review, steps)),
    ]
    evidence = [
        None if today.is_reproduced else card(view.frozen_checklist(review.submission)),
        None if today.is_reproduced or not today.verdict else html.H2("As computed today"),
        _evidence(today.verdict) if today.verdict else None,
    ]
    inputs = _inputs(today.verdict) if today.verdict else problem(today.problem)
    is_example = review.project.id == EXAMPLE_ID
    barred = is_example or not rules.may_add(review.project, Decision)
    decided = barred or rules.has_reply(review.project, review.entry.id, Decision)
    disabled = {
        "supply": barred,
        "accepted": decided,
        "returned": decided,
        "comment": is_example,
        "export": is_example,
    }
    shown = (
        record,
        evidence,
        _usability(review),
        card(revisions(steps)),
        inputs,
        card(view.history(review)),
    )
    return *shown, *disabled.values()


def _evidence(verdict: ListVerdict) -> Component:
    digs, result = verdict.digs, verdict.assessment
    return cards(
        [
            checklist.listing(digs, result),
            summary.sampling(result),
            summary.sensitivity(result),
            summary.published(result),
            settings.listing(result.settings),
            charts(verdict.file, digs, result).get("roc"),
        ]
    )


def _usability(review: Review) -> Component:
    verdict = review.today.verdict
    blocks = [*(verdict.usability.blocks() if verdict else []), *view.of_the_ranking(review)]
    nothing = html.P("The list says nothing of its quality, and has no register of seeds.")
    return cards(blocks) if blocks else nothing


def _inputs(verdict: ListVerdict) -> Component:
    file = verdict.file
    return cards([reading.hashes(file), reading.effects(file), reading.listing(file)])


@callback(
    Output("review-recomputed", "children"),
    Input("review-recompute", "n_clicks"),
    Input("review-choice", "value"),
    prevent_initial_call=True,
)
def recompute(_: int, key: str) -> Component | None:
    if ctx.triggered_id != "review-recompute":
        return None
    review = _opened(key)
    if not (today := review.recompute()).is_reproduced:
        why = view.why_not_reproduced(review.submission, today)
        return problem(why, *view.difference_lines(today), title="The claim is not reproduced")
    return html.P(
        html.Span(
            "Recomputed from the stored files: every figure is reproduced.", className="mark good"
        ),
        role="status",
    )


@on_each(
    [Input(f"review-{name}", "n_clicks") for name in ("supply", "accepted", "returned", "comment")],
    [Input("review-supply-anyway", "n_clicks")],
    outputs=[
        Output("review-told", "children"),
        Output("review-changed", "data"),
        Output("review-text", "value"),
    ],
    states=[_CHOSEN, TYPED_NAME, State("review-seed", "value"), State("review-text", "value")],
)
def reply(source: str, _: int, key: str, typed_name: str, seed: str, text: str) -> tuple[Any, ...]:
    who, action = actor(typed_name), source.removeprefix("review-")
    try:
        review = _opened(key)
        if action in ("supply", "supply-anyway"):
            review.supply_seed(who, seed or "", confirmed=action == "supply-anyway")
            return None, time.time(), no_update
        if action == "comment":
            review.comment(who, text or "")
        else:
            review.decide(who, "accepted" if action == "accepted" else "returned", text or "")
    except rules.NeedsConfirming as question:
        anyway = row(button("Supply it anyway", "review-supply-anyway"))
        return asking([str(question)], anyway), no_update, no_update
    except InputError as error:
        return problem(error), no_update, no_update
    return None, time.time(), ""


@download("review-pdf", _CHOSEN)
def download_report(key: str) -> tuple[str, bytes]:
    return "stop-dig-review.pdf", view.review_report(_opened(key))


@download("review-export", _CHOSEN)
def download_project(key: str) -> tuple[str, bytes]:
    project = _opened(key).project
    return exchange.export_name(project), exchange.export(project)
