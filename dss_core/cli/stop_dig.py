"""`uxo-dss stop-dig`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from dss_core.cli import list_options, options
from dss_core.cli.output import print_blocks, print_json, say
from dss_core.errors import InputError
from dss_core.runtime.outputs import check_outputs, write_files
from dss_core.stopdig.entry import assess_list, read_with_answers
from dss_core.stopdig.formats.choices import EVERY_CONFLICT, Correction
from dss_core.stopdig.settings import CONFIDENCE, StopSettings, ValidationDraw
from dss_core.stopdig.show.settings import NUMBERS
from dss_core.stopdig.show.usability import OBJECTIVES
from dss_core.tables.reading import Source


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("list", type=Path, metavar="LIST", help="ranked dig list: CSV, TSV, XLSX, ODS or XLS")
    add(
        "--as-of", type=int, metavar="DIGS", help="assess the list as it stood after this many digs"
    )
    add("--next-digs", type=Path, metavar="FILE", help="write the next digs, as .csv or .xlsx")
    options.add_report(parser)
    options.add_force(parser)
    options.add_json(parser)

    whole = parser.add_argument_group("if the file may be part of a list")
    add = whole.add_mutually_exclusive_group().add_argument
    add("--whole-list", action="store_true", help="it is the whole list, and these are dig results")
    add("--anomalies", type=int, metavar="N", help="the whole list has N; the rest are undug")

    add = parser.add_argument_group("field results").add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--results", type=Path, metavar="FILE", help="joined by ID; oldest first", **many)
    add("--results-sheet", metavar="NAME", help="worksheet that holds the results")
    add(
        "--results-column",
        type=options.pair,
        metavar="[FILE:]ROLE=HEADER",
        help="id, result, find, item, depth, cleared, date, dug, seed, unit or ignore",
        **many,
    )
    add(
        "--on-conflict",
        metavar="[ID=]later|earlier",
        help="which stands where a file takes an earlier result back",
        **many,
    )
    list_options.add_reading(parser)

    group = list_options.add_goal(parser)
    group.add_argument(
        "--confidence", type=float, default=CONFIDENCE, help="required (%(default)s)"
    )
    groups = {
        "goal": group,
        "checklist": parser.add_argument_group("checklist and validation digs"),
        "quality": parser.add_argument_group("data usability"),
    }
    for name, setting in NUMBERS.items():
        groups[setting.group].add_argument(
            setting.option,
            dest=name,
            type=setting.kind,
            default=getattr(StopSettings(), name),
            metavar="N",
            help=f"{setting.label} (%(default)s). {setting.help}",
        )
    add = groups["checklist"].add_argument
    add("--validation-seed", metavar="SEED", help="the regulator's seed for the random sample")
    add("--validation-after", type=int, metavar="RANK", help="draw from the ranks after this one")
    add("--validation-sample", type=Path, metavar="FILE", help="write the sample, as .csv or .xlsx")
    add = groups["quality"].add_argument
    add("--seeds", type=Path, metavar="FILE", help="the register of planted seeds")
    add("--excuse", nargs=2, metavar=("TYPE", "REASON"), help="why the library lacks it", **many)
    add("--explain", nargs=2, metavar=("ID", "REASON"), help="why a hole is resolved", **many)
    add(
        "--correction",
        nargs=3,
        metavar=("OBJECTIVE", "CAUSE", "CORRECTION"),
        help=f"for a failure of {', '.join(OBJECTIVES)}",
        **many,
    )


def run(args: Namespace) -> None:
    paths = [args.list, *args.results]
    check_outputs(
        reads=[*paths, args.seeds],
        writes=[args.next_digs, args.validation_sample, args.report],
        force=args.force,
    )
    settings = _settings(args)
    answers = replace(
        list_options.answers(args),
        results_sheet=args.results_sheet,
        results_columns=args.results_column,
        on_conflict=[
            options.pair(t) if "=" in t else (EVERY_CONFLICT, t) for t in args.on_conflict
        ],
        whole_list=args.whole_list,
        n_anomalies=args.anomalies,
        excused_types=args.excuse,
        explained_holes=args.explain,
        corrections={name: Correction(*said) for name, *said in args.correction},
    )
    register = Source.from_path(args.seeds) if args.seeds else None
    file = read_with_answers([Source.from_path(path) for path in paths], answers, register)
    verdict = assess_list(file, settings, as_of=args.as_of)

    outputs = {}
    if args.next_digs:
        outputs[args.next_digs] = verdict.next_digs_sheet(args.next_digs.name)
    if args.validation_sample:
        outputs[args.validation_sample] = verdict.validation_sheet(args.validation_sample.name)
    if args.report:
        outputs[args.report] = verdict.report()
    write_files(outputs)
    if args.json:
        print_json(verdict.to_dict())
        return
    answer, *tables = verdict.blocks()
    print_blocks([answer])
    if verdict.assessment.claim.doubts:
        say("Answer with --whole-list, or with --anomalies N.")
        print()
    print_blocks(tables)


def _settings(args: Namespace) -> StopSettings:
    draw, parts = None, (args.validation_seed, args.validation_after)
    if parts != (None, None) or args.validation_sample:
        if None in parts:
            raise InputError(
                "A validation sample needs --validation-seed and --validation-after, the rank "
                "where digging stopped. Give the same two when you read its results back."
            )
        draw = ValidationDraw(args.validation_seed, args.validation_after, args.validation_digs)
    return StopSettings(
        confidence=args.confidence,
        goal=list_options.goal(args),
        validation=draw,
        **{name: getattr(args, name) for name in NUMBERS},
    )
