"""`uxo-dss difficulty`."""

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import (
    print_blocks,
    print_json,
    wait_for_kernels,
    with_progress,
)
from dss_core.display.blocks import Block, Listing
from dss_core.emi.formats import read_library
from dss_core.errors import InputError
from dss_core.forecast.formats.scenarios import read_sensor, write_scenario
from dss_core.forecast.from_survey import scenario_from_site
from dss_core.runtime.executor import run_tasks
from dss_core.runtime.outputs import check_outputs, write_files
from dss_core.survey.anomalies import Anomalies, analyse_batch
from dss_core.survey.ddd import FalseAlarmModel, SiteMetrics, category
from dss_core.survey.formats import site_inputs
from dss_core.survey.formats.dig_list import dig_list, outcomes
from dss_core.survey.formats.soundings import open_soundings
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import site_analysis
from dss_core.survey.show.report import difficulty_report
from dss_core.survey.site import SiteAnalysis, analyse_site
from dss_core.tables.reading import Source


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="metrics, polarizabilities or soundings")
    add("--sensor", help="a built-in sensor's name, or a TOML file (as the file says)")
    add("--height", type=float, metavar="M", help="of the sensor (as the file says)")
    add(
        "--item",
        action="append",
        default=[],
        help="a built-in munition to look for; may be repeated (all)",
    )
    add(
        "--to-built-in",
        type=float,
        metavar="FACTOR",
        help="from the file's units to the built-in ones",
    )
    add("--library", type=Path, metavar="FILE", help="your own munitions, in the file's units")
    add("--results", type=Path, metavar="FILE", help="ground truth, to check the channel ranges")
    add("--dig-list", type=Path, metavar="FILE", help="write the ranking, as .csv or .xlsx")
    add("--scenario", type=Path, metavar="FILE", help="write the site's noise and depths as TOML")
    options.add_report(parser)
    options.add_force(parser)
    options.add_json(parser)
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    check_outputs(
        reads=[args.file, args.library, args.results],
        writes=[args.dig_list, args.scenario, args.report],
        force=args.force,
    )
    kind, site, synthetic = site_inputs.kind_of(args.file, args.file.name), None, False
    if (args.scenario and kind != "soundings") or (args.dig_list and kind == "metrics"):
        raise InputError(
            f"{args.file.name} holds {kind}. A dig list needs polarizabilities or soundings, and "
            "a scenario needs soundings."
        )
    if kind == "metrics":
        sites = site_inputs.read_metrics(Source.from_path(args.file))
    else:
        site, synthetic = (
            _from_soundings(args) if kind == "soundings" else (_from_polarizabilities(args), False)
        )
        sites = [site.metrics]
    roc = (
        site
        and args.results
        and site_analysis.roc_before_and_after(site, outcomes(site, Source.from_path(args.results)))
    )
    if args.report:
        write_files({args.report: difficulty_report(sites, site, synthetic=synthetic)})
    if args.json:
        details = (
            {}
            if site is None
            else {
                "channels": site.features.last,
                "reliability": {name: values.mean() for name, values in site.reliability.items()},
                "cannot_analyze": {
                    name: why for name, why in zip(site.ids, site.problems, strict=True) if why
                },
                "synthetic": synthetic,
            }
        )
        print_json({"sites": [_record(each) for each in sites], **details, "version": __version__})
        return
    if synthetic:
        print("These soundings are synthetic.\n")
    blocks: list[Block | None] = [view.answer(sites[0]) if len(sites) == 1 else None]
    blocks += view.among_published(sites)[0 if len(sites) == 1 else -1 :]
    if site:
        blocks += [site_analysis.channels(site), site_analysis.cannot_analyze(site)]
    if roc:
        blocks.append(
            Listing(roc.title, ["Ranking"], [[series.name] for series in roc.series], roc.caption)
        )
    print_blocks(blocks)


def _from_polarizabilities(args: Namespace) -> SiteAnalysis:
    ids, time_ms, anomalies = site_inputs.read_polarizabilities(Source.from_path(args.file))
    own = read_library(Source.from_path(args.library)) if args.library else []
    library = site_inputs.library_for(args.file.name, time_ms, args.item, own, args.to_built_in)
    wait_for_kernels()
    site = analyse_site(args.file.stem, ids, time_ms, anomalies, library)
    if args.dig_list:
        write_files({args.dig_list: dig_list(site, args.dig_list.name)})
    return site


def _from_soundings(args: Namespace) -> tuple[SiteAnalysis, bool]:
    own = read_library(Source.from_path(args.library)) if args.library else []
    named = (
        read_sensor(Source.from_path(args.sensor))
        if str(args.sensor).lower().endswith(".toml")
        else args.sensor
    )
    with tempfile.TemporaryDirectory() as scratch:
        file = open_soundings(args.file.name, args.file, Path(scratch, "soundings.h5"))
        survey = file.survey()
        sensor, factor = (
            survey.fitted(named, args.height),
            survey.to_built_in if args.to_built_in is None else args.to_built_in,
        )
        library = site_inputs.library_for(file.name, survey.time_ms, args.item, own, factor)
        batches = site_inputs.Batches(file, sensor, len(survey.ids))
        for note in batches.notes:
            print(note, file=sys.stderr)
        wait_for_kernels()
        anomalies = Anomalies.joined(
            with_progress(run_tasks(analyse_batch, batches), len(batches), "Inverting")
        )
    site = analyse_site(args.file.stem, survey.ids, survey.time_ms, anomalies, library)
    if args.dig_list:
        write_files(
            {args.dig_list: dig_list(site, args.dig_list.name, survey.easting, survey.northing)}
        )
    if args.scenario:
        write_files(
            {
                args.scenario: write_scenario(
                    scenario_from_site(site, sensor, batches.background[1], factor, own)
                ).encode()
            }
        )
    return site, survey.synthetic


def _record(site: SiteMetrics) -> dict[str, object]:
    record: dict[str, object] = {
        "site": site.site,
        "ddd": site.ddd,
        "category": site.ddd and category(site.ddd),
        "metrics": site.values,
    }
    if site.ddd:
        rate, *interval = (
            FalseAlarmModel.from_published().predict(site.ddd, site.error_factor).tolist()
        )
        record |= {"false_alarm_rate": rate, "false_alarm_interval": interval}
        if site.error_factor > 1:
            record["ddd_range"] = [site.ddd / site.error_factor, site.ddd * site.error_factor]
    return record
