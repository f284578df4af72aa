"""Answers, tables and charts on the page."""

from base64 import b64encode
from collections.abc import Iterable

from dash import html
from dash.development.base_component import Component

from dss_core.display.blocks import Answer, Block, Chart, Listing, Marked, Panels
from dss_core.display.panels import svg
from dss_core.tables.writing import to_csv
from pages._ui.graph import graph
from pages._ui.shell import aria, icon


def cards(blocks: Iterable[Block | None], separator: str = ",") -> Component:
    return html.Div(
        [card(block, separator=separator) for block in blocks if block], className="cards"
    )


def card(block: Block, graph_id: str | None = None, separator: str = ",") -> Component:
    """`separator` is for the table's download."""
    if isinstance(block, Answer):
        return _answer(block)
    body: Component | None
    if isinstance(block, Chart):  # it downloads from the camera in its own toolbar
        body, link = graph(block, graph_id), None
    elif isinstance(block, Panels):
        body, link = _panels(block)
    else:
        body, link = _table(block), _as_csv(block, separator)
    title = [html.H3(block.title), link]
    caption = html.P(block.caption, className="caption") if block.caption else None
    return html.Section(
        [html.Div(title, className="card-title"), caption, body],
        className="card wide" if block.wide else "card",
    )


def _answer(answer: Answer) -> Component:
    figures = [
        html.Div(
            [
                html.Div(f.label, className="label"),
                html.Div(f.value, className="value"),
                html.Div(f.note, className="note"),
            ]
        )
        for f in answer.figures
    ]
    return html.Section(
        [
            html.H2([icon(answer.tone), answer.title]),
            html.P(answer.text, className="lead"),
            *(html.P(warning, className="warning") for warning in answer.warnings),
            html.Div(figures, className="figures") if figures else None,
            html.Ul([html.Li(note) for note in answer.notes], className="notes")
            if answer.notes
            else None,
        ],
        className=f"card wide answer {answer.tone}",
    )


def _table(listing: Listing) -> Component | None:
    def cell(value: str | Marked) -> Component:
        return html.Td(
            html.Span(value.text, className=f"mark {value.tone}")
            if isinstance(value, Marked)
            else value
        )

    if not listing.rows:
        return None
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in listing.header]))
    body = html.Tbody([html.Tr([cell(value) for value in row]) for row in listing.rows])
    return html.Div(
        html.Table([head, body]),
        className="scroll",
        tabIndex=0,
        role="group",
        **aria(label=listing.title),
    )


def _panels(block: Panels) -> tuple[Component, Component]:
    """The picture, and a button by which assets/workbench.js saves it."""
    picture = html.Img(src=_address("image/svg+xml", svg(block).encode()), alt=block.title)
    save = html.Button("SVG", className="plain save-picture", **aria(label=f"{block.title} as SVG"))
    return html.Div(picture, className="panels"), save


def _as_csv(block: Listing, separator: str) -> Component | None:
    if not block.rows:
        return None
    columns = {title: [str(row[i]) for row in block.rows] for i, title in enumerate(block.header)}
    address = _address("text/csv", to_csv(columns, separator))
    return html.A(
        "CSV", href=address, download=f"{block.title}.csv", **aria(label=f"{block.title} as CSV")
    )


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"
