"""The report of a forecast."""

from collections.abc import Sequence

from dss_core.display.blocks import Listing
from dss_core.display.document import document
from dss_core.forecast.forecasting import Forecast
from dss_core.forecast.formats.scenarios import plain_data
from dss_core.forecast.show import charts
from dss_core.forecast.show import summary as view
from dss_core.forecast.sweeps import Reach

_OF_THE_CLASSIFIER = (
    "Where each munition would rank is predicted from its size and signal against the clutter's "
    "and the noise, by a model that was fitted to whole simulated surveys, each ranked by the "
    "classifier. It has met no real survey."
)
_TO_BE_SURE = (
    "The digs to be sure come from replaying the stop-dig verdict and its checklist on lists that "
    "are drawn from that ranking."
)
_OF_A_MATCH = (
    "Sample anomalies are placed at random, and the error of inverting each is drawn from a "
    "linearisation, after SERDP MR-2226, section 2. Where the joint linearisation cannot hold, a "
    "sounding is simulated and inverted. Anomalies are ranked by their misfit to the library."
)


def forecast_report(
    result: Forecast, reaches: Sequence[Reach], by_depth: Sequence[Forecast]
) -> bytes:
    scenario = result.scenario
    unused = ("imperfections",) if result.match else ("channels", "method")
    data = {
        key: value
        for key, value in plain_data(scenario).items()
        if key not in ("sensor", "noise", "library", *unused)
    }
    rows = [
        [
            key,
            ", ".join(f"{name} {part}" for name, part in each.items())
            if isinstance(each, dict)
            else str(each),
        ]
        for key, value in data.items()
        for each in (value if key in ("toi", "clutter") else [value])
    ]
    figures = [
        charts.roc(result),
        charts.cost_by_depth(by_depth),
        charts.by_depth(reaches),
        charts.statistic(result.match) if result.match else None,
    ]
    return document(
        "Classification forecast",
        view.summary(scenario),
        [
            (
                "",
                [
                    view.answer(result),
                    view.costs(result),
                    view.depths(result, reaches),
                    view.inputs(scenario),
                ],
            ),
            ("Details", figures),
            (
                "Method and provenance",
                [
                    _OF_A_MATCH if result.match else _OF_THE_CLASSIFIER,
                    _TO_BE_SURE,
                    Listing("The scenario", ["Setting", "Value"], rows),
                ],
            ),
        ],
    )
