"""Small multiples as SVG. Plotly and Matplotlib take seconds over hundreds of axes."""

from html import escape

import numpy as np

from dss_core.arrays import Floats
from dss_core.display.blocks import RED, Axis, Line, Panels

# In tenths of a pixel, so that every coordinate is a whole number.
_WIDTH, _LEFT, _BOTTOM, _LEGEND, _GAP = 12_000, 640, 440, 260, 50
_TALLEST_PANEL, _FONT, _SMALLEST_FONT = 1500, 120, 80
_INK, _GRID = "#7c858f", "#8b929b55"  # these read on light and on dark
_STROKES = {
    "line": 'stroke-width="{width}"',
    "dashed": 'stroke-width="{width}" stroke-dasharray="45 35"',
    "dots": 'stroke-width="{dot}" stroke-linecap="round"',
}


def svg(panels: Panels) -> str:
    return _Drawing(panels).svg()


def _share(values: Floats, axis: Axis) -> Floats:
    """How far along the axis each value lies. One beyond its limits stays at the edge."""
    assert axis.limits
    low, high = np.log(axis.limits) if axis.log else axis.limits
    with np.errstate(divide="ignore", invalid="ignore"):
        along = np.log(values) if axis.log else values
    return np.asarray(np.clip((along - low) / (high - low), 0, 1))


def _ticks(axis: Axis, most: int) -> Floats:
    assert axis.limits
    low, high = axis.limits
    if axis.log:
        decades = np.power(10.0, np.arange(np.floor(np.log10(low)), np.log10(high)), dtype=float)
        ticks = np.outer(decades, [1, 3] if high < 1000 * low else [1]).ravel()
        ticks = ticks[(low <= ticks) & (ticks <= high)]
    else:
        step = 10 ** np.floor(np.log10(high - low))
        ticks = np.arange(np.ceil(low / step) * step, high, step)
    return np.asarray(ticks[:: -(-len(ticks) // most) or 1])


def _text(x: float, y: float, words: str, anchor: str = "start", extra: str = "") -> str:
    inert = "".join(each if each.isprintable() else " " for each in words)
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{extra}>{escape(inert)}</text>'


class _Drawing:
    def __init__(self, panels: Panels) -> None:
        self.panels, n = panels, len(panels.headings)
        self.width = (_WIDTH - _LEFT) // panels.n_columns - _GAP
        self.height = min(round(0.7 * self.width), _TALLEST_PANEL)
        self.font = int(np.clip(self.width // 9, _SMALLEST_FONT, _FONT))
        self.heading = round(1.25 * self.font) * max(len(h.split("\n")) for h in panels.headings)
        row, column = np.divmod(np.arange(n), panels.n_columns)
        self.left = _LEFT + column * (self.width + _GAP)
        self.top = _LEGEND + self.heading + row * (self.heading + self.height + _GAP)
        self.bottom = int(self.top[-1]) + self.height

    def svg(self) -> str:
        parts = [*self._frames(), *map(self._line, self.panels.lines), *self._words()]
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" '
            f'viewBox="0 0 {_WIDTH} {self.bottom + _BOTTOM}" '
            f'font-family="Inter, system-ui, DejaVu Sans, sans-serif" font-size="{_FONT}" '
            f'fill="{_INK}">{"".join(parts)}</svg>'
        )

    def _frames(self) -> list[str]:
        panels, corners = self.panels, np.column_stack([self.left, self.top])
        box = f"M%d %dh{self.width}v{self.height}h-{self.width}z"
        paths = [(box * len(corners) % (*corners.ravel(),), _GRID)]
        if panels.cut_offs is not None:
            ruled = corners + np.outer(self.width * _share(panels.cut_offs, panels.x), [1, 0])
            ruled = ruled[np.isfinite(ruled[:, 0])]
            paths.append((f"M%d %dv{self.height}" * len(ruled) % (*ruled.ravel(),), _INK))
        flagged = corners[np.flatnonzero(panels.is_flagged)]
        paths.append((box * len(flagged) % (*flagged.ravel(),), RED))
        return [f'<path d="{d}" fill="none" stroke="{ink}" stroke-width="10"/>' for d, ink in paths]

    def _line(self, line: Line) -> str:
        x = self.left[:, None] + self.width * _share(self.panels.at, self.panels.x)
        y = self.top[:, None] + self.height * (1 - _share(line.y, self.panels.y))
        is_drawn = np.isfinite(y)
        follows = is_drawn & np.pad(is_drawn[:, :-1], ((0, 0), (1, 0)))
        steps = ("M%d %dh0",) * 2 if line.kind == "dots" else ("M%d %d", " %d %d")
        pattern = "".join([steps[each] for each in follows[is_drawn].tolist()])
        points = np.stack([x, y], axis=-1)[is_drawn].astype(int).ravel().tolist()
        return self._stroked(line, pattern % (*points,))

    def _stroked(self, line: Line, d: str) -> str:
        width = int(np.clip(self.width // 110, 8, 16))
        stroke = _STROKES[line.kind].format(width=width, dot=width + 14)
        return f'<path d="{d}" fill="none" stroke="{line.color}" {stroke}/>'

    def _words(self) -> list[str]:
        panels, small = self.panels, f' font-size="{self.font}"'
        words, along = [], float(_LEFT)
        for line in (each for each in panels.lines if each.name):
            key = "h0m70 0h0m70 0h0" if line.kind == "dots" else "h180"
            words += [self._stroked(line, f"M{along} 90{key}"), _text(along + 230, 130, line.name)]
            along += 400 + 0.62 * _FONT * len(line.name)
        for left, top, heading in zip(self.left, self.top, panels.headings, strict=True):
            for number, part in enumerate(heading.split("\n")):
                y = top - self.heading + (number + 0.8) * 1.25 * self.font
                words.append(_text(left, y, part, extra=small))
        across, up = (
            _ticks(panels.x, self.width // 450 or 1),
            _ticks(panels.y, self.height // 280 or 1),
        )
        for left in self.left[: panels.n_columns]:
            at = left + self.width * _share(across, panels.x)
            words += [
                _text(x, self.bottom + 150, f"{tick:g}", "middle", small)
                for x, tick in zip(at, across, strict=True)
            ]
        for top in self.top[:: panels.n_columns]:
            at = top + self.height * (1 - _share(up, panels.y)) + self.font / 3
            words += [
                _text(_LEFT - 40, y, f"{tick:g}", "end", small)
                for y, tick in zip(at, up, strict=True)
            ]
        middle = (_LEGEND + self.bottom) / 2
        return [
            *words,
            _text((_LEFT + _WIDTH) / 2, self.bottom + 350, panels.x.title, "middle"),
            _text(-middle, _FONT, panels.y.title, "middle", ' transform="rotate(-90)"'),
        ]
