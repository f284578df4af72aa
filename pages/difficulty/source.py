"""Which site is in view: an upload of any of the three kinds, typed metrics, or the example."""

from dataclasses import replace
from typing import Any

from dash import Input, Output, State, callback, html, no_update, set_props
from dash.development.base_component import Component

from dss_core.display.phrases import count
from dss_core.emi.formats import read_sensor
from dss_core.errors import InputError, name_some
from dss_core.runtime.uploads import Upload
from dss_core.survey.ddd import NEEDED, published_median
from dss_core.survey.formats import soundings
from dss_core.survey.formats.columns import kind_of
from dss_core.survey.formats.metrics import read_metrics
from dss_core.survey.formats.record import other_soundings
from dss_core.survey.inputs import FaultySurvey
from pages._ui.labels import in_page_words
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
from pages.difficulty import options, repairing, units
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import CHOSEN, LABELS, UNDO, Chosen, chosen_site, new_drawing, replaced


def _typed_metrics() -> Component:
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
    return folded(
        "Or type a site's metrics",
        html.Div(fields, className="fields"),
        row(button("Rate this site", "site-typed", main=True)),
    )


def layout(*, takes_metrics: bool) -> Component:
    kinds = (
        "soundings, polarizabilities or metrics"
        if takes_metrics
        else "soundings or polarizabilities"
    )
    hint = "HDF5 or long CSV up to 2 GB, or a table"
    results = drop_zone("site-results", "Add dig results", "ID and result, if Stop-dig lacks them")
    equipment = folded(
        "Sensor, units and munitions",
        options.reading_layout(),
        row(
            drop_zone(
                "site-library",
                "Add your own library",
                "time_ms, L1, L2, L3, item; in the site's units",
            ),
            drop_zone("site-sensor", "Add your own sensor", "A TOML file"),
        ),
        units.layout(),
        repairing.layout(),
        fold_id=repairing.FOLD,
    )
    return html.Div(
        [
            row(
                drop_zone("site-upload", f"Drop {kinds}", hint, soundings.MAX_BYTES),
                None if takes_metrics else results,
                button("Back to the example", "site-reset"),
            ),
            told("site-error"),
            UNDO.layout(),
            live("site-about"),
            equipment,
            _typed_metrics() if takes_metrics else None,
        ],
        className="part",
    )


def fault(error: InputError, chosen: Chosen) -> Component:
    """From within a callback. The fold opens if one of its fields is the cause."""
    if isinstance(error, FaultySurvey):
        remedy = "Measure again."
        if error.repair:
            repairing.suggest(error.repair)
            remedy = "Measure again, or make the repair above if the field log bears it out."
        return problem(f"{error.fault} {remedy}", title="A self-check has failed")
    if error.field and not chosen.is_metrics:
        set_props(repairing.FOLD, {"value": "open"})
    return problem(in_page_words(error, LABELS))


@on_each(
    *([Input(f"site-{name}", "data")] for name in ("upload", "results", "library", "sensor")),
    [Input("site-reset", "n_clicks")],
    [Input("site-focus", "value")],
    outputs=[CHOSEN.output, Output("site-error", "children")],
    states=[CHOSEN.state],
)
def change_site(source: str, value: Any, data: object) -> tuple[Any, Any]:
    before = chosen_site(data)
    try:
        if source == "site-upload":
            after = _with_upload(before, uploaded(value))
        elif source == "site-reset":
            after = replaced(before, Chosen())
        else:
            after = _added_to(before, source, value)
    except InputError as error:
        return no_update, problem(error, title="Nothing was changed")
    return no_update if after == before else CHOSEN.write(after), None


@on_each(
    [Input("site-typed", "n_clicks")],
    outputs=[CHOSEN.output],
    states=[CHOSEN.state, *(State(f"metric-{name}", "value") for name in NEEDED)],
)
def rate_typed_metrics(_source: str, _clicks: int, data: object, *typed: str) -> Any:
    after = Chosen(is_typed_in=True, typed=dict(zip(NEEDED, typed, strict=True)))
    return CHOSEN.write(replaced(chosen_site(data), after))


def _with_upload(before: Chosen, upload: Upload) -> Chosen:
    """The same file again keeps its settings and decisions, as a reopened ranking needs."""
    spec = before.spec
    if spec and spec.file.sha256 == upload.sha256:
        kind = kind_of(upload.path(), upload.name)
        return replace(before, spec=replace(spec, kind=kind), drawing=new_drawing())
    if spec and before.kept and not spec.file.exists():
        raise other_soundings(upload.name, spec.file)
    if (kind := kind_of(upload.path(), upload.name)) == "metrics":
        return replaced(before, Chosen(metrics=tuple(read_metrics(upload.source()))))
    return replaced(before, Chosen(SiteSpec(upload, kind)))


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
        core.munition_types(spec)  # so that a library that cannot be read is refused here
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
    is_named = spec.items or spec.library or spec.decisions.additions
    munitions = name_some(core.munition_types(spec), 12) if is_named else "all built-in munitions"
    return row(
        synthetic_badge() if spec.is_example else None,
        html.Strong(names),
        html.Span(f"Matched to {munitions}.", className="caption"),
    )
