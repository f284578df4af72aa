"""Finding the factor to the built-in units, from a sounding over a known item."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html, no_update
from dash.development.base_component import Component

from dss_core.emi.library import built_in_items
from dss_core.errors import InputError
from dss_core.survey.entry import units_factor
from pages._ui.widgets import button, choice, done, field_row, on_each, problem, told
from pages.difficulty import cached as core
from pages.difficulty.chosen import CHOSEN, chosen_site, new_drawing


def layout() -> Component:
    fields = field_row(
        dmc.TextInput(id="known-id", label="ID of a sounding over a known item", value="", w=260),
        choice("known-item", "That item", [*built_in_items()], "ISO Small"),
        button("Find the factor", "known-find"),
    )
    return html.Div([fields, told("known-told")], className="part")


@on_each(
    [Input("known-find", "n_clicks")],
    outputs=[CHOSEN.output, Output("known-told", "children")],
    states=[CHOSEN.state, State("known-id", "value"), State("known-item", "value")],
)
def find_factor(_source: str, _clicks: int, data: object, name: str, item: str) -> tuple[Any, Any]:
    chosen = chosen_site(data)
    try:
        if chosen.is_metrics:
            raise InputError("That needs soundings or polarizabilities. Upload them first.")
        unscaled = replace(chosen, typed=chosen.typed | {"to_built_in": ""})
        factor = units_factor(core.survey_of(unscaled.as_read()), name, item)
    except InputError as error:
        return no_update, problem(error)
    typed = chosen.typed | {"to_built_in": f"{factor:g}"}
    said = done(f"The factor is {factor:g}. It is only as good as the approximate built-in curves.")
    return CHOSEN.write(replace(chosen, typed=typed, drawing=new_drawing())), said
