"""A project's settings and members."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from dss_core.display.blocks import Listing
from dss_core.errors import InputError
from dss_core.projects import rules, store
from dss_core.projects.history import Settings
from dss_core.projects.opening import EXAMPLE_ID
from pages._ui.blocks import card
from pages._ui.saving import PROJECT, TYPED_NAME, actor
from pages._ui.stop_settings import (
    FIELDS,
    checklist_fields,
    goal_fields,
    read_settings,
    show_only_the_goal_in_use,
)
from pages._ui.widgets import button, choice, field_row, folded, problem, row
from pages.projects.choosing import CHANGED
from pages.projects.overview import in_view

_ROLES = {
    "analyst": "Analyst",
    "regulator": "Regulator",
    "manager": "Manager",
    "none": "Not a member",
}


def layout() -> Component:
    return html.Div(id="project-settings", className="part")


@callback(Output("project-settings", "children"), Input(PROJECT, "value"))
def show_settings(project_id: str | None) -> list[Component]:
    project = in_view(project_id)
    if project.id == EXAMPLE_ID:
        return []
    fields = [*goal_fields("own", project.settings), *checklist_fields("own", project.settings)]
    save = button(
        "Save the settings",
        "settings-save",
        main=True,
        disabled=not rules.may_add(project, Settings),
    )
    folds = [
        folded(
            "Settings for every unit and submission",
            html.Div(fields, className="fields"),
            row(save),
            html.Div(id="settings-told"),
        )
    ]
    if project.role:
        change = field_row(
            dmc.TextInput(id="member-name", label="Account"),
            choice("member-role", "Role", _ROLES, "analyst"),
            button("Set the role", "member-set", disabled=project.role != "manager"),
        )
        folds.append(folded("Members", html.Div(id="member-list"), change))
    return folds


show_only_the_goal_in_use("own")


@callback(
    Output("settings-told", "children"),
    Output(CHANGED, "data", allow_duplicate=True),
    Input("settings-save", "n_clicks"),
    State(PROJECT, "value"),
    TYPED_NAME,
    State("own-goal", "value"),
    *(State(f"own-{name}", "value") for name in FIELDS),
    prevent_initial_call=True,
)
def save_settings(
    clicks: int | None, project_id: str, typed_name: str, goal: str, *typed: object
) -> tuple[Any, Any]:
    if not clicks:
        return no_update, no_update
    try:
        store.append(
            actor(typed_name),
            project_id,
            Settings(read_settings(goal, dict(zip(FIELDS, typed, strict=True)))),
        )
    except InputError as error:
        return problem(error), no_update
    return html.P(
        "Saved. Submissions already made keep the settings that they had.", role="status"
    ), time.time()


@callback(
    Output("member-list", "children"),
    Input("member-set", "n_clicks"),
    State(PROJECT, "value"),
    State("member-name", "value"),
    State("member-role", "value"),
)
def show_members(
    clicks: int | None, project_id: str, name: str | None, role: str
) -> list[Component | None]:
    fault = None
    try:
        if clicks:
            store.set_role(actor(), project_id, name or "", None if role == "none" else role)
    except InputError as error:
        fault = problem(error)
    rows = [[*pair] for pair in store.member_roles(store.open_project(actor(), project_id)).items()]
    return [
        card(
            Listing(
                "Members",
                ["Account", "Role"],
                rows,
                "Regulators cannot edit data, and only they can accept or return a submission.",
            )
        ),
        fault,
    ]
