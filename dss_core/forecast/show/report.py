"""The report of a forecast."""

from collections.abc import Sequence

from dss_core.display.blocks import Listing
from dss_core.display.document import document
from dss_core.forecast.formats.scenarios import plain_data
from dss_core.forecast.performance import Forecast
from dss_core.forecast.proof import Proof
from dss_core.forecast.show import charts
from dss_core.forecast.show import summary as view
from dss_core.forecast.sweeps import Reach

_METHOD = (
    "Sample anomalies are placed at random, and the error of inverting each is drawn from a "
    "linearisation, after SERDP MR-2226, section 2. Where the joint linearisation cannot hold, a "
    "sounding is simulated and inverted. Anomalies are ranked by their misfit to the library."
)


def forecast_report(
    result: Forecast, proof: Proof, reaches: Sequence[Reach], by_depth: Sequence[Forecast]
) -> bytes:
    scenario = result.scenario
    data = {
        key: value
        for key, value in plain_data(scenario).items()
        if key not in ("sensor", "noise", "library", "imperfections")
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
        charts.statistic(result),
    ]
    return document(
        "Classification forecast",
        view.summary(scenario),
        [
            (
                "",
                [
                    view.answer(result, proof),
                    view.costs(result, proof),
                    view.depths(reaches),
                    view.inputs(scenario),
                ],
            ),
            ("Details", figures),
            (
                "Method and provenance",
                [_METHOD, Listing("The scenario", ["Setting", "Value"], rows)],
            ),
        ],
    )
