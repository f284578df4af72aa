"""Will classification work here, how deep, and what will it cost?"""

from dash import dcc, html
from dash.development.base_component import Component

from dss_core.projects.history import SavedScenario
from pages._ui.compiling import waiting
from pages._ui.saving import SavePanel
from pages._ui.widgets import live, page, tabs, terms
from pages.scenario import controls, designs, results
from pages.scenario.draft import DRAFT, UNDO
from pages.scenario.form import scenario_in_hand

PATH, TITLE = "/scenario", "Scenario design"
_QUESTION = "Will classification work here, how deep, and what will it cost?"
_SAVE = SavePanel(
    "scenario",
    "Name of the scenario",
    work=DRAFT,
    make=lambda name, data: SavedScenario(name, scenario_in_hand(data)),
)


def layout(toml: str | None = None, **_query: object) -> Component:
    if notice := waiting():
        return page(TITLE, _QUESTION, notice)
    onward = html.P(
        [
            "Check this forecast, or rehearse the whole project, on the ",
            dcc.Link("Monte Carlo page", href="/validation"),
            ".",
        ]
    )
    panels = {
        "Depth and cost": [*results.depth_and_cost(), onward],
        "ROC and pins": results.comparing(),
        "What limits it": [live("scenario-details")],
        results.TWO_OBJECTS: [live("scenario-pairs")],
        "Better designs": [designs.layout()],
        "Terms": [_terms()],
    }
    details = html.Div(
        [_SAVE.layout(), tabs("scenario-tabs", panels)], id="scenario-results", className="page"
    )
    answer = html.Div([UNDO.layout(), results.answer()], className="part")
    body = html.Div([answer, controls.layout(toml), details], className="with-controls")
    return page(TITLE, _QUESTION, body)


def _terms() -> Component:
    return terms(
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
            "library. The L123 and L1 matches rank by it.",
        ),
        (
            "Neighbour",
            "A second object in view of the sensor. Their responses overlap, which blurs both.",
        ),
        (
            "Digs to be sure",
            "Nobody knows when the last TOI is up. These are the digs until Stop-dig's verdict "
            "and its checklist both allow a stop.",
        ),
        (
            "The classifier's forecast",
            "A model of where munitions rank, from their size and signal against the clutter and "
            "the noise. It was fitted to whole simulated surveys.",
        ),
        (
            "A match's forecast",
            "Thousands of sample anomalies are placed at random, and the error of inverting "
            "each is predicted. Where no prediction can hold, a sounding is simulated and "
            "really inverted.",
        ),
    )
