"""`uxo-dss difficulty`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from dss_core import __version__
from dss_core.cli import options, survey_options
from dss_core.cli.output import print_blocks, print_json, showing_progress, wait_for_kernels
from dss_core.forecast.entry import scenario_from_survey
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.show.summary import toi_estimated
from dss_core.runtime.executor import limited_to
from dss_core.runtime.outputs import check_outputs, write_files, writing_whole
from dss_core.survey.ddd import FalseAlarmModel, SiteMetrics, category
from dss_core.survey.entry import read_survey
from dss_core.survey.formats.columns import Kind, kind_of
from dss_core.survey.formats.metrics import read_metrics
from dss_core.survey.ranked_list import RankingOptions
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import ranking, site_analysis
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.show.report import difficulty_report
from dss_core.survey.site import ChannelCheck
from dss_core.survey.workup import Workup
from dss_core.tables.reading import Source

_FOR_SEEDS = ("--clearance-depth", "--seeded-soundings", "--scores")
_FOR_SOUNDINGS = (
    "--sensor",
    "--height",
    "--repair",
    "--scenario",
    "--workers",
    "--scheduler",
    *_FOR_SEEDS,
)
_FOR_RANKING = ("--ranking", "--channels", "--seed")
_FOR_ANOMALIES = ("--item", "--to-built-in", "--library", "--results", "--dig-list", *_FOR_RANKING)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="metrics, polarizabilities or soundings")
    add("--results", type=Path, metavar="FILE", help="ground truth, to check the ranking")
    add("--dig-list", type=Path, metavar="FILE", help="write the ranking, as .csv or .xlsx")
    add("--scenario", type=Path, metavar="FILE", help="write the site's noise and depths as TOML")
    options.add_report(parser)
    options.add_force(parser)
    options.add_json(parser)
    options.add_workers(parser)
    options.add_scheduler(parser)

    survey_options.add_reading(parser)
    survey_options.add_ranking(parser)

    add = parser.add_argument_group("with another classifier").add_argument
    add("--seeded-soundings", type=Path, metavar="FILE.h5", help="write the seeds' soundings")
    add("--scores", type=Path, metavar="FILE", help="its id and score for each anomaly and seed")
    add("--toi-score", choices=("high", "low"), help="TOI-like end of those scores")


def run(args: Namespace) -> None:
    kind = kind_of(args.file, args.file.name)
    _refuse_what_does_not_apply(args, kind)
    check_outputs(
        reads=[
            args.file,
            args.library,
            args.results,
            args.scores,
            survey_options.sensor_file(args),
        ],
        writes=[args.dig_list, args.scenario, args.report, args.seeded_soundings],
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
    if args.ranking not in (None, "classifier"):
        options.refuse_options(args, *_FOR_SEEDS, "--seed", because="a match has no seeds")
        if args.library and not (args.item or args.scenario):
            options.refuse_options(
                args, "--to-built-in", because="this match uses nothing built-in"
            )
    if not args.scores:
        options.refuse_options(args, "--toi-score", because="there are no --scores")
    if not (args.dig_list or args.scenario or args.report or args.seeded_soundings):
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
        args.file,
        sensor=args.sensor,
        height_m=args.height,
        to_built_in=args.to_built_in,
        repairs=survey_options.repairs(args),
    )
    work = Workup(
        survey,
        items=args.item,
        library=args.library,
        options=survey_options.ranking(args, RankingOptions()),
        run=showing_progress("Inverting"),
    )
    wait_for_kernels()
    analysis = work.rated
    if results:
        analysis.check_channels(results)  # so that a fault in them is told before the long work
    if not args.json:
        _print_rating(analysis)

    asked = (args.dig_list, args.report, results, args.ranking, args.clearance_depth, args.channels)
    is_ranked = any(asked) or args.scores or args.seed is not None
    if args.scores:
        analysis = work.ranked_by(args.scores, toi_score=args.toi_score)
    elif is_ranked:
        analysis = work.ranked()
    check = analysis.check_channels(results) if results else None
    _write(args, work, analysis, check)
    if args.json:
        print_json(
            _survey_record(analysis, check)
            | (survey_options.ranking_record(analysis) if is_ranked else {})
        )
    elif is_ranked:
        areas = site_analysis.areas_before_and_after(check) if check else None
        print_blocks([*analysis.ranking_blocks(), areas])
    else:
        print_blocks([ranking.cannot_analyze(analysis.ranked, analysis.site.ids)])


def _print_rating(analysis: SurveyAnalysis) -> None:
    if analysis.synthetic:
        print("These soundings are synthetic.\n")
    site = analysis.site
    print_blocks(
        [analysis.answer(), *view.among_published([site.metrics]), site_analysis.channels(site)]
    )
    sys.stdout.flush()


def _write(
    args: Namespace, work: Workup, analysis: SurveyAnalysis, check: ChannelCheck | None
) -> None:
    files = {}
    if args.dig_list:
        files[args.dig_list] = analysis.dig_list_file(args.dig_list.name)
    if args.scenario:
        scenario = scenario_from_survey(analysis)
        files[args.scenario] = f"# {toi_estimated(scenario)}\n{write_scenario(scenario)}".encode()
    if args.report:
        files[args.report] = analysis.report(check)
    with ExitStack() as stack:
        if args.seeded_soundings:
            work.write_seeded_soundings(stack.enter_context(writing_whole(args.seeded_soundings)))
        write_files(files)


def _survey_record(analysis: SurveyAnalysis, check: ChannelCheck | None) -> dict[str, object]:
    site = analysis.site
    record: dict[str, object] = {
        "sites": [_record(site.metrics)],
        "channels": site.features.last,
        "reliability": {name: values.mean() for name, values in site.reliability.items()},
        "cannot_analyze": analysis.cannot_analyze,
        "synthetic": analysis.synthetic,
        "warnings": analysis.all_warnings,
        "faults": survey_options.fault_records(analysis),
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
            "auc_dig_list": check.dig_list.area if check.has_both_classes else None,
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
