"""The scenario as a file, and as a link."""

from urllib.parse import urlencode

import dash_mantine_components as dmc
import flask
from dash import Output, callback, html
from dash.development.base_component import Component

from dss_core.forecast.formats.scenarios import write_scenario
from pages._ui.shell import aria
from pages._ui.widgets import button, download, live, row
from pages.scenario.draft import DRAFT
from pages.scenario.form import scenario_in_hand
from pages.scenario.results import SCENARIO

_MAX_LINK = 30_000


def layout() -> Component:
    save = row(button("Save as TOML", "scenario-save", size="xs"))
    return html.Div([live("scenario-sharing"), save], className="part")


@callback(Output("scenario-sharing", "children"), SCENARIO.input)
def show_link(data: object) -> Component:
    if (scenario := SCENARIO.read(data)) is None:
        return html.P("There is no link until the scenario is mended.", className="caption")
    link = f"{flask.request.origin}/scenario?{urlencode({'toml': write_scenario(scenario)})}"
    if len(link) > _MAX_LINK:
        return html.P("Your own data are too long for a link. Send the file.", className="caption")
    # Browsers let a page copy only over HTTPS or on this machine, so the link is also shown.
    shown = dmc.TextInput(
        id="scenario-link",
        value=link,
        readOnly=True,
        size="xs",
        flex=1,
        **aria(label="Link to this scenario"),
    )
    copy = dmc.CopyButton(
        "Copy link", value=link, copiedChildren="Copied", variant="default", size="xs"
    )
    return row(shown, copy)


@download("scenario-save", DRAFT.state)
def save(data: object) -> tuple[str, bytes]:
    return "scenario.toml", write_scenario(scenario_in_hand(data)).encode()
