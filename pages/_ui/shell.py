"""The frame round every page."""

from collections.abc import Sequence
from typing import Any

import dash
import dash_mantine_components as dmc
from dash import Output, dcc, html, set_props
from dash.development.base_component import Component

from dss_core import __version__
from dss_core.errors import InputError
from dss_core.projects.accounts import Actor
from pages._ui.labels import in_page_words
from pages._ui.state import Store

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<div hidden>{%config%}{%scripts%}{%renderer%}</div></body>
</html>"""

DOWNLOAD = "download"
NAVIGATE = Output("navigate", "href", allow_duplicate=True)

_UNREACHABLE = (
    "The server is not answering. What you have entered is kept, and is sent when it is back."
)
_THEME: Any = {
    "primaryColor": "blue",
    "primaryShade": {"light": 9, "dark": 8},
    "defaultRadius": "md",
    "fontFamily": "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif",
    "headings": {"fontWeight": "650"},
    "respectReducedMotion": True,
}


def layout(
    links: Sequence[tuple[str, str]],
    stores: Sequence[Store[Any]],
    account: Actor | None,
    jobs: Component,
) -> Component:
    header = html.Header(
        [
            dcc.Link(
                [html.Img(src="/assets/logo.svg", alt=""), "uxo-dss"], href="/", className="brand"
            ),
            html.Nav(
                [dmc.NavLink(label=title, href=path, active="partial") for title, path in links]
            ),
            html.Form(
                html.Button(f"Sign out {account.name}", className="plain"),
                action="/sign-out",
                method="post",
            )
            if account
            else None,
            dmc.ColorSchemeToggle(
                lightIcon=icon("sun"),
                darkIcon=icon("moon"),
                variant="default",
                size="lg",
                **aria(label="Switch between light and dark"),
            ),
        ],
        className="top",
    )
    return dmc.MantineProvider(
        [
            html.A("Skip to the content", href="#main", className="skip"),
            header,
            html.P(_UNREACHABLE, id="unreachable", className="problem", role="alert", hidden=True),
            jobs,
            html.Main(dash.page_container, id="main"),
            html.Footer(
                f"uxo-dss {__version__}. Methods after SERDP MR-2226. Nothing leaves this server."
            ),
            dmc.NotificationContainer(id="notifications"),
            dcc.Location(id="navigate", refresh="callback-nav"),
            dcc.Download(id=DOWNLOAD),
            *(store.component() for store in stores),
        ],
        theme=_THEME,
        defaultColorScheme="auto",
    )


def icon(name: str) -> Component:
    return html.Span(className=f"icon icon-{name}")


def aria(**attributes: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def notify(error: Exception) -> None:
    """For an error with no place of its own on the page."""
    fault = "Something went wrong, and the server's log has the details."
    tell(in_page_words(error) if isinstance(error, InputError) else fault, "red")


def tell(message: str, color: str) -> None:
    note = {"action": "show", "message": message, "color": color, "autoClose": 15_000}
    set_props("notifications", {"sendNotifications": [note]})
