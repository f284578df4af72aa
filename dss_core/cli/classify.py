"""`uxo-dss classify`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from dss_core import __version__
from dss_core.cli import options, survey_options
from dss_core.cli.output import print_blocks, print_json, say, showing_progress, wait_for_kernels
from dss_core.display.blocks import Block
from dss_core.emi.formats import read_library, read_sensor
from dss_core.errors import InputError
from dss_core.runtime.executor import limited_to
from dss_core.runtime.outputs import check_outputs, write_files
from dss_core.runtime.uploads import Upload
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show.settings import NUMBERS
from dss_core.survey.decisions import Addition, Decisions, Override, anomaly_of
from dss_core.survey.entry import workup_of
from dss_core.survey.formats.record import RankingRecord, Recipe, read_record
from dss_core.survey.inspection import inspect
from dss_core.survey.repeating import Comparison
from dss_core.survey.show import workbench
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.show.anomaly import AnomalyView
from dss_core.survey.show.record import on_repeating
from dss_core.tables.reading import Source
from dss_core.tables.writing import table_bytes

_PROPOSED = "proposed"
_LIMITS = ("max_offset_m", "min_coherence")


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("file", type=Path, metavar="FILE", help="soundings or polarizabilities")
    add(
        "--record",
        type=Path,
        metavar="FILE.json",
        help="keeps the settings and decisions; one that exists is read, and then added to",
    )
    add("--dig-list", type=Path, metavar="FILE", help="write the ranking, as .csv or .xlsx")
    add("--anomaly", metavar="ID", help="show this one in full; may be repeated", **many)
    options.add_report(parser)
    options.add_force(parser)
    options.add_json(parser)
    options.add_workers(parser)
    options.add_scheduler(parser)
    survey_options.add_reading(parser)
    survey_options.add_ranking(parser)

    add = parser.add_argument_group("decisions, each of which may be repeated").add_argument
    add("--add", nargs=2, metavar=("ID", "NAME"), help="add a dug anomaly to the library", **many)
    add("--move", nargs=3, metavar=("ID", "RANK", "REASON"), help="move it to that rank", **many)
    add("--dig", nargs=2, metavar=("ID", "REASON"), help="dig it whatever its rank", **many)
    add("--train", metavar="ID", help="make it a training dig", **many)
    add("--no-train", nargs=2, metavar=("ID", "REASON"), help="decline a training dig", **many)
    add("--undo", metavar="ID", help="take back what was decided of it, or a repair", **many)
    add("--threshold", metavar="RANK", help=f"the last rank to mark dig, or '{_PROPOSED}'")

    add = parser.add_argument_group("survey quality").add_argument
    add("--measure-again", type=Path, metavar="FILE", help="write the poor fits and far offsets")
    for name in _LIMITS:
        setting, usual = NUMBERS[name], getattr(StopSettings(), name)
        add(
            setting.option,
            dest=name,
            type=float,
            default=usual,
            metavar="N",
            help=f"{setting.label} ({usual})",
        )
    add(
        "--new-soundings",
        action="store_true",
        help="FILE has the new measurements, and takes the place of the record's soundings",
    )
    add("--polarizabilities", type=Path, metavar="FILE", help="write them, as .csv or .xlsx")


def run(args: Namespace) -> None:
    kept = read_record(Source.from_path(args.record)) if _is_there(args.record) else None
    reads = [args.file, args.library, survey_options.sensor_file(args)]
    tables = [args.dig_list, args.measure_again, args.polarizabilities]
    check_outputs(
        reads=[*reads, args.record] if kept else reads,
        writes=[*tables, args.report, None if kept else args.record],
        force=args.force,
    )
    limits = StopSettings(**{name: getattr(args, name) for name in _LIMITS})
    recipe = _recipe(args, kept.recipe if kept else Recipe(soundings=Upload.of(args.file)))
    if args.new_soundings:
        recipe = replace(recipe, soundings=Upload.of(args.file))
    elif kept:
        recipe.check_soundings(
            args.file, hint=" If flags were measured again, give --new-soundings."
        )
    with limited_to(args.workers):
        wait_for_kernels()
        work = workup_of(recipe, args.file, run=showing_progress("Inverting"))
        index = IdIndex(work.survey.ids)
        looked_at = [anomaly_of(index, name) for name in args.anomaly]
        analysis = work.ranked()
    if args.threshold == _PROPOSED:
        analysis, recipe = _at_the_proposed_stop(analysis, recipe)
    record = analysis.record(recipe)
    views = [
        AnomalyView(analysis, at, inspect(work.survey, int(analysis.flags.sounding[at])))
        for at in looked_at
    ]
    again = analysis.measure_again_columns(limits)
    makers = {
        args.dig_list: analysis.dig_list_file,
        args.measure_again: lambda name: table_bytes(name, again, ["target_id"]),
        args.polarizabilities: work.polarizabilities_file,
        args.report: lambda _: workbench.report(analysis, record, limits, views),
    }
    comparison = record.compared_with(kept) if kept else None
    if comparison is None:  # otherwise the record was only checked, and stands as it is
        makers[args.record] = lambda _: record.as_json()
    write_files({path: make(path.name) for path, make in makers.items() if path})
    _tell(args, analysis, record, comparison, limits, views)


def _is_there(path: Path | None) -> bool:
    return path is not None and path.exists()


def _recipe(args: Namespace, before: Recipe) -> Recipe:
    """What is given takes the place of what the record holds."""
    sensor_file = survey_options.sensor_file(args)
    given = {
        "sensor": read_sensor(Source.from_path(sensor_file)) if sensor_file else args.sensor,
        "height_m": args.height,
        "to_built_in": args.to_built_in,
        "items": tuple(args.item) or None,
        "own_items": args.library and tuple(read_library(Source.from_path(args.library))),
    }
    repairs = survey_options.repairs(args)
    restated = {*args.undo, *(each.what for each in repairs)}
    return replace(
        before,
        **{name: value for name, value in given.items() if value is not None},
        repairs=(*(each for each in before.repairs if each.what not in restated), *repairs),
        options=survey_options.ranking(args, before.options),
        decisions=_decisions(args, before),
    )


def _decisions(args: Namespace, before: Recipe) -> Decisions:
    decisions, repairs = before.decisions, [each.what for each in before.repairs]
    for name in (each for each in args.undo if each not in repairs):
        if (undone := decisions.without_addition(name).without_override(name)) == decisions:
            raise InputError(f"Nothing is decided of '{name}', so there is nothing to undo.")
        decisions = undone
    for name, munition in args.add:
        decisions = decisions.with_addition(Addition(name, munition))
    overrides = [
        *(Override(name, "move", why, _rank(rank)) for name, rank, why in args.move),
        *(Override(name, "dig", why) for name, why in args.dig),
        *(Override(name, "train") for name in args.train),
        *(Override(name, "do not train", why) for name, why in args.no_train),
    ]
    for each in overrides:
        decisions = decisions.with_override(each)
    if args.threshold in (None, _PROPOSED):
        return decisions
    return replace(decisions, threshold=_rank(args.threshold))


def _rank(text: str) -> int:
    if not text.isdecimal():
        raise InputError(f"The rank is '{text}'; give a whole number.")
    return int(text)


def _at_the_proposed_stop(
    analysis: SurveyAnalysis, recipe: Recipe
) -> tuple[SurveyAnalysis, Recipe]:
    if (threshold := analysis.proposed_stop_rank) is None:
        raise InputError("Only synthetic seeds propose a stop. Give --threshold a rank.")
    return (
        replace(analysis, ranked=replace(analysis.ranked, threshold=threshold)),
        replace(recipe, decisions=replace(recipe.decisions, threshold=threshold)),
    )


def _tell(
    args: Namespace,
    analysis: SurveyAnalysis,
    record: RankingRecord,
    comparison: Comparison | None,
    limits: StopSettings,
    views: list[AnomalyView],
) -> None:
    if args.json:
        print_json(
            survey_options.ranking_record(analysis)
            | {
                "library": analysis.library,
                "threshold": analysis.ranked.threshold,
                "cannot_analyze": analysis.cannot_analyze,
                "measure_again": analysis.measure_again_columns(limits)["target_id"],
                "drift": analysis.setup and analysis.setup.drift,
                "anomalies": [view.answer() for view in views],
                "repeated": comparison and comparison.agrees,
                "comparison": comparison,
                "synthetic": analysis.synthetic,
                "warnings": analysis.all_warnings,
                "faults": survey_options.fault_records(analysis),
                "version": __version__,
            }
        )
        return
    if analysis.synthetic:
        print("These soundings are synthetic.\n")
    of_anomalies: list[Block | None] = [block for view in views for block in view.blocks()]
    print_blocks([*workbench.blocks(analysis, record, limits), *of_anomalies])
    if comparison:
        say(on_repeating(comparison))
