"""The sortable table of anomalies. Rows go to the browser a block at a time."""

from typing import Any

import dash_ag_grid as dag
from dash import Input, Output, callback, html, no_update
from dash.development.base_component import Component

from dss_core.stopdig import uploaded as core
from dss_core.stopdig.show.anomaly_table import HEADERS, anomaly_columns, sorted_entries
from dss_core.tables.writing import to_csv
from pages._ui.widgets import button, download, live, row, section
from pages.stop_dig.verdict import REQUEST

_BLOCK_ROWS = 100


def layout() -> Component:
    return section(
        "All anomalies",
        "As they were understood, in dig order. Click a heading to sort.",
        live("anomaly-table"),
        row(button("Download this table", "anomaly-csv")),
    )


@callback(Output("anomaly-table", "children"), REQUEST.input)
def show_table(data: object) -> Component | None:
    if data is None:
        return None
    grid = dag.AgGrid(
        id="anomaly-grid",
        rowModelType="infinite",
        columnSize="responsiveSizeToFit",
        columnDefs=[{"field": title, "headerName": title, "minWidth": 100} for title in HEADERS],
        dashGridOptions={
            "cacheBlockSize": _BLOCK_ROWS,
            "suppressMultiSort": True,
            "suppressContentVisibilityAuto": True,
            "rowHeight": 32,
        },
        style={"height": 380},
    )
    return html.Div(grid, key=str(hash(str(data))))  # a new key makes the grid drop its old blocks


@callback(
    Output("anomaly-grid", "getRowsResponse"),
    Input("anomaly-grid", "getRowsRequest"),
    REQUEST.state,
)
def serve_rows(wanted: dict[str, Any] | None, data: object) -> Any:
    if wanted is None or (request := REQUEST.read(data)) is None:
        return no_update
    verdict = core.verdict(request)
    digs, result = verdict.digs, verdict.assessment
    sort = (wanted.get("sortModel") or [{"colId": "Order", "sort": "asc"}])[0]
    order = sorted_entries(digs, result, sort["colId"], descending=sort["sort"] == "desc")
    columns = anomaly_columns(digs, result, order[wanted["startRow"] :][:_BLOCK_ROWS])
    rows = [
        dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)
    ]
    return {"rowData": rows, "rowCount": len(digs)}


@download("anomaly-csv", REQUEST.state)
def download_table(data: object) -> tuple[str, bytes]:
    verdict = core.verdict(REQUEST.need(data))
    columns = anomaly_columns(verdict.digs, verdict.assessment)
    return "anomalies.csv", to_csv(columns, verdict.file.layout.separator)
