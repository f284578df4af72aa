"""Who is acting, which project is in hand, and the panel that saves a page's work to it."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import rules, store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import SavedDifficulty, SavedScenario
from pages._server.sign_in import account
from pages._ui.state import Store
from pages._ui.widgets import (
    REMEMBERED,
    button,
    choice,
    cleared_by,
    done,
    field_row,
    folded,
    problem,
    told,
)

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


def chosen_project(project_id: str | None) -> str:
    if project_id is None:
        raise InputError(
            "Choose a project, or create one on the Projects page. Your work here is kept."
        )
    return project_id


def saved(text: str) -> Component:
    return done(f"{text} ", dcc.Link("Open the project", href="/projects"))


def save_fields(prefix: str, label: str, *below: Component, **name_props: Any) -> Component:
    try:
        projects = project_field()
    except InputError as error:  # trying a file needs no project, so it goes on without them
        return folded("Save to a project", problem(error))
    fields = field_row(
        projects,
        dmc.Autocomplete(id=f"{prefix}-save-as", label=label, value="", **name_props),
        name_field(),
        button("Save", f"{prefix}-to-project", main=True),
        dcc.Link("New project", href="/projects"),
    )
    return folded("Save to a project", fields, told(f"{prefix}-saved"), *below)


class SavePanel:
    """Saves the event that `make(name, work)` gives for the work in a store."""

    def __init__(
        self,
        prefix: str,
        label: str,
        *,
        work: Store[Any],
        make: Callable[[str, object], SavedScenario | SavedDifficulty],
        told_after: str = "Saved.",
    ) -> None:
        self._prefix, self._label = prefix, label
        cleared_by(
            f"{prefix}-saved",
            work.input,
            Input(PROJECT, "value"),
            Input(f"{prefix}-save-as", "value"),
        )

        @callback(
            Output(f"{prefix}-saved", "children"),
            Input(f"{prefix}-to-project", "n_clicks"),
            TYPED_NAME,
            State(PROJECT, "value"),
            State(f"{prefix}-save-as", "value"),
            work.state,
            prevent_initial_call=True,
        )
        def save(
            _: int, typed_name: str, project_id: str | None, name: str, data: object
        ) -> Component:
            try:
                project = store.open_project(actor(), chosen_project(project_id))
                event = make(rules.checked_text(f"“{label}”", name), data)
                if all(entry.event != event for entry in project.entries):
                    store.append(actor(typed_name), project.id, event)
            except InputError as error:
                return problem(error)
            return saved(told_after)

    def layout(self) -> Component:
        return save_fields(self._prefix, self._label, **REMEMBERED)
