"""A project's scenarios and difficulty results."""

from typing import Any

from dash import Input, Output, State, callback, no_update
from dash.development.base_component import Component

from dss_core.projects import opening
from dss_core.projects.history import SavedDifficulty, SavedScenario
from pages._ui.saving import PROJECT, actor
from pages._ui.shell import NAVIGATE
from pages._ui.widgets import button, choice, choice_data, field_row, on_each
from pages.difficulty import chosen as site
from pages.projects.choosing import CHANGED, in_view
from pages.scenario import draft as scenario

_KINDS = {SavedScenario: "Scenario", SavedDifficulty: "Difficulty"}


def layout() -> Component:
    return field_row(
        choice("saved-choice", "Scenario or difficulty result", [], None, w=420),
        button("Open", "saved-open"),
    )


@callback(
    Output("saved-choice", "data"),
    Output("saved-choice", "value"),
    Output("saved-open", "disabled"),
    Input(PROJECT, "value"),
    Input(CHANGED, "data"),
)
def list_saved_work(project_id: str | None, _: object) -> tuple[Any, ...]:
    labels = {
        entry.id: f"{_KINDS[type(entry.event)]}: {entry.event.name} ({entry.at[:16]})"
        for entry in reversed(in_view(project_id).entries)
        if isinstance(entry.event, SavedScenario | SavedDifficulty)
    }
    return choice_data(labels), next(iter(labels), None), not labels


@on_each(
    [Input("saved-open", "n_clicks")],
    outputs=[NAVIGATE, scenario.DRAFT.output, site.CHOSEN.output],
    states=[
        State(PROJECT, "value"),
        State("saved-choice", "value"),
        scenario.DRAFT.state,
        site.CHOSEN.state,
    ],
)
def open_saved_work(
    _source: str, _: int, project_id: str, saved_id: str, drafted: object, chosen: object
) -> tuple[Any, ...]:
    project = opening.open_project(actor(), project_id)
    for entry, saved in project.of(SavedScenario):
        if entry.id == saved_id:
            if earlier := scenario.DRAFT.read(drafted):
                scenario.UNDO.offer(earlier, f"{saved.name} replaced your scenario.")
            return "/scenario", scenario.DRAFT.write(scenario.Draft.of(saved.scenario)), no_update
    _entry, result = project.find(SavedDifficulty, saved_id)
    if (before := site.chosen_site(chosen)).is_own_work:
        site.UNDO.offer(before, f"{result.name} replaced the earlier site.")
    opened = site.Chosen(metrics=result.sites, synthetic=result.synthetic)
    return "/difficulty", no_update, site.CHOSEN.write(opened)
