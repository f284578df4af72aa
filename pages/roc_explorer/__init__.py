"""What do these numbers mean?"""

from dash.development.base_component import Component

from pages._ui.widgets import folded, page, terms
from pages.roc_explorer import one_point, threshold, two_lists

PATH, TITLE = "/roc", "ROC explorer"


def layout(source: object = None, **_query: object) -> Component:
    method = folded(
        "Method and terms",
        terms(
            (
                "ROC",
                "For every place that digging could stop, the share of TOI found against the "
                "share of clutter dug.",
            ),
            (
                "False alarm rate",
                "The share of the clutter that is dug. The hit rate is the share of the TOI "
                "that is found.",
            ),
            (
                "d′",
                "How far apart TOI and clutter score, in units of their spread. Its square adds "
                "over repeated measurements.",
            ),
            (
                "Likelihood ratio",
                "How many times more often a TOI gives a certain score than clutter does.",
            ),
            (
                "a and b",
                "The binormal fit's two numbers: a is the separation over the TOI's spread, and "
                "b is 1 over that spread.",
            ),
            (
                "Concave hull",
                "The curve with its dents bridged, which mixing two stop points could achieve.",
            ),
        ),
    )
    return page(
        TITLE,
        "What do these numbers mean?",
        threshold.layout(source),
        one_point.layout(),
        two_lists.layout(),
        method,
    )
