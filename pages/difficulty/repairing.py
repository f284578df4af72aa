"""Repairing a fault of the recording, on the analyst's word."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update, set_props
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.survey.repairs import PHRASES, Repair
from pages._ui.widgets import button, done, field_row, live, on_each, problem, told
from pages.difficulty import cached as core
from pages.difficulty.chosen import CHOSEN, UNDO, chosen_site

FOLD = "site-fold"  # that holds the form


def layout() -> Component:
    fields = field_row(
        dmc.Autocomplete(id="repair-what", label="Repair", data=[*PHRASES], value="", w=400),
        dmc.TextInput(id="repair-reason", label="How you know", value="", w=260),
        button("Make the repair", "repair-make"),
        button("Take the last back", "repair-undo"),
    )
    return html.Div([fields, told("repair-told"), live("repairs-made")], className="part")


def suggest(repair: str) -> None:
    """From within a callback: open the form with this repair filled in."""
    set_props(FOLD, {"value": "open"})
    set_props("repair-what", {"value": repair})


@callback(Output("repairs-made", "children"), Output("repair-undo", "disabled"), CHOSEN.input)
def show_repairs(data: object) -> tuple[list[Component], bool]:
    spec = chosen_site(data).spec
    repairs = spec.repairs if spec else ()
    lines = [html.P(f"Repaired: {r.what} ({r.reason}).", className="caption") for r in repairs]
    return [*lines], not repairs


@on_each(
    [Input("repair-make", "n_clicks"), Input("repair-undo", "n_clicks")],
    outputs=[CHOSEN.output, Output("repair-told", "children")],
    states=[CHOSEN.state, State("repair-what", "value"), State("repair-reason", "value")],
)
def change_repairs(source: str, _: int, data: object, what: str, reason: str) -> tuple[Any, Any]:
    chosen = chosen_site(data)
    try:
        if chosen.is_metrics:
            raise InputError("A repair needs soundings. Upload them first.")
        repairs = chosen.files().repairs
        if source == "repair-undo":
            UNDO.offer(chosen, "A repair was taken back.")
            repairs = repairs[:-1]
        else:  # a second press must not reverse a sign again
            repair = Repair(what.strip(), reason.strip())
            repairs = (*(each for each in repairs if each.what != repair.what), repair)
        after = replace(chosen, spec=replace(chosen.files(), repairs=repairs))
        if source == "repair-make":
            core.survey_of(after.as_read())
    except InputError as error:
        return no_update, problem(error, title="Nothing was changed")
    said = done("The soundings are inverted and checked again, and the record keeps the repair.")
    return CHOSEN.write(after), said if source == "repair-make" else None
