"""Can I trust that forecast?"""

from dash import Output, callback, dcc, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.show.summary import summary
from pages._ui.compiling import waiting
from pages._ui.widgets import live, page, problem, row, synthetic_badge, tabs, terms
from pages.monte_carlo import checking, rehearsing
from pages.scenario.draft import DRAFT
from pages.scenario.form import scenario_in_hand

PATH, TITLE = "/validation", "Monte Carlo"
_QUESTION = "Can I trust that forecast?"


def layout(**_query: object) -> Component:
    if notice := waiting():
        return page(TITLE, _QUESTION, notice)
    panels = {
        "Check a match by inversions": checking.layout(),
        "Rehearse the project": rehearsing.layout(),
        "Method and terms": [
            _terms(),
            dcc.Link("What do the ROC and its area mean?", href="/roc?source=forecast"),
        ],
    }
    return page(TITLE, _QUESTION, live("monte-carlo-scenario"), tabs("monte-carlo-tabs", panels))


@callback(Output("monte-carlo-scenario", "children"), DRAFT.input)
def show_scenario(data: object) -> Component | list[Component]:
    try:
        scenario = scenario_in_hand(data)
    except InputError as error:
        return [problem(error), dcc.Link("Mend it", href="/scenario")]
    which = "To check the classifier's forecast, rehearse the project."
    return row(
        synthetic_badge() if scenario == EXAMPLE else None,
        html.Span([f"{summary(scenario)}. ", dcc.Link("Change it", href="/scenario"), "."]),
        html.Strong(which) if scenario.features == "classifier" else None,
    )


def _terms() -> Component:
    return terms(
        (
            "Monte Carlo",
            "Objects are placed at random, their soundings are simulated with noise, "
            "and each is inverted with no knowledge of the truth.",
        ),
        (
            "Inversion",
            "Finding the number, places and polarizabilities of the objects that best "
            "explain a sounding.",
        ),
        ("Linear", "Assumes that the locations are known exactly."),
        ("1/r⁶", "The correction of SERDP MR-2226 for an error in distance."),
        (
            "Joint linearisation",
            "The default. It lets errors in location and polarizability act on each other.",
        ),
        ("Run number", "Fixes the random numbers, so that a run can be repeated exactly."),
    )
