"""What a page that needs the compiled physics shows until that is ready."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from dss_core.forecast import warm_up
from pages._ui.shell import aria


def waiting() -> Component | None:
    """None once the kernels are compiled."""
    if warm_up.is_compiled():
        return None
    return html.Section(
        [
            html.H2("Compiling the physics for this computer"),
            html.P(
                "This happens once, and takes about half a minute. The page then opens by itself."
            ),
            dmc.Progress(id="compile-progress", value=0, animated=True, **aria(label="Compiled")),
            dcc.Interval(id="compile-poll", interval=700),
        ],
        className="card part",
    )


@callback(Output("compile-progress", "value"), Input("compile-poll", "n_intervals"))
def show_progress(_: int) -> Any:
    return 100 if warm_up.is_compiled() else 99 * warm_up.progress()


clientside_callback(
    "value => { if (value === 100) location.reload(); }", Input("compile-progress", "value")
)
