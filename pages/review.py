"""Is the claim supported?"""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update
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
from pages._ui.widgets import (
    REMEMBERED,
    button,
    choice,
    download,
    field_row,
    folded,
    live,
    page,
    problem,
    row,
    section,
    synthetic_badge,
)

PATH, TITLE = "/review", "Review"
_QUESTION = "Is the claim supported?"
_CHOSEN = State("review-choice", "value")


def layout(id: str | None = None, **_query: object) -> Component:
    try:
        labels = review_choices(actor())
    except InputError as error:
        return page(TITLE, _QUESTION, problem(error))
    chosen = id if isinstance(id, str) and id in labels else next(iter(labels))
    tools = field_row(
        choice("review-choice", "Submission", labels, chosen, w=460, **REMEMBERED),
        button("Recompute", "review-recompute"),
        button("Report as PDF", "review-pdf"),
        button("Project file", "review-export"),
    )
    reply = section(
        "Your reply",
        "Nothing here can be edited or deleted afterwards. The seed draws the random validation "
        "digs, which the analyst then digs and submits.",
        field_row(
            name_field(),
            dmc.TextInput(
                id="review-seed", label="Seed for validation digs", placeholder="Any word or number"
            ),
            button("Supply the seed", "review-supply"),
        ),
        dmc.Textarea(
            id="review-text",
            label="Comment, or reason for the decision",
            autosize=True,
            minRows=2,
            debounce=False,
            **REMEMBERED,
            value="",
        ),
        row(
            button("Accept", "review-accepted", main=True),
            button("Return to the analyst", "review-returned"),
            button("Comment only", "review-comment"),
        ),
        html.Div(id="review-told"),
        live("review-history"),
    )
    return page(
        TITLE,
        _QUESTION,
        tools,
        live("review-recomputed", announce=True),
        live("review-record"),
        reply,
        dcc.Store(id="review-changed"),
    )


def _opened(key: str) -> Review:
    return open_review(actor(), key)


@callback(
    Output("review-record", "children"),
    Output("review-history", "children"),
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
    shown = [
        row(badge, html.Span(view.status_line(review))),
        *map(card, view.claims(review, steps)),
        None if today.is_reproduced else card(view.frozen_checklist(review.submission)),
        None if today.is_reproduced or not today.verdict else html.H2("As computed today"),
        _evidence(today.verdict) if today.verdict else None,
        card(revisions(steps)),
        _inputs(today.verdict) if today.verdict else None,
    ]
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
    return html.Div(shown, className="page"), card(view.history(review)), *disabled.values()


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


def _inputs(verdict: ListVerdict) -> Component:
    file = verdict.file
    tables = cards([reading.hashes(file), reading.effects(file), reading.listing(file)])
    return folded("Inputs, and how they were read", tables)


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
        )
    )


@callback(
    Output("review-told", "children"),
    Output("review-changed", "data"),
    Output("review-text", "value"),
    *(
        Input(f"review-{name}", "n_clicks")
        for name in ("supply", "accepted", "returned", "comment")
    ),
    _CHOSEN,
    TYPED_NAME,
    State("review-seed", "value"),
    State("review-text", "value"),
    prevent_initial_call=True,
)
def reply(*arguments: Any) -> tuple[Any, ...]:
    *_, key, typed_name, seed, text = arguments
    who, action = actor(typed_name), ctx.triggered_id.removeprefix("review-")
    try:
        review = _opened(key)
        if action == "supply":
            review.supply_seed(who, seed or "")
            return None, time.time(), no_update
        if action == "comment":
            review.comment(who, text or "")
        else:
            review.decide(who, action, text or "")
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
