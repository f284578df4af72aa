"""Which site is in view: an upload of any of the three kinds, typed metrics, or the example."""

from dataclasses import replace
from typing import Any

from dash import Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from dss_core.display.phrases import count
from dss_core.emi.formats import read_sensor
from dss_core.errors import InputError, name_some
from dss_core.survey.ddd import NEEDED, published_median
from dss_core.survey.formats import soundings
from dss_core.survey.formats.columns import kind_of
from dss_core.survey.formats.metrics import read_metrics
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
    told,
    uploaded,
)
from pages.difficulty import cached as core
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import CHOSEN, LABELS, UNDO, Chosen, chosen_site, new_drawing


def layout() -> Component:
    fields = [
        number(
            f"metric-{name}",
            LABELS[name],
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
            told("site-error"),
            UNDO.layout(),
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
                "Or type a site's metrics",
                html.Div(fields, className="fields"),
                row(button("Rate this site", "site-typed", main=True)),
            ),
        ],
        className="part",
    )


@on_each(
    *([Input(f"site-{name}", "data")] for name in ("upload", "results", "library", "sensor")),
    [Input("site-reset", "n_clicks"), Input("site-typed", "n_clicks")],
    [Input("site-focus", "value")],
    outputs=[CHOSEN.output, Output("site-error", "children")],
    states=[CHOSEN.state, *(State(f"metric-{name}", "value") for name in NEEDED)],
)
def change_site(source: str, value: Any, data: object, *typed: str) -> tuple[Any, Any]:
    before = chosen_site(data)
    try:
        if source in ("site-upload", "site-reset", "site-typed"):
            after = replace(_another_site(source, value, typed), drawing=new_drawing())
            if before.is_own_work and not (before.is_typed_in and after.is_typed_in):
                UNDO.offer(before, "The earlier site was replaced, with its settings.")
        else:
            after = _added_to(before, source, value)
    except InputError as error:
        return no_update, problem(error, title="Nothing was changed")
    return no_update if after == before else CHOSEN.write(after), None


def _another_site(source: str, value: Any, typed: tuple[str, ...]) -> Chosen:
    if source == "site-reset":
        return Chosen()
    if source == "site-typed":
        return Chosen(is_typed_in=True, typed=dict(zip(NEEDED, typed, strict=True)))
    upload = uploaded(value)
    if (kind := kind_of(upload.path(), upload.name)) == "metrics":
        return Chosen(metrics=tuple(read_metrics(upload.source())))
    return Chosen(SiteSpec(upload, kind))


def _added_to(chosen: Chosen, source: str, value: Any) -> Chosen:
    if source == "site-focus":
        index, sites = int(value), chosen.metrics
        return replace(chosen, metrics=sites[index:] + sites[:index])
    if chosen.is_metrics:
        raise InputError("That needs soundings or polarizabilities. Upload them first.")
    spec, upload = chosen.files(), uploaded(value)
    if source == "site-results":
        return replace(chosen, spec=replace(spec, results=upload))
    if source == "site-library":
        spec = replace(spec, library=upload)
        core.munition_names(spec)  # so that a library that cannot be read is refused here
        return replace(chosen, spec=spec)
    if spec.kind != "soundings":
        raise InputError("A sensor applies only to soundings, and these are polarizabilities.")
    sensor = read_sensor(upload.source())
    spec = replace(spec, sensor=sensor)
    return replace(chosen, spec=spec, own_sensor=sensor, drawing=new_drawing())


@callback(
    CHOSEN.also_output,
    *(Input(f"metric-{name}", "value") for name in NEEDED),
    CHOSEN.state,
    prevent_initial_call=True,
)
def follow_typed_metrics(*arguments: Any) -> Any:
    *typed, data = arguments
    if not (chosen := chosen_site(data)).is_typed_in:
        return no_update
    return CHOSEN.write(replace(chosen, typed=dict(zip(NEEDED, typed, strict=True))))


@callback(Output("site-about", "children"), CHOSEN.input)
def show_source(data: object) -> Component:
    chosen = chosen_site(data)
    if chosen.is_metrics:
        sites = {str(index): site.site for index, site in enumerate(chosen.metrics)}
        focus = choice("site-focus", "Site in focus", sites, "0", size="xs")
        what = f"Metrics of {count(len(sites), 'site')}." if sites else "The metrics as typed."
        return row(
            synthetic_badge() if chosen.synthetic else None,
            html.Span(what, className="caption"),
            focus if len(sites) > 1 else None,
        )
    spec = chosen.files()
    names = ", ".join(upload.name for upload in (spec.file, spec.library, spec.results) if upload)
    is_named = spec.items or spec.library
    munitions = name_some(core.munition_names(spec), 12) if is_named else "all built-in munitions"
    return row(
        synthetic_badge() if spec.is_example else None,
        html.Strong(names),
        html.Span(f"Matched to {munitions}.", className="caption"),
    )
