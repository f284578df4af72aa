"""The one graph factory. Figures are plain dicts, as plotly's validation is slow."""

from html import escape
from typing import Any

import numpy as np
from dash import dcc
from numpy.typing import ArrayLike

from dss_core.display.blocks import Axis, Chart, Series

# Figures are drawn on white, which is how they download; app.css recolours them on the page.
_INK, _GRID = "#343a40", "#e9ecef"
_LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"}
_LEGEND_BESIDE = {"font": {"size": 10}, "traceorder": "normal"}
_MOST_NAMES_ABOVE = 8  # more would take half of a chart's height


def graph(chart: Chart, graph_id: str | None = None) -> dcc.Graph:
    config: Any = {
        "showSendToCloud": False,  # the button would upload the figure to Plotly
        "displaylogo": False,
        "modeBarButtons": [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
        "toImageButtonOptions": {"filename": chart.title, "scale": 2},
    }
    identity: dict[str, Any] = {"id": graph_id} if graph_id else {}
    height = 420 if chart.wide and chart.equal_scale else max(320, 50 + 16 * chart.n_rows)
    return dcc.Graph(
        figure=figure(chart), config=config, responsive=True, style={"height": height}, **identity
    )


def figure(chart: Chart) -> dict[str, Any]:
    y_axis = _axis(chart.y, [series.y for series in chart.series]) | (
        {"scaleanchor": "x"} if chart.equal_scale else {}
    )
    categories = any(series.kind == "bars" for series in chart.series)
    n_named = sum(bool(series.name) for series in chart.series)
    return {
        "data": [_trace(series) for series in chart.series],
        "layout": {
            "xaxis": _axis(chart.x, [series.x for series in chart.series])
            | ({"type": "category", "showgrid": False} if categories else {}),
            "yaxis": y_axis,
            "font": {
                "family": "Inter, system-ui, 'Segoe UI', sans-serif",
                "size": 12,
                "color": _INK,
            },
            "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
            "showlegend": n_named > 0,
            "legend": _LEGEND_ABOVE if n_named <= _MOST_NAMES_ABOVE else _LEGEND_BESIDE,
            "modebar": {
                "orientation": "v",
                "bgcolor": "rgba(0,0,0,0)",
                "color": "#868e96",
                "activecolor": "#1f83c4",
            },
            "hovermode": "closest",
        },
    }


def _axis(axis: Axis, values: list[ArrayLike]) -> dict[str, Any]:
    style: dict[str, Any] = {
        "title": {"text": escape(axis.title), "standoff": 8},
        "gridcolor": _GRID,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "none",
        "visible": bool(axis.title),
        "type": "log" if axis.log else "linear",
    }
    if axis.percent:
        style |= {"tickformat": ".3~%" if axis.log else ".1~%", "hoverformat": ".1%"}
    if axis.log:
        shown = (
            np.array(axis.limits) if axis.limits else np.concatenate([[], *map(np.ravel, values)])
        )
        decades = np.ptp(np.log10([1, *shown[shown > 0]]))
        step = int(1 + decades // 5.5) if decades > 2.5 else "D2"
        style |= {"dtick": step, "tickformat": "~g", "minorloglabels": "complete"}
    if axis.limits:
        style["range"] = np.log10(axis.limits).tolist() if axis.log else axis.limits
    return style


def _trace(series: Series) -> dict[str, Any]:
    x, y, color = _values(series.x), _values(series.y), series.color
    trace: dict[str, Any] = {
        "type": "scatter",
        "x": x,
        "y": y,
        "name": escape(series.name),
        "showlegend": bool(series.name),
    }
    if series.labels is not None:
        trace["hovertext"] = [escape(label) for label in series.labels]  # plotly reads tags in text
    line = {"color": color, "width": 2.2}
    wash = "rgba({}, {}, {}, 0.18)".format(*bytes.fromhex(color[1:]))
    match series.kind:
        case "band":
            outline = {
                "x": x + x[::-1],
                "y": y + _values(series.y2 if series.y2 is not None else [])[::-1],
            }
            return (
                trace
                | outline
                | {"mode": "none", "fill": "toself", "fillcolor": wash, "hoverinfo": "skip"}
            )
        case "area":
            return trace | {"mode": "lines", "line": line, "fill": "tozeroy", "fillcolor": wash}
        case "bars":
            return trace | {"type": "bar", "marker": {"color": color}}
        case "dots" | "points" | "marker":
            size, opacity = {"dots": (4, 0.5), "points": (7, 0.85), "marker": (12, 1)}[series.kind]
            marker = {"color": color, "size": size, "symbol": series.symbol, "opacity": opacity}
            return trace | {
                "mode": "markers",
                "marker": marker,
                "cliponaxis": series.kind != "marker",
            }
        case "labelled":
            marker = {"color": color, "size": 10, "symbol": series.symbol}
            return trace | {
                "mode": "markers+text",
                "marker": marker,
                "text": trace["hovertext"],
                "textposition": "middle right",
                "cliponaxis": False,
            }
        case "dashed":
            return trace | {"mode": "lines", "line": line | {"dash": "dash", "width": 1.6}}
        case "faint":
            return trace | {
                "mode": "lines",
                "line": line | {"width": 1},
                "opacity": 0.3,
                "hoverinfo": "skip",
            }
    return trace | {"mode": "lines", "line": line}


def _values(values: ArrayLike) -> list[Any]:
    array = np.asarray(values)
    if array.dtype.kind == "U":
        return [escape(value) for value in array.tolist()]
    return list(np.where(np.isfinite(array), array, np.array(None)).tolist())
