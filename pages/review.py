"""Is the claim supported?"""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import exchange, store
from dss_core.projects import show as project_view
from dss_core.projects import units as projects
from dss_core.projects.history import Comment, Decision
from dss_core.projects.opened_review import Review, choices, open_review
from dss_core.stopdig import entry as stop_dig
from dss_core.stopdig.show import summary as view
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
        labels = choices(actor())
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
    result, file, is_example = (
        review.assessment,
        stop_dig.dig_file(review.request.spec),
        review.project.id == projects.EXAMPLE_ID,
    )
    checks, sampling = view.evidence(result)
    shown = [
        row(
            synthetic_badge() if review.request.spec.is_synthetic else None,
            html.Span(review.status_line),
        ),
        problem(*review.differences[:10], title="This version does not reproduce the frozen result")
        if review.differences
        else None,
        card(review.claim),
        cards(
            [
                checks,
                sampling,
                view.sensitivity(result),
                view.model_tables(result)[-1],
                view.settings(result.settings),
                *charts(file, file.digs, result)[1:2],
            ]
        ),
        card(project_view.revisions(review.revisions)),
        folded(
            "Inputs, and how they were read",
            cards([view.hashes(stop_dig.file_hashes(review.request.spec)), view.reading(file)]),
        ),
    ]
    barred = is_example or not review.project.may(Decision)
    decision = review.state.decision
    decided = barred or bool(decision and decision[0].imported_by is None)
    return (
        html.Div(shown, className="page"),
        card(review.history),
        barred,
        decided,
        decided,
        is_example,
        is_example,
    )


@callback(
    Output("review-recomputed", "children"),
    Input("review-recompute", "n_clicks"),
    Input("review-choice", "value"),
    prevent_initial_call=True,
)
def recompute(_: int, key: str) -> Component | None:
    if ctx.triggered_id != "review-recompute":
        return None
    if found := _opened(key).recompute():
        return problem(*found[:20], title=f"{len(found)} figures differ from the frozen result")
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
        result = review.assessment
        sound = result.decision == "stop" and not result.n_failing
        if action == "accepted" and not (sound or text.strip()):
            raise InputError(
                "The verdict or the checklist is not met, so accepting needs a written reason."
            )
        words = (
            store.checked_text("The comment", text, store.MAX_TEXT)
            if text or action != "accepted"
            else ""
        )
        if action == "comment":
            store.append(who, review.project.id, Comment(review.entry.id, words))
        else:
            projects.decide(who, review.project.id, Decision(review.entry.id, action, words))
    except InputError as error:
        return problem(error), no_update, no_update
    return None, time.time(), ""


@download("review-pdf", _CHOSEN)
def download_report(key: str) -> tuple[str, bytes]:
    return "stop-dig-review.pdf", _opened(key).report()


@download("review-export", _CHOSEN)
def download_project(key: str) -> tuple[str, bytes]:
    project = _opened(key).project
    return f"{project.name}.uxodss.zip", exchange.export(project)
