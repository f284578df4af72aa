"""Inverting the site's soundings, which Site difficulty and Classification both begin with."""

from typing import Any

from dash import Output, callback, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from pages._ui.jobs import JobPanel
from pages._ui.state import Store
from pages.difficulty import cached as core
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import CHOSEN, chosen_site

_TO_INVERT = Store("site-to-invert", SiteSpec, "memory")
_PANEL = JobPanel(
    "site-inversion",
    "Invert the soundings",
    path="/difficulty",
    request=_TO_INVERT,
    build=core.inversion_job,
    describe=lambda spec: f"Inverting {spec.file.name}",
)
FINISHED = _PANEL.finished


def layout() -> Component:
    return html.Div([_PANEL.layout(), _TO_INVERT.component()], id="site-job", hidden=True)


def waiting_for(spec: SiteSpec, is_finished: bool) -> Component | None:
    """What to say while the inversions are still to come."""
    if is_finished or not core.needs_a_job(spec):
        return None
    return html.P(
        f"{len(core.soundings(spec).flag):,} soundings are read. Each is inverted for one, two and "
        "three objects, in the background."
    )


@callback(_TO_INVERT.output, Output("site-job", "hidden"), CHOSEN.input)
def offer_job(data: object) -> tuple[Any, bool]:
    chosen = chosen_site(data)
    try:
        wanted = not chosen.is_metrics and core.needs_a_job(chosen.as_read())
    except InputError:  # the page's answer reports it
        wanted = False
    return _TO_INVERT.write(chosen.as_read() if wanted else None), not wanted
