"""Inputs and page furniture."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from dss_core.errors import InputError
from dss_core.runtime.uploads import Upload
from dss_core.tables.reading import MAX_BYTES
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
    """A region that a callback fills. app.css shows progress on it after half a second."""
    return html.Div(id=element_id, className="live", role="status" if announce else None)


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
    return html.Div(
        [html.Strong(title) if title else None, *(html.P(str(text)) for text in messages)],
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
    value: float | None,
    help_text: str | None = None,
    **props: Any,
) -> Component:
    """A text field: Mantine's number field drops a typed comma, so that 1,5 becomes 15."""
    return dmc.TextInput(
        id=field_id,
        label=label,
        value="" if value is None else str(value).removesuffix(".0"),
        description=help_text,
        inputProps={"inputMode": "decimal"},
        autoComplete="off",
        inputWrapperOrder=["label", "input", "description", "error"],
        **{"debounce": 100} | props,
    )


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


def typed_number(value: object, field: str, *, whole: bool = False) -> Any:
    """The number in a field. A comma is a decimal mark, unless it could group thousands."""
    text = str(value).strip()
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
    callback that fires again, so an upload must not share one with controls that get redrawn.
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
