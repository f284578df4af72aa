"""Shown for any other address."""

from dash import dcc
from dash.development.base_component import Component

from pages._ui.widgets import page


def layout(**_query: object) -> Component:
    return page(
        "Not found", "There is no page at this address.", dcc.Link("Go to the home page", href="/")
    )
