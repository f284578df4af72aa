"""`uxo-dss difficulty`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json, showing_progress, wait_for_kernels
from dss_core.emi.formats import is_sensor_file
from dss_core.forecast.entry import scenario_from_survey
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.runtime.executor import limited_to
from dss_core.runtime.outputs import check_outputs, write_files
from dss_core.survey.ddd import FalseAlarmModel, SiteMetrics, category
from dss_core.survey.entry import SurveyAnalysis, analyse_survey, read_survey
from dss_core.survey.formats.columns import Kind, kind_of
from dss_core.survey.formats.metrics import read_metrics
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import site_analysis
from dss_core.survey.show.report import difficulty_report
from dss_core.survey.site import ChannelCheck
from dss_core.tables.reading import Source

_FOR_SOUNDINGS = ("--sensor", "--height", "--scenario", "--workers", "--scheduler")
_FOR_ANOMALIES = ("--item", "--to-built-in", "--library", "--results", "--dig-list")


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
    options.add_workers(parser)
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    kind = kind_of(args.file, args.file.name)
    _refuse_what_does_not_apply(args, kind)
    sensor_file = Path(args.sensor) if is_sensor_file(args.sensor) else None
    check_outputs(
        reads=[args.file, args.library, args.results, sensor_file],
        writes=[args.dig_list, args.scenario, args.report],
        force=args.force,
    )
    if kind == "metrics":
        _rate_metrics(args)
    else:
        with limited_to(args.workers):
            _rate_survey(args)


def _refuse_what_does_not_apply(args: Namespace, kind: Kind) -> None:
    holds = f"{args.file.name} holds {kind}, and it needs"
    if kind != "soundings":
        options.refuse_options(args, *_FOR_SOUNDINGS, because=f"{holds} soundings")
    if kind == "metrics":
        options.refuse_options(
            args, *_FOR_ANOMALIES, because=f"{holds} polarizabilities or soundings"
        )
    if args.library and not (args.item or args.scenario):
        options.refuse_options(
            args, "--to-built-in", because="with --library and no --item, nothing built-in is used"
        )
    if not (args.dig_list or args.scenario or args.report):
        options.refuse_options(args, "--force", because="no file is to be written")


def _rate_metrics(args: Namespace) -> None:
    sites = read_metrics(args.file)
    if args.report:
        write_files({args.report: difficulty_report(sites)})
    if args.json:
        print_json({"sites": [*map(_record, sites)], "version": __version__})
    elif len(sites) == 1:
        print_blocks([view.answer(sites[0]), *view.among_published(sites)])
    else:
        print_blocks([view.all_metrics(sites)])


def _rate_survey(args: Namespace) -> None:
    results = Source.from_path(args.results) if args.results else None
    survey = read_survey(
        args.file, sensor=args.sensor, height_m=args.height, to_built_in=args.to_built_in
    )
    wait_for_kernels()
    analysis = analyse_survey(
        survey, items=args.item, library=args.library, run=showing_progress("Inverting")
    )
    check = analysis.check_channels(results) if results else None

    files = {}
    if args.dig_list:
        files[args.dig_list] = analysis.dig_list_file(args.dig_list.name)
    if args.scenario:
        files[args.scenario] = write_scenario(scenario_from_survey(analysis)).encode()
    if args.report:
        files[args.report] = analysis.report(check)
    write_files(files)

    if args.json:
        print_json(_survey_record(analysis, check))
        return
    if analysis.synthetic:
        print("These soundings are synthetic.\n")
    areas = site_analysis.areas_before_and_after(check) if check else None
    print_blocks([*analysis.blocks(), areas])


def _survey_record(analysis: SurveyAnalysis, check: ChannelCheck | None) -> dict[str, object]:
    site = analysis.site
    record: dict[str, object] = {
        "sites": [_record(site.metrics)],
        "channels": site.features.last,
        "reliability": {name: values.mean() for name, values in site.reliability.items()},
        "cannot_analyze": analysis.cannot_analyze,
        "synthetic": analysis.synthetic,
        "warnings": analysis.warnings,
    }
    if setup := analysis.setup:
        record["sensor"] = setup.sensor.name
        record["height_m"] = setup.sensor.height_m
        record["height_from"] = setup.height_from
    if check:
        record["results"] = {
            "n_toi": check.n_toi,
            "n_clutter": check.n_clutter,
            "auc": check.automatic.area if check.has_both_classes else None,
            "auc_all_channels": check.all_channels.area if check.has_both_classes else None,
        }
    return record | {"version": __version__}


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
