"""Charts as vector figures."""

import io
import threading
import warnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from dss_core.display.blocks import Chart, Series

_SYMBOLS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "x": "X"}
_STYLE = {
    "font.size": 6.5,
    "text.parse_math": False,  # a $ in a user's text is a $
    "svg.fonttype": "none",
    "svg.hashsalt": "uxo-dss",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e9ecef",
    "lines.linewidth": 1.2,
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global


def svg(chart: Chart) -> str:
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings(
            "ignore", "Glyph"
        )  # Typst sets the text, with its own fallback fonts
        figure = Figure(figsize=(3.5, max(2.45, 0.5 + 0.09 * chart.n_rows)))
        axes = figure.add_axes((0.22, 0.15, 0.74, 0.69))
        for series in chart.series:
            _draw(axes, series)
        for name, wanted, axis in (("x", chart.x, axes.xaxis), ("y", chart.y, axes.yaxis)):
            axes.set(
                **{f"{name}label": wanted.title} | ({f"{name}scale": "log"} if wanted.log else {})
            )
            if wanted.limits:
                axes.set(**{f"{name}lim": wanted.limits})
            axis.set_visible(bool(wanted.title))
            axis.set_minor_locator(NullLocator())
            if name == "y" or not any(series.kind == "bars" for series in chart.series):
                axis.set_major_formatter(FuncFormatter(_percent if wanted.percent else _number))
                if not wanted.log:
                    axis.set_major_locator(
                        MaxNLocator(4 if chart.equal_scale else 5, steps=[1, 2, 2.5, 5, 10])
                    )
        if chart.equal_scale:
            axes.set_aspect("equal", "datalim")
        if any(series.name for series in chart.series):
            figure.legend(
                loc="upper center",
                ncols=4 if len(chart.series) > 4 else 2,
                frameon=False,
                columnspacing=1,
                handlelength=1.5,
            )
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None})
    return "".join(letter for letter in text.getvalue() if letter >= " " or letter == "\n")


def _percent(value: float, _: int) -> str:
    return f"{100 * value:.4g}%"


def _number(value: float, _: int) -> str:
    return f"{value:,.9g}"


def _draw(axes: Axes, series: Series) -> None:
    x, y, color, name = np.asarray(series.x), np.asarray(series.y), series.color, series.name
    match series.kind:
        case "band" | "area":
            axes.fill_between(
                x,
                y,
                0 if series.y2 is None else np.asarray(series.y2),
                color=color,
                alpha=0.2,
                linewidth=0,
                label=name,
            )
            if series.kind == "area":
                axes.plot(x, y, color=color)
        case "bars":
            axes.bar(x, y, color=color)
            step = 1 + len(x) // 12  # more labels would touch
            axes.set_xticks([*range(0, len(x) - step, step), len(x) - 1])
        case "line" | "dashed" | "faint":
            axes.plot(
                x,
                y,
                "--" if series.kind == "dashed" else "-",
                color=color,
                label=name,
                alpha=0.3 if series.kind == "faint" else 1,
            )
        case _:
            size = {"dots": 1.2, "points": 2.8}.get(series.kind, 5)
            axes.plot(
                x,
                y,
                _SYMBOLS[series.symbol],
                color=color,
                label=name,
                markersize=size,
                markeredgewidth=0,
                clip_on=False,
            )
            if series.kind == "labelled":
                for label, *place in zip(series.labels or (), x, y, strict=True):
                    axes.annotate(
                        label,
                        tuple(place),
                        (5, 0),
                        textcoords="offset points",
                        va="center",
                        size=5.5,
                    )
