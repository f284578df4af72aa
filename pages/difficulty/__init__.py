"""How hard is this data set?"""

from dash import dcc
from dash.development.base_component import Component

from pages._ui.compiling import waiting
from pages._ui.widgets import button, page, row, tabs, terms
from pages.difficulty import results, source

PATH, TITLE = "/difficulty", "Site difficulty"
_QUESTION = "How hard is this data set?"


def layout(**_query: object) -> Component:
    if notice := waiting():
        return page(TITLE, _QUESTION, notice)
    method = [
        terms(
            (
                "DDD",
                "The dataset degree of difficulty. It combines nine measures of data and model "
                "quality, and needs no ground truth.",
            ),
            (
                "Sounding",
                "What the sensor records over one anomaly: a decay for each transmitter and "
                "receiver. A background is one over empty ground.",
            ),
            (
                "Polarizabilities",
                "An object's response along its three axes, L1 to L3, found by inverting its "
                "sounding.",
            ),
            ("Reliability", "The channel at which a decay turns ragged. Higher is better."),
            (
                "Jitter, data noise",
                "How much polarizabilities and data jump from channel to channel.",
            ),
            (
                "Data misfit, MSNR",
                "How far the fitted decays lie from the observed ones, and the fit's "
                "signal-to-noise ratio.",
            ),
            (
                "ZMOS, data badness",
                "Overall measures of a poor fit and of unphysical decays. Lower is better.",
            ),
            (
                "L123 misfit",
                "How unlike the library the anomalies are. Higher is easier, as most of them "
                "are clutter.",
            ),
        ),
        dcc.Link("What do the ROC and the false alarm rate mean?", href="/roc"),
    ]
    keeping = [row(button("Report as PDF", "site-pdf")), results.SAVE.layout()]
    panels = results.panels() | {"Report and save": keeping, "Method and terms": method}
    return page(
        TITLE,
        _QUESTION,
        source.layout(takes_metrics=True),
        results.answer(),
        tabs("site-tabs", panels),
    )
