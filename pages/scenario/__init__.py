"""Will classification work here, how deep, and what will it cost?"""

from dash import dcc, html
from dash.development.base_component import Component

from dss_core.projects import rules, store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import SavedScenario
from pages._ui.compiling import waiting
from pages._ui.saving import SavePanel
from pages._ui.widgets import folded, page, terms
from pages.scenario import controls, designs, results

PATH, TITLE = "/scenario", "Scenario design"
_QUESTION = "Will classification work here, how deep, and what will it cost?"


def _save(actor: Actor, project_id: str, name: str, data: object) -> str:
    store.append(
        actor,
        project_id,
        SavedScenario(rules.checked_text("The name", name), controls.DRAFT.need(data).scenario()),
    )
    return "Saved."


_SAVE = SavePanel("scenario", "Name of the scenario", _save, controls.DRAFT.state)


def layout(toml: str | None = None, **_query: object) -> Component:
    if notice := waiting():
        return page(TITLE, _QUESTION, notice)
    method = folded(
        "Method and terms",
        terms(
            (
                "Cued measurement",
                "The sensor stands still over one anomaly and records how its response decays.",
            ),
            (
                "Polarizabilities",
                "An object's response along its three axes, L1 to L3. They depend on its size, "
                "shape and metal, but not on its depth, so they identify it.",
            ),
            (
                "Channels",
                "The time gates of a decay, early to late. Late ones are the first to be lost "
                "in noise.",
            ),
            (
                "Misfit",
                "How far estimated polarizabilities lie from the nearest munition in the "
                "library. Anomalies are dug in order of misfit.",
            ),
            (
                "Neighbour",
                "A second object in view of the sensor. Their responses overlap, which blurs both.",
            ),
            (
                "Forecast",
                "Thousands of sample anomalies are placed at random, and the error of inverting "
                "each is predicted. Where no prediction can hold, a sounding is simulated and "
                "really inverted.",
            ),
        ),
    )
    onward = html.P(
        [
            "Check this forecast with real inversions on the ",
            dcc.Link("Validation page", href="/validation"),
            ".",
        ]
    )
    body = html.Div(
        [results.layout(), designs.layout(), onward, _SAVE.layout(), method], className="page"
    )
    return page(
        TITLE, _QUESTION, html.Div([controls.layout(toml), body], className="with-controls")
    )
