"""`uxo-dss stop-dig`."""

from argparse import Namespace

from dss_core.cli.output import print_blocks, print_json, refuse_overwriting
from dss_core.errors import InputError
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
from dss_core.tables.writing import write_file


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
    refuse_overwriting(
        [args.list, *args.results], [args.next_digs, args.validation_sample, args.report]
    )
    settings = _settings(args)
    for_results = [FileChoices(args.results_sheet, dict(args.results_column))] * len(args.results)
    sources = [Source.from_path(path) for path in (args.list, *args.results)]
    file, table = read_dig_list(sources[0], sources[1:], read_choices(args, *for_results))
    digs = file.digs if args.as_of is None else file.digs.as_of(args.as_of)
    result = assess_list(digs, settings)
    if path := args.next_digs:
        write_file(
            path,
            field_sheet(path.name, file, table, result.next_digs, reasons_to_dig(digs, result)),
        )
    if (path := args.validation_sample) and result.validation:
        sample = result.validation.sample
        write_file(path, field_sheet(path.name, file, table, sample, ["validation"] * len(sample)))
    if args.report:
        write_file(
            args.report,
            stop_dig_report(file, digs, result, [(each.name, each.sha256) for each in sources]),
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
