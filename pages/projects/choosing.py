"""Choosing, creating, importing and exporting a project."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.display.phrases import count
from dss_core.errors import InputError
from dss_core.projects import exchange, opening, rules, store
from dss_core.projects.history import Project
from dss_core.survey.formats.soundings import MAX_BYTES
from pages._ui.saving import PROJECT, TYPED_NAME, actor, name_field, project_field
from pages._ui.widgets import (
    button,
    choice_data,
    done,
    download,
    drop_zone,
    field_row,
    on_each,
    problem,
    told,
    uploaded,
)

CHANGED = "project-changed"  # a store that makes the page read the project again
REREAD = Output(CHANGED, "data", allow_duplicate=True)


def in_view(project_id: str | None) -> Project:
    """The example, unless the remembered project is one that this user may open."""
    return opening.open_project(actor(), project_id if project_id in _labels() else None)


def _labels() -> dict[str, str]:
    archived = store.names(actor(), archived=True)
    return store.names(actor()) | {key: f"{name} (archived)" for key, name in archived.items()}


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
            told("project-told"),
            dcc.Store(id=CHANGED),
        ],
        className="part",
    )


@callback(
    Output(PROJECT, "data"),
    Output(PROJECT, "value"),
    Input(CHANGED, "data"),
    State(PROJECT, "value"),
)
def list_projects(changed: dict[str, Any] | None, project_id: str | None) -> tuple[Any, Any]:
    labels, wanted = _labels(), (changed or {}).get("open", project_id)
    return choice_data(labels), wanted if wanted in labels else store.last_worked_on(actor())


def reread(**news: str) -> dict[str, Any]:
    """For `REREAD`. `open` names a project to turn to."""
    return {"at": time.time(), **news}


@on_each(
    [Input("project-create", "n_clicks")],
    [Input("project-upload", "data")],
    outputs=[REREAD, Output("project-told", "children"), Output("project-name", "value")],
    states=[State("project-name", "value"), TYPED_NAME],
)
def add_project(source: str, upload: Any, name: str, typed_name: str) -> tuple[Any, ...]:
    who = actor(typed_name)
    try:
        if source == "project-create":
            project = store.create(who, rules.checked_text("“New project”", name))
            return reread(open=project.id), None, ""
        rules.checked_text("Your name, which the import is recorded under,", who.name)
        project, added = exchange.import_project(who, upload["name"], uploaded(upload).path())
    except InputError as error:
        return no_update, problem(error), no_update
    text = f"Imported {project.name}: {count(added, 'new item')} of history."
    if project.role:
        text += f" Your role here is {project.role}; “Name and members” sets roles."
    return reread(open=project.id), done(text), no_update


@download("project-export", State(PROJECT, "value"))
def export_project(project_id: str | None) -> tuple[str, bytes]:
    if project_id is None:
        raise InputError("Choose a project first.")
    project = store.open_project(actor(), project_id)
    return exchange.export_name(project), exchange.export(project)
