"""Leads each kind of user to their job."""

from dash import dcc, html
from dash.development.base_component import Component

from pages._ui.shell import icon
from pages._ui.widgets import terms

PATH, TITLE = "/", "Home"

_JOBS = {
    ("Site managers", "plan"): [
        (
            "Will classification work here?",
            "Forecast the digs, the depth reached and the cost.",
            "/scenario",
        ),
        (
            "Where does the work stand?",
            "Each survey unit's state, digs left and cost.",
            "/projects",
        ),
        ("What do these numbers mean?", "ROC curves and single figures, explained.", "/roc"),
    ],
    ("Analysts", "list"): [
        (
            "May we stop digging?",
            "Upload a dig list; get a verdict and the next digs.",
            "/stop-dig",
        ),
        (
            "How hard is this data set?",
            "From soundings to its place among published sites.",
            "/difficulty",
        ),
        (
            "Which anomalies are munitions?",
            "Rank them, look at each, and make the dig list.",
            "/classification",
        ),
        (
            "Can I trust that forecast?",
            "Check it by Monte Carlo, with real inversions.",
            "/validation",
        ),
    ],
    ("Regulators", "shield"): [
        (
            "Is the claim supported?",
            "Recompute a frozen record, then accept or return it.",
            "/review",
        ),
        ("Sent a project file?", "Import it here to review it on your own machine.", "/projects"),
    ],
}


def layout(**_query: object) -> Component:
    hero = html.Div(
        [
            html.H1("Dig what matters. Know when to stop."),
            html.P(
                "Decision support for clearing unexploded ordnance with sensor classification. "
                "Every page opens on a synthetic example, so you can try it before you bring data."
            ),
        ],
        className="hero",
    )
    roles = [
        html.Section(
            [
                html.H2([icon(symbol), role]),
                *(
                    dcc.Link([html.Strong(ask), html.Span(text)], href=path, className="job")
                    for ask, text, path in jobs
                ),
            ],
            className="card role",
        )
        for (role, symbol), jobs in _JOBS.items()
    ]
    words = terms(
        ("Anomaly", "A buried metal object that the survey detected."),
        (
            "TOI",
            "A target of interest: a munition, or a seed planted to test the work. The rest is "
            "clutter.",
        ),
        (
            "Classification",
            "Ranking anomalies from most to least munition-like, so that most clutter can stay "
            "in the ground.",
        ),
        ("Dig list", "That ranking, with what each dig has found so far."),
    )
    return html.Div(
        [
            hero,
            html.Div(roles, className="roles"),
            html.Section([html.H2("Four words you will meet"), words], className="card"),
        ],
        className="page",
    )
