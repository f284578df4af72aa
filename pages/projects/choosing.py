"""Choosing, creating, importing and exporting a project."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.display.phrases import count
from dss_core.errors import InputError
from dss_core.projects import exchange, rules, store
from dss_core.survey.formats.soundings import MAX_BYTES
from pages._ui.saving import PROJECT, TYPED_NAME, actor, name_field, project_field
from pages._ui.widgets import button, choice_data, download, drop_zone, field_row, problem, uploaded

CHANGED = "project-changed"  # a store that makes the page read the project again


def layout() -> Component:
    return html.Div(
        [
            field_row(
                project_field(),
                button("Export", "project-export"),
                dmc.TextInput(id="project-name", label="New project", placeholder="Its name"),
                button("Create", "project-create"),
                name_field(),
                drop_zone(
                    "project-upload",
                    "Import a project file",
                    "It merges with your copy, if you have one",
                    MAX_BYTES,
                ),
            ),
            html.Div(id="project-told"),
            dcc.Store(id=CHANGED),
        ],
        className="part",
    )


@callback(
    Output(PROJECT, "data"),
    Output(PROJECT, "value"),
    Output("project-told", "children"),
    Output(CHANGED, "data"),
    Input("project-create", "n_clicks"),
    Input("project-upload", "data"),
    State("project-name", "value"),
    TYPED_NAME,
    prevent_initial_call=True,
)
def add_project(_: int, upload: Any, name: str, typed_name: str) -> tuple[Any, ...]:
    who = actor(typed_name)
    try:
        if ctx.triggered_id == "project-create":
            project, told = store.create(who, name), None
        else:
            rules.checked_text("Your name, which the import is recorded under,", who.name)
            project, added = exchange.import_project(who, upload["name"], uploaded(upload).path())
            told = html.P(
                f"Imported {project.name}: {count(added, 'new item')} of history.", role="status"
            )
    except InputError as error:
        return no_update, no_update, problem(error), no_update
    return (
        choice_data(store.names(who)),
        project.id,
        told,
        time.time(),
    )


@download("project-export", State(PROJECT, "value"))
def export_project(project_id: str | None) -> tuple[str, bytes]:
    if project_id is None:
        raise InputError("Choose a project first.")
    project = store.open_project(actor(), project_id)
    return exchange.export_name(project), exchange.export(project)
