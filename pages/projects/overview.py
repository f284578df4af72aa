"""Where each of a project's units stands."""

from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component

from dss_core.projects import opening
from dss_core.projects.show import units as view
from pages._ui.blocks import card
from pages._ui.saving import PROJECT
from pages._ui.widgets import live, row, synthetic_badge
from pages.projects.choosing import CHANGED, in_view


def layout() -> Component:
    return live("project-overview")


@callback(Output("project-overview", "children"), Input(PROJECT, "value"), Input(CHANGED, "data"))
def show_project(project_id: str | None, _: object) -> list[Component]:
    project, shown = in_view(project_id), []
    if project.id == opening.EXAMPLE_ID:
        shown.append(row(synthetic_badge(), "Create or import a project to keep your own work."))
    if project.is_archived:
        text = "This project is archived, and cannot be changed. “Name and members” brings it back."
        shown.append(html.P(text, className="warning"))
    if states := view.unit_states(project):
        return [*shown, card(view.answer(project.name, states)), card(view.units(states))]
    how: list[str | Component] = [
        "This project has no dig list yet. Open one in ",
        dcc.Link("Stop-dig", href="/stop-dig"),
        ", then choose “Save to a project”.",
    ]
    return [*shown, html.P(how)]
