"""A project's name, whether it is archived, and its members."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from dss_core.display.blocks import Listing
from dss_core.errors import InputError
from dss_core.projects import members, rules, store
from dss_core.projects.history import Archived, Renamed
from dss_core.projects.opening import EXAMPLE_ID
from pages._ui.blocks import card
from pages._ui.saving import PROJECT, TYPED_NAME, actor
from pages._ui.widgets import button, choice, field_row, live, on_each, problem, told
from pages.projects.choosing import CHANGED, REREAD, in_view, reread

_ROLES = {
    "analyst": "Analyst",
    "regulator": "Regulator",
    "manager": "Manager",
    "none": "Not a member",
}


def layout() -> Component:
    change_a_role = field_row(
        dmc.TextInput(id="member-name", label="Account", value=""),
        choice("member-role", "Role", _ROLES, "analyst"),
        button("Set the role", "member-set"),
    )
    return html.Div(
        [
            field_row(
                dmc.TextInput(id="project-new-name", label="The project's name", value=""),
                button("Rename", "project-rename"),
                button("Archive", "project-archive"),
            ),
            html.Div(
                [live("member-list"), change_a_role], id="members", className="part", hidden=True
            ),
            told("managing-told"),
        ],
        className="part",
    )


@callback(
    output={
        "name": Output("project-new-name", "value"),
        "archive": Output("project-archive", "children"),
        "barred": [
            Output(name, "disabled") for name in ("project-rename", "project-archive", "member-set")
        ],
        "members": Output("member-list", "children"),
        "no_accounts": Output("members", "hidden"),
    },
    inputs=[Input(PROJECT, "value"), Input(CHANGED, "data")],
)
def show_project(project_id: str | None, _: object) -> dict[str, Any]:
    project = in_view(project_id)
    roles, is_example = members.roles(project), project.id == EXAMPLE_ID
    listing = Listing(
        "Members",
        ["Account", "Role"],
        [[*pair] for pair in roles.items()],
        "Regulators cannot edit data, and only they can accept or return a submission.",
    )
    return {
        "name": project.name,
        "archive": "Bring it back" if project.is_archived else "Archive",
        "barred": [
            *(is_example or not rules.may_add(project, kind) for kind in (Renamed, Archived)),
            not members.may_manage(project, roles),
        ],
        "members": card(listing),
        "no_accounts": project.role is None,
    }


@on_each(
    [Input(name, "n_clicks") for name in ("project-rename", "project-archive", "member-set")],
    outputs=[REREAD, Output("managing-told", "children")],
    states=[
        State(PROJECT, "value"),
        TYPED_NAME,
        State("project-new-name", "value"),
        State("project-archive", "children"),
        State("member-name", "value"),
        State("member-role", "value"),
    ],
)
def manage(
    source: str,
    _: int,
    project_id: str,
    typed_name: str,
    new_name: str,
    archive_label: str,
    account: str,
    role: str,
) -> tuple[Any, Any]:
    who = actor(typed_name)
    try:
        if source == "project-rename":
            store.append(who, project_id, Renamed(new_name.strip()))
        elif source == "project-archive":
            store.append(who, project_id, Archived(is_archived=archive_label == "Archive"))
        else:
            members.set_role(who, project_id, account, None if role == "none" else role)
    except InputError as error:
        return no_update, problem(error)
    return reread(), None
