"""Comparing two fully dug lists of one site."""

from typing import Any

from dash import Input, Output, callback, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.roc import show as view
from dss_core.stopdig import uploaded as stop_dig
from dss_core.stopdig.two_lists import compare_lists
from dss_core.stopdig.uploaded import ListSpec
from pages._ui.blocks import cards
from pages._ui.state import Store
from pages._ui.widgets import button, drop_zone, live, on_each, problem, row, section, uploaded
from pages.stop_dig.in_hand import IN_HAND, in_hand

_PAIR = Store("compare-pair", tuple[ListSpec | None, ListSpec | None])
_SIDES = ("first", "second")


def layout() -> Component:
    return section(
        "Which of two rankings is better?",
        "Both lists must cover the same anomalies, with every result known. If a list raises "
        "questions, answer them in Stop-dig and take it from there.",
        *(
            row(
                drop_zone(f"compare-{side}", f"The {side} list", "CSV, TSV or XLSX"),
                button("Take it from Stop-dig", f"compare-{side}-take"),
            )
            for side in _SIDES
        ),
        live("compare-result"),
        _PAIR.component(),
    )


@on_each(
    *(
        [Input(f"compare-{side}", "data"), Input(f"compare-{side}-take", "n_clicks")]
        for side in _SIDES
    ),
    outputs=[_PAIR.output, Output("compare-first-status", "children")],
    states=[_PAIR.state, IN_HAND.state],
)
def change_pair(source: str, value: Any, data: object, listed: object) -> tuple[Any, None]:
    first, second = _PAIR.read(data) or (None, None)
    spec = in_hand(listed).spec if source.endswith("take") else ListSpec((uploaded(value),))
    return _PAIR.write((spec, second) if "first" in source else (first, spec)), None


@callback(Output("compare-result", "children"), _PAIR.input)
def show_comparison(data: object) -> Component | None:
    specs = [spec for spec in _PAIR.read(data) or () if spec]
    names = [spec.files[0].name if spec.files else "The example" for spec in specs]
    if len(specs) < 2:
        return html.P(f"{names[0]} is loaded. Add the other list.") if specs else None
    try:
        result = compare_lists(*(stop_dig.dig_file(spec).digs for spec in specs))
    except InputError as error:
        return problem(error)
    return cards(
        view.two_lists(
            names if len(set(names)) > 1 else ["The first list", "The second list"], result
        )
    )
