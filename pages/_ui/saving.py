"""Who is acting, which project is in hand, and the panel that saves a page's work to it."""

from collections.abc import Callable, Sequence

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Project
from pages._server.sign_in import account
from pages._ui.widgets import REMEMBERED, button, choice, field_row, folded, problem

# These two fields have the same ID on every page, so the browser remembers them across pages.
TYPED_NAME, PROJECT = State("actor-name", "value"), "project-choice"


def actor(typed_name: str | None = None) -> Actor:
    """A typed name counts only where there are no accounts."""
    return account() or Actor(typed_name or "")


def name_field() -> Component:
    return dmc.TextInput(
        id="actor-name",
        label="Your name",
        value="",
        persistence=True,
        display="none" if account() else "block",
    )


def project_field() -> Component:
    return choice(
        PROJECT,
        "Project",
        store.names(actor()),
        None,
        placeholder="Choose a project",
        nothingFoundMessage="None yet",
        **REMEMBERED,
    )


class SavePanel:
    """`save(actor, project ID, name, state)` stores the work, and returns what to tell the user."""

    def __init__(
        self,
        prefix: str,
        label: str,
        save: Callable[[Actor, str, str, object], str],
        state: State,
        suggest: Callable[[Project], Sequence[str]] = lambda _: (),
    ) -> None:
        self.prefix, self.label = prefix, label

        @callback(
            Output(f"{prefix}-saved", "children"),
            Input(f"{prefix}-to-project", "n_clicks"),
            TYPED_NAME,
            State(PROJECT, "value"),
            State(f"{prefix}-save-as", "value"),
            state,
            prevent_initial_call=True,
        )
        def on_save(
            _: int, typed_name: str, project_id: str | None, name: str, data: object
        ) -> Component:
            try:
                if project_id is None:
                    raise InputError(
                        "Choose a project, or create one on the Projects page. Your work here "
                        "is kept meanwhile."
                    )
                told = save(actor(typed_name), project_id, name or "", data)
            except InputError as error:
                return problem(error)
            return html.P(
                [f"{told} ", dcc.Link("Open the project", href="/projects")], role="status"
            )

        @callback(
            Output(f"{prefix}-save-as", "data"),
            Input(PROJECT, "value"),
            Input(f"{prefix}-saved", "children"),
        )
        def suggest_names(project_id: str | None, _: object) -> Sequence[str]:
            return (
                suggest(store.open_project(actor(), project_id))
                if project_id in store.names(actor())
                else []
            )

    def layout(self) -> Component:
        prefix = self.prefix
        try:
            projects = project_field()
        except InputError as error:  # trying a file needs no project, so it goes on without them
            return folded("Save to a project", problem(error))
        name = dmc.Autocomplete(id=f"{prefix}-save-as", label=self.label, value="", **REMEMBERED)
        fields = field_row(
            projects,
            name,
            name_field(),
            button("Save", f"{prefix}-to-project", main=True),
            dcc.Link("New project", href="/projects"),
        )
        return folded("Save to a project", fields, html.Div(id=f"{prefix}-saved"))
