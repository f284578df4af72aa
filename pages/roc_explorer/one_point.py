"""What a single quoted pair of figures does and does not show."""

from typing import Any

from dash import Input, Output, callback, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.roc import show as view
from dss_core.roc.detection import detectability
from pages._ui.blocks import card
from pages._ui.labels import marks
from pages._ui.widgets import REMEMBERED, live, number, row, section, typed_number

_FIELDS = {"hit": "TOI found (%)", "false_alarm": "Clutter dug (%)"}


def layout() -> Component:
    return section(
        "Handed a single figure?",
        "“98% of TOI found, 80% of clutter left” means 98 and 20.",
        row(
            number("point-hit", _FIELDS["hit"], 98, **REMEMBERED),
            number("point-false_alarm", _FIELDS["false_alarm"], 20, **REMEMBERED),
        ),
        live("point-result"),
    )


@callback(
    Output("point-result", "children"),
    *(Output(f"point-{name}", "error") for name in _FIELDS),
    *(Input(f"point-{name}", "value") for name in _FIELDS),
)
def follow(*typed: object) -> tuple[Any, ...]:
    try:
        point = detectability(
            *(
                typed_number(value, name, one_percent=1) / 100
                for name, value in zip(_FIELDS, typed, strict=True)
            )
        )
    except InputError as error:
        return None, *marks(error, _FIELDS)
    return (
        html.Div(
            [html.Div(card(view.one_point(point))), card(view.region(point))], className="cards"
        ),
        None,
        None,
    )
