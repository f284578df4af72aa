"""Inputs and page furniture."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, clientside_callback, ctx, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from dss_core.errors import InputError
from dss_core.runtime.uploads import Upload
from dss_core.tables.reading import MAX_BYTES
from pages._ui.labels import in_page_words
from pages._ui.shell import DOWNLOAD, icon

REMEMBERED: dict[str, Any] = {"persistence": True, "persistence_type": "session"}


def page(title: str, question: str, *sections: Component | None) -> Component:
    heading = html.Div([html.H1(title), html.P(question)], className="page-title")
    return html.Div([heading, *sections], className="page")


def section(title: str, text: str, *children: Component) -> Component:
    return html.Section(
        [html.Div([html.H2(title), html.P(text, className="caption")]), *children], className="part"
    )


def row(*children: Component | str | None) -> Component:
    return html.Div(list(children), className="row")


def field_row(*children: Component | None) -> Component:
    """Fields with labels above them, and buttons level with the fields."""
    return html.Div(list(children), className="row ends")


def live(element_id: str, announce: bool = False) -> Component:
    """An answer that a callback fills. assets/freshness.js marks it while it is out of date."""
    return html.Div(id=element_id, className="live", role="status" if announce else None)


def told(element_id: str) -> Component:
    """What came of pressing a button. It goes when that is pressed again, answered or not."""
    return html.Div(id=element_id, className="told")


def cleared_by(element_id: str, *changes: Input) -> None:
    """Take a message away once what it speaks of has changed."""
    gone = Output(element_id, "children", allow_duplicate=True)
    clientside_callback("() => null", gone, *changes, prevent_initial_call=True)


def done(*content: str | Component) -> Component:
    return html.P(list(content), role="status")


def asking(lines: Sequence[str], *controls: Component | None) -> Component:
    """A question that must be answered before something is overruled."""
    return html.Div([*map(html.P, lines), *controls], className="card part asking", role="alert")


def tabs(tabs_id: str, panels: Mapping[str, Sequence[Component | None]]) -> Component:
    """Every panel stays in the page, so that its fields count whichever is showing."""
    return dmc.Tabs(
        [
            dmc.TabsList([dmc.TabsTab(title, value=tab_value(title)) for title in panels]),
            *(
                dmc.TabsPanel(
                    html.Div(list(parts), className="page"), value=tab_value(title), pt="sm"
                )
                for title, parts in panels.items()
            ),
        ],
        id=tabs_id,
        value=tab_value(next(iter(panels))),
        keepMountedMode="display-none",
        **REMEMBERED,
    )


def tab_value(title: str) -> str:
    """It becomes part of an HTML ID, which may hold no space."""
    return re.sub(r"\W+", "-", title.lower())


def folded(title: str, *children: Component | None, fold_id: str | None = None) -> Component:
    identity: dict[str, Any] = {"id": fold_id} if fold_id else {}
    item = dmc.AccordionItem(
        [
            dmc.AccordionControl(title),
            dmc.AccordionPanel(html.Div(list(children), className="part")),
        ],
        value="open",
    )
    return dmc.Accordion(
        item,
        variant="contained",
        chevronPosition="left",
        className="fold",
        keepMountedMode="display-none",
        **identity,
    )


def terms(*entries: tuple[str, str]) -> Component:
    return html.Dl([part for term, text in entries for part in (html.Dt(term), html.Dd(text))])


def problem(*messages: object, title: str | None = None) -> Component:
    texts = [in_page_words(m) if isinstance(m, InputError) else str(m) for m in messages]
    return html.Div(
        [html.Strong(title) if title else None, *map(html.P, texts)],
        className="problem",
        role="alert",
    )


def button(
    label: str, button_id: str | dict[str, Any], *, main: bool = False, **props: Any
) -> Component:
    return dmc.Button(label, id=button_id, variant="filled" if main else "default", **props)


def number(
    field_id: str | dict[str, Any],
    label: str,
    value: float | str | None,
    help_text: str | None = None,
    *,
    is_costly: bool = False,
    **props: Any,
) -> Component:
    """A text field: Mantine's number field drops a typed comma, so that 1,5 becomes 15.

    If each value `is_costly` to work out, the page waits longer for typing to end.
    """
    return dmc.TextInput(
        id=field_id,
        label=label,
        value=as_typed(value),
        description=help_text,
        inputProps={"inputMode": "decimal"} | ({"data-pause-ms": 1200} if is_costly else {}),
        autoComplete="off",
        inputWrapperOrder=["label", "input", "description", "error"],
        **props,
    )


def as_typed(value: float | str | None) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else str(value).removesuffix(".0")


def choice(
    field_id: str | dict[str, Any],
    label: str,
    options: Mapping[str, str] | Sequence[str],
    value: str | None,
    help_text: str | None = None,
    **props: Any,
) -> Component:
    labels = options if isinstance(options, Mapping) else {option: option for option in options}
    return dmc.Select(
        id=field_id,
        label=label,
        data=choice_data(labels),
        value=value,
        description=help_text,
        allowDeselect=False,
        inputWrapperOrder=["label", "input", "description", "error"],
        **props,
    )


def choice_data(labels: Mapping[str, str]) -> list[Any]:
    """The options of a `choice`, as its `data` property takes them."""
    return [{"value": key, "label": label} for key, label in labels.items()]


def typed_number(
    value: object, field: str, *, whole: bool = False, one_percent: float | None = None
) -> Any:
    """The number in a field. A comma is a decimal mark, unless it could group thousands.

    `one_percent` is what "1%" is in the field's own units, if it may be typed that way.
    """
    text = str(value).strip()
    if one_percent and text.endswith("%"):
        return round(one_percent * typed_number(text[:-1], field), 12)
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text) and not whole:
        raise InputError(
            f"{text} could be a decimal or thousands; leave out the comma, or use a point.",
            field=field,
        )
    grouped = whole and re.fullmatch(r"[1-9]\d{0,2}([,. ]\d{3})+", text)
    try:
        result = float(re.sub("[,. ]", "", text) if grouped else text.replace(",", "."))
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        raise InputError("Enter a number.", field=field)
    if whole and not result.is_integer():
        raise InputError(f"{result:g} is not a whole number.", field=field)
    return int(result) if whole else result


def drop_zone(zone_id: str, label: str, hint: str, max_bytes: int = MAX_BYTES) -> Component:
    """assets/upload.js sends the file, then puts its name and SHA-256 in the store `zone_id`."""
    data: dict[str, Any] = {"data-store": zone_id, "data-max-bytes": max_bytes}
    text = html.Span([html.Strong(label), html.Small(hint)])
    return html.Div(
        [
            html.Button([icon("upload"), text], id=f"{zone_id}-zone", className="drop", **data),
            html.Div(id=f"{zone_id}-status", className="upload-status", role="status"),
            dcc.Store(id=zone_id),
        ],
        className="drop-zone",
    )


def uploaded(data: Mapping[str, str]) -> Upload:
    """The file that a drop zone's store stands for."""
    return Upload(data["name"], data["sha256"])


def download(source: str, *states: State) -> Callable[[Callable[..., tuple[str, bytes]]], None]:
    """Make a button send the file name and content that the decorated function returns."""

    def register(make: Callable[..., tuple[str, bytes]]) -> None:
        @callback(
            Output(DOWNLOAD, "data", allow_duplicate=True),
            Input(source, "n_clicks"),
            *states,
            prevent_initial_call=True,
        )
        def send(clicks: int | None, *values: object) -> Any:
            if not clicks:  # the button was drawn, not pressed
                return no_update
            name, content = make(*values)
            return dcc.send_bytes(content, name)

    return register


def on_each(
    *groups: Sequence[Input], outputs: Sequence[Output], states: Sequence[State]
) -> Callable[[Callable[..., Any]], None]:
    """Call a function with (source, value, *states) when a control in any group is used.

    Each group gets its own callback. Controls fire when they are drawn, and Dash drops a running
    callback that fires again, so a control must not share one with others that get redrawn.
    """

    def register(handle: Callable[..., Any]) -> None:
        def used(*arguments: Any) -> Any:
            if len(ctx.triggered) > 1 or ctx.triggered[0]["value"] is None:
                raise PreventUpdate
            return handle(
                ctx.triggered_id,
                ctx.triggered[0]["value"],
                *arguments[len(arguments) - len(states) :],
            )

        shared = [
            Output(each.component_id, each.component_property, allow_duplicate=True)
            for each in outputs
        ]
        for inputs in groups:
            callback(*shared, *inputs, *states, prevent_initial_call=True)(used)

    return register


def synthetic_badge() -> Component:
    return html.Span("Synthetic example", className="mark caution")
