"""The ranked table, the two plots and one anomaly in full. assets/workbench.js links them."""

from contextlib import suppress
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
import numpy as np
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from dss_core.arrays import Ints
from dss_core.display.blocks import Axis, Chart
from dss_core.errors import InputError
from dss_core.runtime.uploads import Upload
from dss_core.stopdig import uploaded
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.uploaded import ListSpec
from dss_core.survey.decisions import anomaly_of
from dss_core.survey.inspection import inspect
from dss_core.survey.show import plots
from dss_core.survey.show.anomaly import AnomalyView
from dss_core.tables.numbers import read_numbers
from pages._ui.blocks import card
from pages._ui.graph import figure, graph
from pages._ui.shell import aria
from pages._ui.widgets import REMEMBERED, live, problem, row
from pages.classification import cached as core
from pages.classification.ranking import RANKED
from pages.difficulty import cached as site
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import CHOSEN, chosen_site
from pages.stop_dig.in_hand import IN_HAND, in_hand

ANOMALY = "anomaly-chosen"  # a store, with its ID
_PLOTS = {"plot-features": plots.size_against_decay, "plot-site": plots.site_plot}
_COLUMNS = {  # of the dig list: heading and width
    "rank": ("Rank", 76),
    "target_id": ("ID", 110),
    "reason": ("Why", 190),
    "category": ("Category", 110),
    "result": ("Result", 95),
    "depth_m": ("Depth (m)", 100),
    "offset_m": ("Offset (m)", 100),
    "coherence": ("Coherence", 110),
    "override": ("Override", 220),
}
_NUMBERS = ("rank", "depth_m", "offset_m", "coherence")


def layout(actions: Component) -> list[Component]:
    tools = row(
        dmc.SegmentedControl(
            id="plot-colouring",
            data=[{"value": key, "label": label} for key, label in plots.COLOURINGS.items()],
            value="match",
            size="xs",
            **aria(label="Colour the plots by"),
            **REMEMBERED,
        ),
        dmc.TextInput(
            id="anomaly-sought", placeholder="Go to an ID", size="xs", **aria(label="Go to an ID")
        ),
        html.Span(
            "J or → is the next anomaly in the table; K or ← is the one before.",
            className="caption",
        ),
    )
    grid = dag.AgGrid(
        id="ranked-grid",
        columnDefs=[
            {"field": name, "headerName": heading, "width": width}
            for name, (heading, width) in _COLUMNS.items()
        ],
        getRowId="params.data.target_id",
        dashGridOptions={
            "rowHeight": 28,
            "headerHeight": 32,
            "animateRows": False,
            "rowSelection": {"mode": "singleRow", "checkboxes": False},
            "suppressContentVisibilityAuto": True,
        },
        style={"height": "100%"},
    )
    blank = Chart("", Axis(""), Axis(""))
    charts = [
        html.Section(
            [
                html.H3(id=f"{name}-title"),
                graph(blank, name),
                html.P(id=f"{name}-caption", className="caption"),
            ],
            className="card ringed",
        )
        for name in _PLOTS
    ]
    stores = ["ranked-rows", ANOMALY, *(f"{name}-window" for name in _PLOTS)]
    return [
        html.Div([tools, html.Div([grid, *charts], className="workbench")], className="part"),
        live("dig-results-fault"),
        actions,
        live("site-anomaly"),
        *(dcc.Store(id=name) for name in stores),
    ]


def digs_so_far(spec: SiteSpec, held: object) -> DigFile | None:
    with suppress(InputError):  # show_table reports it
        return core.digs_so_far(spec, in_hand(held).spec)
    return None


def _entries(digs: DigFile, ids: list[str]) -> Ints:
    return IdIndex(digs.digs.ids).places_of(ids)


@callback(
    Output("ranked-rows", "data"),
    Output("dig-results-fault", "children"),
    RANKED.input,
    IN_HAND.state,
    CHOSEN.state,
)
def show_table(data: object, held: object, chosen: object) -> tuple[Any, Component | None]:
    """As columns, which the browser turns into rows. They also place the ring on each plot."""
    if (spec := RANKED.read(data)) is None:
        kept = chosen_site(chosen).kept
        return {"columns": _kept_columns(kept[0])} if kept else None, None
    result, fault = core.result(spec), None
    listed, rows = result.dig_list_columns(), result.ranked.rows
    columns = {name: listed[name] for name in (*_COLUMNS, "easting", "northing") if name in listed}
    columns["reason"] = [
        why or note or match
        for why, note, match in zip(
            listed.get("reason", listed["note"]), listed["note"], listed["best_match"], strict=True
        )
    ]
    try:
        if digs := core.digs_so_far(spec, in_hand(held).spec):
            words = np.char.replace(digs.digs.results(), "unknown", "")
            columns["result"] = words[_entries(digs, result.site.ids)[rows]].tolist()
    except InputError as error:
        fault = problem(error, title="The dig results cannot be used")
    places = {"size": result.flags.size[rows], "decay": result.flags.decay[rows]}
    columns |= {name: values.astype("f4").tolist() for name, values in places.items()}
    return {"site": spec.file.sha256, "columns": columns}, fault


def _kept_columns(listed: Upload) -> dict[str, Any]:
    table = uploaded.table(ListSpec((listed,)))
    return {
        name: read_numbers(table, name).tolist() if name in _NUMBERS else table.columns[name]
        for name in _COLUMNS
        if name in table.columns
    }


def _follow(name: str) -> None:
    @callback(
        Output(name, "figure"),
        Output(f"{name}-title", "children"),
        Output(f"{name}-caption", "children"),
        RANKED.input,
        Input("plot-colouring", "value"),
        Input(f"{name}-window", "data"),
        IN_HAND.state,
    )
    def draw(data: object, by: plots.Colouring, window: Any, held: object) -> tuple[Any, str, str]:
        if (spec := RANKED.read(data)) is None:
            return figure(Chart("", Axis(""), Axis(""))), "", "This shows once the site is ranked."
        result, digs = core.result(spec), digs_so_far(spec, held) if by == "result" else None
        outcomes = digs.digs.outcome[_entries(digs, result.site.ids)] if digs else None
        is_of_this_site = window and window["of"] == spec.file.sha256
        chart = _PLOTS[name](
            result,
            plots.groups(result, by, outcomes),
            window["limits"] if is_of_this_site else None,
        )
        drawn = figure(chart)
        drawn["layout"]["uirevision"] = spec.file.sha256  # a zoom lasts until the site is another
        return drawn, chart.title, chart.caption

    clientside_callback(
        ClientsideFunction("workbench", "zoomed"),
        Output(f"{name}-window", "data"),
        Input(name, "relayoutData"),
        prevent_initial_call=True,
    )


for _name in _PLOTS:
    _follow(_name)

clientside_callback(ClientsideFunction("workbench", "listed"), Input("ranked-rows", "data"))
clientside_callback(ClientsideFunction("workbench", "chosen"), Input(ANOMALY, "data"))
clientside_callback(
    ClientsideFunction("workbench", "sought"),
    Output("anomaly-sought", "error"),
    Input("anomaly-sought", "value"),
    prevent_initial_call=True,
)


@callback(Output("site-anomaly", "children"), RANKED.input, Input(ANOMALY, "data"))
def show_anomaly(data: object, name: str | None) -> list[Component]:
    if (spec := RANKED.read(data)) is None or name is None:
        return []
    result = core.result(spec)
    try:
        anomaly = anomaly_of(IdIndex(result.site.ids), name)
    except InputError:  # it is the last site's, and the table is about to choose another
        return []
    seen = inspect(site.survey_of(spec), int(result.flags.sounding[anomaly]))
    return [card(block) for block in AnomalyView(result, anomaly, seen).blocks() if block]
