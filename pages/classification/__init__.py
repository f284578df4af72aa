"""Which anomalies are munitions, and what did I overlook?"""

from dash.development.base_component import Component

from pages._ui.compiling import waiting
from pages._ui.widgets import page, tabs, terms
from pages.classification import deciding, looking, quality, ranking
from pages.difficulty import options, source

PATH, TITLE = "/classification", "Classification"
_QUESTION = "Which anomalies are munitions, and what did I overlook?"


def layout(**_query: object) -> Component:
    if notice := waiting():
        return page(TITLE, _QUESTION, notice)
    panels = {
        "Look": looking.layout(deciding.of_one_anomaly()),
        "Decide": [options.ranking_layout(), *deciding.layout()],
        "Survey quality": quality.layout(),
        "Record": ranking.record_layout(),
        "Method and terms": [_terms()],
    }
    return page(
        TITLE,
        _QUESTION,
        source.layout(takes_metrics=False),
        ranking.layout(deciding.prompts()),
        tabs("classification-tabs", panels),
    )


def _terms() -> Component:
    return terms(
        (
            "Synthetic seed",
            "A munition buried, in software, in one of the site's own soundings. Where thousands "
            "of them rank shows how far down the list a real one could lie.",
        ),
        (
            "Self-check",
            "A test of the soundings against physics and each other, for a reversed or dead "
            "loop, a changed gain and the like. What fails one is dug, measured again or repaired.",
        ),
        (
            "Training dig",
            "An anomaly that is dug whatever its rank, to learn what its look-alikes are.",
        ),
        ("Cluster", "Four or more clear, axisymmetric sources that are alike."),
        ("Threshold", "The last rank that you mark “dig”. Planted seeds are judged against it."),
        ("Offset", "How far a source lies from the sensor's centre, across the ground."),
        ("Fit coherence", "The share of a sounding's energy that its model explains."),
        (
            "Drift",
            "How much better the nearest backgrounds, in time or place, predict a background "
            "than their mean does.",
        ),
    )
