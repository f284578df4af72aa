"""A project's units, their revisions, and what else it holds."""

from typing import Any

from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import opening, review, rules, store, units
from dss_core.projects.history import Project, SavedDifficulty, SavedScenario, Submission
from dss_core.projects.show import units as view
from dss_core.stopdig.uploaded import ListSpec
from pages._ui.blocks import card, cards
from pages._ui.saving import PROJECT, TYPED_NAME, actor
from pages._ui.shell import NAVIGATE
from pages._ui.state import DIG_LIST
from pages._ui.widgets import (
    button,
    choice,
    choice_data,
    field_row,
    live,
    problem,
    row,
    section,
    synthetic_badge,
)
from pages.difficulty.source import CHOSEN, Chosen
from pages.projects.choosing import CHANGED
from pages.scenario.controls import DRAFT
from pages.scenario.draft import Draft
from pages.stop_dig.verdict import DRAW, HANDED_OVER

_KINDS = {SavedScenario: "Scenario", SavedDifficulty: "Difficulty"}


def in_view(project_id: str | None) -> Project:
    """The example, unless the remembered project is one that this user may open."""
    return opening.open_project(actor(), project_id if project_id in store.names(actor()) else None)


def layout() -> Component:
    unit = section(
        "One survey unit",
        "To add a revision, open the unit in Stop-dig, add the new results or list there, and "
        "save it to this project.",
        field_row(
            choice("unit-choice", "Survey unit", [], None),
            button("Open in Stop-dig", "unit-open"),
            button("Submit for review", "unit-submit", main=True),
        ),
        html.Div(id="unit-told"),
        live("unit-history"),
    )
    saved = section(
        "Scenarios and difficulty results",
        "",
        field_row(
            choice("saved-choice", "Saved work", [], None, w=420), button("Open", "saved-open")
        ),
    )
    return html.Div(
        [
            live("project-overview"),
            html.Div(unit, id="project-unit", hidden=True),
            html.Div(saved, id="project-saved", hidden=True),
        ],
        className="page",
    )


def _options(labels: dict[str, str], current: str | None) -> tuple[Any, ...]:
    return (
        choice_data(labels),
        current if current in labels else next(iter(labels), None),
        not labels,
    )


@callback(
    Output("project-overview", "children"),
    Output("unit-choice", "data"),
    Output("unit-choice", "value"),
    Output("project-unit", "hidden"),
    Output("saved-choice", "data"),
    Output("saved-choice", "value"),
    Output("project-saved", "hidden"),
    Output("unit-submit", "disabled"),
    Input(PROJECT, "value"),
    Input(CHANGED, "data"),
    State("unit-choice", "value"),
)
def show_project(project_id: str | None, _: object, unit: str | None) -> tuple[Any, ...]:
    project = in_view(project_id)
    is_example = project.id == opening.EXAMPLE_ID
    states = [
        view.UnitState(
            name, units.latest_step(project, name).claim, review.unit_status(project, name)
        )
        for name in project.units
    ]
    shown: list[Component | None] = [
        row(synthetic_badge(), "Create or import a project to keep your own work.")
        if is_example
        else None
    ]
    if states:
        shown += [card(view.answer(project.name, states)), card(view.units(states))]
    else:
        shown.append(
            html.P(
                [
                    "This project has no dig list yet. Open one in ",
                    dcc.Link("Stop-dig", href="/stop-dig"),
                    ", then choose “Save to a project”.",
                ]
            )
        )
    saved = {
        entry.id: f"{_KINDS[type(entry.event)]}: {entry.event.name} ({entry.at[:16]})"
        for entry in reversed(project.entries)
        if isinstance(entry.event, SavedScenario | SavedDifficulty)
    }
    return (
        shown,
        *_options({name: name for name in project.units}, unit),
        *_options(saved, None),
        is_example or not rules.may_add(project, Submission),
    )


@callback(
    Output("unit-history", "children"),
    Input("unit-choice", "value"),
    Input("project-overview", "children"),
    State(PROJECT, "value"),
)
def show_unit(unit: str | None, _: object, project_id: str | None) -> Component | None:
    project = in_view(project_id)
    if unit not in project.units:
        return None
    steps = units.unit_history(project, str(unit))
    return cards(
        [view.revisions(steps), view.confidence_over_time(steps, project.settings.confidence)]
    )


@callback(
    NAVIGATE,
    Output("unit-told", "children"),
    Input("unit-submit", "n_clicks"),
    State(PROJECT, "value"),
    State("unit-choice", "value"),
    TYPED_NAME,
    DIG_LIST.state,
    prevent_initial_call=True,
)
def submit(
    clicks: int | None, project_id: str, unit: str, typed_name: str, listed: object
) -> tuple[Any, Any]:
    if not clicks:
        return no_update, no_update
    try:
        entry = review.submit(actor(typed_name), project_id, unit, in_hand=DIG_LIST.read(listed))
    except InputError as error:
        return no_update, problem(error)
    return f"/review?id={opening.review_key(project_id, entry)}", None


@callback(
    NAVIGATE,
    DIG_LIST.also_output,
    DRAW.also_output,
    HANDED_OVER.also_output,
    DRAFT.also_output,
    CHOSEN.also_output,
    Input("unit-open", "n_clicks"),
    Input("saved-open", "n_clicks"),
    State(PROJECT, "value"),
    State("unit-choice", "value"),
    State("saved-choice", "value"),
    DIG_LIST.state,
    prevent_initial_call=True,
)
def open_elsewhere(
    _unit: int, _saved: int, project_id: str | None, unit: str, saved_id: str, listed: object
) -> tuple[Any, ...]:
    if not ctx.triggered[0]["value"]:
        return (no_update,) * 6
    project = opening.open_project(actor(), project_id)
    if ctx.triggered_id == "unit-open":
        _, revision = project.latest(unit)
        request, held = units.request_for(project, revision), DIG_LIST.read(listed) or ListSpec()
        handed = (
            DIG_LIST.write(held if units.extends(held, revision) else request.spec),
            DRAW.write(request.settings.validation),
            HANDED_OVER.write(request.settings),
        )
        return "/stop-dig", *handed, no_update, no_update
    if any(entry.id == saved_id for entry, _ in project.of(SavedScenario)):
        return (
            "/scenario",
            *[no_update] * 3,
            DRAFT.write(Draft.of(project.find(SavedScenario, saved_id)[1].scenario)),
            no_update,
        )
    _, result = project.find(SavedDifficulty, saved_id)
    return (
        "/difficulty",
        *[no_update] * 4,
        CHOSEN.write(Chosen(metrics=result.sites, synthetic=result.synthetic)),
    )
