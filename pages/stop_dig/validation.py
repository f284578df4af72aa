"""The checklist's numbers, and the random validation sample."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.stopdig import uploaded as core
from dss_core.stopdig.settings import StopSettings, ValidationDraw
from pages._ui.stop_settings import checklist_fields
from pages._ui.widgets import REMEMBERED, button, download, number, row, typed_number
from pages.stop_dig.verdict import DRAW, EARLIER_DRAWS, REQUEST


def layout() -> Component:
    checklist = checklist_fields("stop", StopSettings(), **REMEMBERED)
    sample = [
        dmc.TextInput(
            id="draw-seed", label="Regulator's seed", placeholder="Any word or number", **REMEMBERED
        ),
        number(
            "draw-after",
            "Draw from after rank",
            None,
            "Blank: as when this seed was first used, or else where digging stands.",
            **REMEMBERED,
        ),
    ]
    return html.Div(
        [
            html.Section(
                [html.H3("Checklist settings"), html.Div(checklist, className="fields")],
                className="card part",
            ),
            html.Section(
                [
                    html.H3("Validation sample"),
                    html.P(
                        "The same seed and rank always draw the same anomalies. Fill in the "
                        "sample's result column, then add it under “Add field results”.",
                        className="caption",
                    ),
                    html.Div(sample, className="fields"),
                    row(
                        button("Draw sample", "draw-start", main=True),
                        button("Download CSV", "draw-csv"),
                        button("Download XLSX", "draw-xlsx"),
                        button("Clear", "draw-clear"),
                    ),
                    html.P(id="draw-status", className="caption", role="status"),
                ],
                className="card part",
            ),
        ],
        className="cards",
    )


@callback(
    DRAW.also_output,
    EARLIER_DRAWS.output,
    Output("draw-seed", "error"),
    Input("draw-start", "n_clicks"),
    Input("draw-clear", "n_clicks"),
    State("draw-seed", "value"),
    State("draw-after", "value"),
    REQUEST.state,
    EARLIER_DRAWS.state,
    prevent_initial_call=True,
)
def draw_sample(
    _start: int, _clear: int, seed: str | None, after: object, data: object, earlier: object
) -> tuple[Any, Any, str | None]:
    if not ctx.triggered[0]["value"]:  # the buttons were drawn, not pressed
        return no_update, no_update, None
    if ctx.triggered_id == "draw-clear":
        return None, no_update, None
    try:
        request, by_list = REQUEST.need(data), EARLIER_DRAWS.read(earlier) or {}
        known = (*by_list.get(request.spec.list_key, ()), request.settings.validation)
        size = request.settings.validation_digs
        if after in ("", None):
            stop_rank = core.assessment(request).claim.stop_rank
            draw = ValidationDraw(seed or "", stop_rank, size).as_first_drawn(filter(None, known))
        else:
            draw = ValidationDraw(seed or "", typed_number(after, "after", whole=True), size)
    except InputError as error:
        return no_update, no_update, str(error)
    by_list[request.spec.list_key] = (*by_list.get(request.spec.list_key, ()), draw)
    return DRAW.write(draw), EARLIER_DRAWS.write(by_list), None


@callback(
    Output("draw-status", "children"),
    *(Output(f"draw-{name}", "disabled") for name in ("csv", "xlsx", "clear")),
    DRAW.input,
)
def show_draw(data: object) -> tuple[Any, ...]:
    draw = DRAW.read(data)
    text = draw and f"Drawn with seed “{draw.seed}” after rank {draw.after_rank:,}. Keep both."
    return text, *[draw is None] * 3


def _sample(name: str, data: object) -> tuple[str, bytes]:
    return name, core.verdict(REQUEST.need(data)).validation_sheet(name)


for _kind in ("csv", "xlsx"):
    download(f"draw-{_kind}", REQUEST.state)(partial(_sample, f"validation-sample.{_kind}"))
