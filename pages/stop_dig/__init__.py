"""May we stop? If not, what do we dig next?"""

from dash import html
from dash.development.base_component import Component

from pages._ui.widgets import live, page, section, tabs, terms
from pages.stop_dig import (
    anomalies,
    calibration,
    reading,
    report,
    saving,
    usability,
    validation,
    verdict,
)

__all__ = ["report"]  # it has only a callback

PATH, TITLE = "/stop-dig", "Stop-dig"


def layout(**_query: object) -> Component:
    no_model = section(
        "Evidence that needs no model",
        "These stand apart from the confidence above, and do not feed into it.",
        live("stop-evidence"),
        validation.layout(),
    )
    panels = {
        "The model": [live("stop-model")],
        "What may be left": [live("stop-more")],
        "Checklist and validation digs": [no_model],
        "Data usability": usability.layout(),
        "Sites like mine": [calibration.layout()],
        "Anomalies": [anomalies.layout()],
        "Method and terms": [_terms()],
    }
    details = [saving.layout(), tabs("stop-tabs", panels)]
    return page(
        TITLE,
        "May we stop? If not, what do we dig next?",
        reading.layout(),
        verdict.layout(),
        html.Div(details, id="stop-details", className="page", hidden=True),
    )


def _terms() -> Component:
    return terms(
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
            "An anomaly before the stop point that has no result, such as an inaccessible one.",
        ),
    )
