"""The dashboard: its shell, its pages and the server under them."""

import logging
import mimetypes
from pathlib import Path

import dash
from dash import Dash, ctx

from dss_core.errors import InputError
from pages import PAGES, SHARED_STORES, not_found
from pages._server import guard, sign_in, upload_route
from pages._ui import job_list, shell
from pages._ui.jobs import background_manager

# Python takes these from the Windows registry, where they are often wrong.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(shared: bool = False, public_url: str | None = None) -> Dash:
    """`shared` means that other machines can reach it, so sign-in is always needed."""
    # Mantine 3 needs React 19; on Dash's default the page is blank while the server answers 200.
    dash._dash_renderer._set_react_version("19.2.4")
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    app = Dash(
        __name__,
        title="uxo-dss",
        update_title=None,
        index_string=shell.INDEX,
        assets_folder=str(Path(__file__).parent / "assets"),
        use_pages=True,
        pages_folder="",
        include_pages_meta=False,
        suppress_callback_exceptions=True,
        background_callback_manager=background_manager(),
        health_endpoint="healthz",
        on_error=_report_fault,
        # Environment variables could otherwise switch these on.
        enable_mcp=False,
        shared_storage=None,
    )
    for page in PAGES:
        dash.register_page(
            page.__name__, path=page.PATH, title=f"{page.TITLE} · uxo-dss", layout=page.layout
        )
    dash.register_page("not_found_404", title="Not found · uxo-dss", layout=not_found.layout)
    links = [(page.TITLE, page.PATH) for page in PAGES[1:]]
    app.layout = lambda: shell.layout(links, SHARED_STORES, sign_in.account(), job_list.layout())
    guard.install(app, shared, public_url)
    sign_in.install(app.server, shared, secure=str(public_url).startswith("https:"))
    upload_route.install(app.server)
    return app


def _report_fault(error: Exception) -> None:
    if not isinstance(error, InputError):
        logging.getLogger(__name__).error("A callback failed.", exc_info=error)
    ctx.response.set_header("X-Callback-Failed", "true")  # so its answers are marked out of date
    shell.notify(error)
