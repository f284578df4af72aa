"""`uxo-dss stop-dig`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json
from dss_core.errors import InputError
from dss_core.runtime.outputs import check_outputs, write_files
from dss_core.stopdig.assessment import assess_list, reasons_to_dig
from dss_core.stopdig.formats.dig_file import field_sheet, read_dig_list
from dss_core.stopdig.formats.layout import FileChoices, ReadChoices
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.sampling import ValidationDraw
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show import summary as view
from dss_core.stopdig.show.record import record
from dss_core.stopdig.show.report import stop_dig_report
from dss_core.tables.reading import Source


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("list", type=Path, metavar="LIST", help="ranked dig list: CSV, TSV or XLSX")
    add(
        "--results",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="joined by ID; may be repeated",
    )
    add("--results-sheet", help="worksheet that holds the results")
    add(
        "--results-column",
        type=options.pair,
        action="append",
        default=[],
        metavar="ROLE=HEADER",
        help="id, result or seed",
    )
    add("--confidence", type=float, default=0.95, help="confidence required (0.95)")
    add(
        "--cost-per-dig",
        type=float,
        default=125,
        metavar="COST",
        help="a placeholder by default (125)",
    )
    add(
        "--as-of", type=int, metavar="DIGS", help="assess the list as it stood after this many digs"
    )
    add("--next-digs", type=Path, metavar="FILE", help="write the next digs, as .csv or .xlsx")
    options.add_report(parser)
    options.add_force(parser)
    options.add_json(parser)
    add_reading_options(parser)
    add_goal_options(parser)
    add = parser.add_argument_group("checklist and validation digs").add_argument
    add("--clean-digs", type=int, default=200, metavar="N", help="past the last TOI (200)")
    add(
        "--stop-rank", type=int, metavar="RANK", help="the analyst's stop point, for the seed check"
    )
    add("--validation-digs", type=int, default=200, metavar="N", help="size of the sample (200)")
    add("--validation-seed", metavar="SEED", help="the regulator's seed for the random sample")
    add("--validation-after", type=int, metavar="RANK", help="draw from the ranks after this one")
    add("--validation-sample", type=Path, metavar="FILE", help="write the sample, as .csv or .xlsx")


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the list")
    group.add_argument("--toi-score", choices=("high", "low"), help="TOI-like end of the score")
    group.add_argument("--sheet", help="worksheet that holds the list")
    for option, metavar, text in (
        (
            "column",
            "ROLE=HEADER",
            "id, rank, score, result, dug, category, seed, easting or northing",
        ),
        ("result", "VALUE=MEANING", "toi, seed, clutter or unknown"),
        ("category", "VALUE=MEANING", "training, cannot-analyze, dig, no-dig or ranked"),
        ("seed-value", "VALUE=MEANING", "seed or not-seed"),
        ("dug-value", "VALUE=MEANING", "dug or not-dug"),
    ):
        group.add_argument(
            f"--{option}",
            type=options.pair,
            action="append",
            default=[],
            metavar=metavar,
            help=text,
        )


def add_goal_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "goal (by default, no TOI left)"
    ).add_mutually_exclusive_group()
    group.add_argument("--max-left", type=int, default=0, metavar="K", help="at most K TOI left")
    group.add_argument("--min-recovered", type=float, metavar="SHARE", help="such as 0.99")


def read_choices(args: Namespace, *results: FileChoices) -> ReadChoices:
    meanings = {
        "result": args.result,
        "category": args.category,
        "seed": args.seed_value,
        "dug": args.dug_value,
    }
    return ReadChoices(
        (FileChoices(args.sheet, dict(args.column)), *results),
        {
            role: {value: meaning.lower() for value, meaning in pairs}
            for role, pairs in meanings.items()
        },
        args.toi_score,
    )


def run(args: Namespace) -> None:
    check_outputs(
        reads=[args.list, *args.results],
        writes=[args.next_digs, args.validation_sample, args.report],
        force=args.force,
    )
    settings = _settings(args)
    for_results = [FileChoices(args.results_sheet, dict(args.results_column))] * len(args.results)
    sources = [Source.from_path(path) for path in (args.list, *args.results)]
    file, table = read_dig_list(sources[0], sources[1:], read_choices(args, *for_results))
    digs = file.digs if args.as_of is None else file.digs.as_of(args.as_of)
    result = assess_list(digs, settings)
    if path := args.next_digs:
        write_files(
            {
                path: field_sheet(
                    path.name, file, table, result.next_digs, reasons_to_dig(digs, result)
                )
            }
        )
    if (path := args.validation_sample) and result.validation:
        sample = result.validation.sample
        write_files(
            {path: field_sheet(path.name, file, table, sample, ["validation"] * len(sample))}
        )
    if args.report:
        write_files(
            {
                args.report: stop_dig_report(
                    file, digs, result, [(each.name, each.sha256) for each in sources]
                )
            }
        )
    if args.json:
        print_json(record(file, result))
    else:
        print_blocks(
            [
                view.answer(result),
                view.next_digs(digs, result, 10),
                *view.model_tables(result),
                *view.evidence(result),
                view.reading(file),
            ]
        )


def _settings(args: Namespace) -> StopSettings:
    draw = None
    if (
        args.validation_seed is not None
        or args.validation_after is not None
        or args.validation_sample
    ):
        if args.validation_seed is None or args.validation_after is None:
            raise InputError(
                "A validation sample needs --validation-seed and --validation-after, the rank "
                "where digging stopped. Give the same two when you read its results back."
            )
        draw = ValidationDraw(args.validation_seed, args.validation_after, args.validation_digs)
    goal = Goal(args.max_left, args.min_recovered)
    return StopSettings(
        args.confidence,
        goal,
        args.cost_per_dig,
        args.clean_digs,
        args.validation_digs,
        args.stop_rank,
        draw,
    )
