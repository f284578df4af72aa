"""Which site is in view: an upload of any of the three kinds, typed metrics, or the example."""

from dataclasses import dataclass, replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from dss_core.display.phrases import count
from dss_core.emi.formats import read_sensor
from dss_core.emi.library import built_in_items
from dss_core.emi.sensors import Sensor, built_in_sensors
from dss_core.errors import InputError
from dss_core.survey.ddd import METRICS, NEEDED, SiteMetrics, published_median
from dss_core.survey.formats import soundings
from dss_core.survey.formats.columns import kind_of
from dss_core.survey.formats.metrics import read_metrics
from dss_core.survey.ranked_list import CHOICES
from dss_core.survey.show.ranking import METHODS
from pages._ui.state import Store
from pages._ui.widgets import (
    REMEMBERED,
    button,
    choice,
    drop_zone,
    folded,
    live,
    number,
    on_each,
    problem,
    row,
    synthetic_badge,
    typed_number,
    uploaded,
)
from pages.difficulty import cached as core
from pages.difficulty.cached import SiteSpec

_FROM_FILE, _OWN = "As the file says", "Your own"
_DEPTH = "depth of "


@dataclass(frozen=True)
class Chosen:
    """Either a file to analyse, or ready metrics. Neither means the example."""

    spec: SiteSpec | None = None
    metrics: tuple[SiteMetrics, ...] = ()
    own_sensor: Sensor | None = None
    synthetic: bool = False  # of ready metrics

    def site(self) -> SiteSpec:
        return self.spec or core.example()


CHOSEN = Store("site-chosen", Chosen)


def _option(name: Any) -> dict[str, Any]:
    return {"type": "site-option", "name": name}


def layout() -> Component:
    fields = [
        number(
            f"metric-{name}",
            METRICS[name][0],
            None,
            placeholder=f"such as {published_median(name):.3g}",
            **REMEMBERED,
        )
        for name in NEEDED
    ]
    return html.Div(
        [
            row(
                drop_zone(
                    "site-upload",
                    "Drop soundings, polarizabilities or metrics",
                    "HDF5 or long CSV up to 2 GB, or a table",
                    soundings.MAX_BYTES,
                ),
                drop_zone("site-results", "Add ground truth", "ID and result, if you have any"),
                button("Back to the example", "site-reset"),
            ),
            html.Div(id="site-error"),
            live("site-about"),
            folded(
                "Sensor, units and munitions",
                html.Div(id="site-options", className="fields"),
                row(
                    drop_zone(
                        "site-library",
                        "Add your own library",
                        "time_ms, L1, L2, L3, item; in the site's units",
                    ),
                    drop_zone("site-sensor", "Add your own sensor", "A TOML file"),
                ),
                fold_id="site-fold",
            ),
            folded(
                "Ranking and clearance depths",
                html.Div(id="site-ranking-options", className="fields"),
            ),
            folded(
                "Or type a site's metrics",
                html.Div(fields, className="fields"),
                row(button("Rate this site", "site-typed", main=True)),
            ),
        ],
        className="part",
    )


@on_each(
    [
        *(Input(f"site-{name}", "data") for name in ("upload", "results", "library", "sensor")),
        *(Input(f"site-{name}", "n_clicks") for name in ("reset", "typed")),
    ],
    [Input(_option(ALL), "value")],
    outputs=[
        CHOSEN.output,
        Output("site-error", "children"),
        *(Output(f"metric-{name}", "error") for name in NEEDED),
    ],
    states=[CHOSEN.state, *(State(f"metric-{name}", "value") for name in NEEDED)],
)
def change_site(source: Any, value: Any, data: object, *typed: object) -> tuple[Any, ...]:
    before = CHOSEN.read(data) or Chosen()
    try:
        if source == "site-typed":
            values = {
                name: typed_number(entry, name) for name, entry in zip(NEEDED, typed, strict=True)
            }
            after = Chosen(metrics=(SiteMetrics("Your site", values),))
        else:
            after = _changed(before, source, value)
    except InputError as error:
        marks = [str(error) if error.field == name else None for name in NEEDED]
        return (
            no_update,
            None if any(marks) else problem(error, title="Nothing was changed"),
            *marks,
        )
    return no_update if after == before else CHOSEN.write(after), None, *[None] * len(NEEDED)


def _changed(chosen: Chosen, source: Any, value: Any) -> Chosen:
    if source == "site-reset":
        return Chosen()
    if source == "site-upload":
        upload = uploaded(value)
        kind = kind_of(upload.path(), upload.name)
        return (
            Chosen(metrics=tuple(read_metrics(upload.source())))
            if kind == "metrics"
            else Chosen(SiteSpec(upload, kind))
        )
    if source == _option("focus"):
        index, sites = int(value), chosen.metrics
        return replace(chosen, metrics=sites[index:] + sites[:index])
    if chosen.metrics:
        raise InputError("That needs soundings or polarizabilities. Upload them first.")
    if source == "site-sensor":
        if chosen.site().kind != "soundings":
            raise InputError("A sensor applies only to soundings, and these are polarizabilities.")
        sensor = read_sensor(uploaded(value).source())
        return Chosen(replace(chosen.site(), sensor=sensor), own_sensor=sensor)
    changes: dict[str, Any]
    if isinstance(source, str):
        changes = {source.removeprefix("site-"): uploaded(value)}
    elif (name := source["name"]) == "sensor":
        changes = {name: {_FROM_FILE: None, _OWN: chosen.own_sensor}.get(value, value)}
    elif name in ("items", "ranking"):
        changes = {name: tuple(value) if name == "items" else value}
    elif name.startswith(_DEPTH):
        item, depths_m = name.removeprefix(_DEPTH), dict(chosen.site().clearance_depths_m)
        depths_m.pop(item, None)
        if value != "":
            depths_m[item] = typed_number(value, f"The depth of {item}")
        changes = {"clearance_depths_m": depths_m}
    else:
        whole = name.endswith("channel")
        changes = {name: None if value == "" else typed_number(value, name, whole=whole)}
    spec = replace(chosen.site(), **changes)
    names = core.munition_names(spec)
    still_sought = {item: m for item, m in spec.clearance_depths_m.items() if item in names}
    return replace(chosen, spec=replace(spec, clearance_depths_m=still_sought))


@callback(
    Output("site-ranking-options", "children"),
    CHOSEN.input,
    State("site-ranking-options", "children"),
)
def show_ranking_options(data: object, drawn: list[Any] | None) -> Any:
    chosen = CHOSEN.read(data) or Chosen()
    if chosen.metrics:
        return None
    spec = chosen.site()
    names = core.munition_names(spec)
    key = f"{spec.file.sha256} {spec.ranking} {names}"
    if drawn and drawn[0]["props"]["children"] == key:
        return no_update
    rankings: dict[str, str] = {name: METHODS[name] for name in CHOICES}
    fields = [choice(_option("ranking"), "Rank by", rankings, spec.ranking, className="double")]
    if spec.ranking != "classifier":
        ends = {"first": spec.first_channel, "last": spec.last_channel}
        fields += [
            number(_option(f"{end}_channel"), f"{end.title()} channel", at, placeholder="Automatic")
            for end, at in ends.items()
        ]
    elif spec.kind == "soundings":
        fields += [
            number(
                _option(_DEPTH + name),
                f"Clear {name} to (m)",
                spec.clearance_depths_m.get(name),
                placeholder="Past its deepest match",
                debounce=True,  # each value buries new seeds, so it waits for Enter
            )
            for name in names
        ]
    return [html.Span(key, hidden=True), *fields]


@callback(
    Output("site-about", "children"),
    Output("site-options", "children"),
    CHOSEN.input,
    State("site-options", "children"),
)
def show_source(data: object, drawn: object) -> tuple[Component, Any]:
    chosen = CHOSEN.read(data) or Chosen()
    if chosen.metrics:
        sites = {str(index): site.site for index, site in enumerate(chosen.metrics)}
        focus = choice(_option("focus"), "Site in focus", sites, "0", size="xs")
        size = html.Span(f"Metrics of {count(len(chosen.metrics), 'site')}.", className="caption")
        return row(
            synthetic_badge() if chosen.synthetic else None, size, focus if len(sites) > 1 else None
        ), None
    spec = chosen.site()
    names = ", ".join(upload.name for upload in (spec.file, spec.library, spec.results) if upload)
    library = "the munitions chosen" if spec.items or spec.library else "all built-in munitions"
    about = row(
        synthetic_badge() if spec.is_example else None,
        html.Strong(names),
        html.Span(f"Matched to {library}.", className="caption"),
    )
    sensor = _OWN if isinstance(spec.sensor, Sensor) else spec.sensor or _FROM_FILE
    # Redrawing a field that is being typed in would take its focus, so only a new file does that.
    key = f"{spec.file.sha256} {chosen.own_sensor is None}"
    if key in str(drawn):
        return about, no_update
    sensors = [_FROM_FILE, *built_in_sensors()]
    if chosen.own_sensor:
        sensors.append(_OWN)
    for_soundings = [
        choice(_option("sensor"), "Sensor", sensors, sensor),
        number(
            _option("height_m"), "Height (m)", spec.height_m, "Blank: the file's, or the usual."
        ),
    ]
    return about, [
        html.Span(key, hidden=True),
        *(for_soundings if spec.kind == "soundings" else []),
        number(
            _option("to_built_in"),
            "Factor to built-in units",
            spec.to_built_in,
            "Needed for the built-in munitions.",
        ),
        dmc.MultiSelect(
            id=_option("items"),
            label="Built-in munitions expected",
            data=[*built_in_items()],
            value=[*spec.items],
            className="double",
        ),
    ]
