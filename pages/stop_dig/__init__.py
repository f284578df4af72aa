"""May we stop? If not, what do we dig next?"""

from dash import html
from dash.development.base_component import Component

from dss_core.projects import units
from dss_core.projects.accounts import Actor
from dss_core.stopdig.uploaded import ListSpec
from pages._ui.saving import SavePanel
from pages._ui.state import DIG_LIST
from pages._ui.widgets import folded, live, page, section, terms
from pages.stop_dig import anomalies, calibration, reading, validation, verdict

PATH, TITLE = "/stop-dig", "Stop-dig"


def _save(actor: Actor, project_id: str, unit: str, data: object) -> str:
    units.save_revision(actor, project_id, unit, DIG_LIST.read(data) or ListSpec())
    return "Saved as a new revision."


_SAVE = SavePanel(
    "stop", "Survey unit", _save, DIG_LIST.state, suggest=lambda project: project.units
)


def layout(**_query: object) -> Component:
    return page(
        TITLE,
        "May we stop? If not, what do we dig next?",
        reading.layout(),
        verdict.layout(),
        html.Div(
            [
                _SAVE.layout(),
                live("stop-model"),
                section(
                    "Evidence that needs no model",
                    "These stand apart from the confidence above, and do not feed into it.",
                    live("stop-evidence"),
                    validation.layout(),
                ),
                calibration.layout(),
                anomalies.layout(),
            ],
            id="stop-details",
            className="page",
            hidden=True,
        ),
        folded(
            "Method and terms",
            terms(
                (
                    "TOI",
                    "A target of interest: a munition or a seed. A seed is an inert item "
                    "planted to test the work.",
                ),
                (
                    "Confidence",
                    "How sure we are that the goal is met. At 95%, at most one site in twenty "
                    "that stops should have missed it.",
                ),
                (
                    "Verdict",
                    "It averages over many curves that could describe how fast the ranking "
                    "finds TOI, weighted by how well each explains the digs so far. Undug "
                    "anomalies stay unknown.",
                ),
                (
                    "Outliers",
                    "TOI that rank far behind the rest. Until one is dug, a site that has them "
                    "looks like a site that has none.",
                ),
                (
                    "Binormal fit",
                    "A smooth ROC with two numbers: a, the separation of TOI from clutter, and "
                    "b, the ratio of their spreads.",
                ),
                (
                    "Test 1 and Test 2",
                    "The published tests. Test 1 asks where the last TOI would fall on the "
                    "fitted curve; Test 2, where its lower band reaches the last TOI.",
                ),
                (
                    "Training, cannot analyze",
                    "Anomalies that are dug whatever their rank. One that has a rank or a score "
                    "also counts at that place, and the more cautious reading decides.",
                ),
                (
                    "Empty hole",
                    "A dig that found nothing. It is no TOI, but the checklist does not count it "
                    "as a clean dig.",
                ),
                (
                    "Gap",
                    "An anomaly before the stop point that has no result, such as an "
                    "inaccessible one.",
                ),
            ),
        ),
    )
