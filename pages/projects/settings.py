"""A project's settings, for every unit and submission."""

from typing import Any

from dash import Input, Output, State, callback, clientside_callback, html, no_update, set_props
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import changing_settings, rules
from dss_core.projects.changing_settings import SettingsClash
from dss_core.projects.history import Settings
from dss_core.projects.opening import EXAMPLE_ID
from dss_core.projects.show import changes as view
from dss_core.stopdig.settings import StopSettings
from pages._ui.blocks import cards
from pages._ui.labels import in_page_words
from pages._ui.owned_fields import OwnedFields
from pages._ui.saving import PROJECT, TYPED_NAME, actor
from pages._ui.state import Store
from pages._ui.stop_settings import (
    FIELDS,
    checklist_fields,
    goal_fields,
    quality_fields,
    read_settings,
    show_only_the_goal_in_use,
)
from pages._ui.widgets import button, done, live, on_each, problem, row, told
from pages.projects.choosing import CHANGED, REREAD, in_view, reread

_FORM = OwnedFields("settings-form", Input(PROJECT, "value"))
_SHOWN = Store("settings-shown", tuple[str, StopSettings], "memory")  # and of which project
_TYPED = [State("own-goal", "value"), *(State(f"own-{name}", "value") for name in FIELDS)]


def layout() -> Component:
    return html.Div(
        [
            *_FORM.layout("part"),
            told("settings-told"),
            live("settings-history"),
            _SHOWN.component(),
        ],
        className="part",
    )


show_only_the_goal_in_use("own")


@callback(
    *_FORM.outputs,
    _SHOWN.output,
    Output("settings-history", "children"),
    Input(PROJECT, "value"),
    Input(CHANGED, "data"),
    _SHOWN.state,
)
def show_settings(project_id: str | None, _: object, shown: object) -> tuple[Any, ...]:
    """The form is drawn again only if the settings have changed, so that what is typed stays."""
    project = in_view(project_id)
    history = cards([view.settings_history(changing_settings.changes(project))])
    if (before := _SHOWN.read(shown)) == (project.id, project.settings):
        return no_update, project_id, no_update, history
    if before and before[0] != project.id:
        set_props("settings-told", {"children": None})
    fields = [*goal_fields("own", project.settings), *checklist_fields("own", project.settings)]
    is_barred = project.id == EXAMPLE_ID or not rules.may_add(project, Settings)
    form = [
        html.P("These hold for every unit, and for each new submission.", className="caption"),
        html.Div(fields, className="fields"),
        html.H3("Limits of the quality objectives"),
        html.Div(quality_fields("own", project.settings), className="fields"),
        row(button("Save the settings", "settings-save", main=True, disabled=is_barred)),
    ]
    return form, project_id, _SHOWN.write((project.id, project.settings)), history


@on_each(
    [Input("settings-save", "n_clicks")],
    outputs=[Output("settings-told", "children"), REREAD],
    states=[_SHOWN.state, TYPED_NAME, *_TYPED],
)
def save_settings(
    _source: str, _: int, data: object, typed_name: str, goal: str, *typed: object
) -> tuple[Any, Any]:
    project_id, shown = _SHOWN.need(data)
    try:
        wanted = read_settings(goal, dict(zip(FIELDS, typed, strict=True)))
        changing_settings.change(actor(typed_name), project_id, shown=shown, wanted=wanted)
    except SettingsClash as clash:
        theirs = [view.setting_changed(each) for each in clash.changes]
        return problem(clash, *theirs, "The form now shows their settings."), reread()
    except InputError as error:
        return problem(in_page_words(error, FIELDS)), no_update
    return done("Saved. Submissions already made keep the settings that they had."), reread()


# "Saved" goes at the next edit. Drawing the form again is no edit, and leaves no field in focus.
clientside_callback(
    """() => document.activeElement.matches("#settings-form input")
        ? null : dash_clientside.no_update""",
    Output("settings-told", "children", allow_duplicate=True),
    *(Input(each.component_id, "value") for each in _TYPED),
    prevent_initial_call=True,
)
