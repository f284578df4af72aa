"""`uxo-dss stop-dig`."""

from argparse import Namespace
from dataclasses import asdict

from dss_core import __version__
from dss_core.cli.output import print_blocks, print_json, refuse_overwriting
from dss_core.errors import InputError
from dss_core.files.dig_layout import FileChoices, ReadChoices
from dss_core.files.dig_lists import DigFile, field_sheet, read_dig_list
from dss_core.files.export import write_file
from dss_core.files.tables import Source
from dss_core.stopdig.assessment import Assessment, Published, assess_list, reasons_to_dig
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.sampling import ValidationDraw
from dss_core.stopdig.settings import StopSettings
from dss_core.views import stop_dig as view
from dss_core.views import stop_dig_wording as wording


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
    refuse_overwriting([args.list, *args.results], [args.next_digs, args.validation_sample])
    settings = _settings(args)
    for_results = [FileChoices(args.results_sheet, dict(args.results_column))] * len(args.results)
    results = [Source.from_path(path) for path in args.results]
    file, table = read_dig_list(
        Source.from_path(args.list), results, read_choices(args, *for_results)
    )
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
    if args.json:
        print_json(_as_json(file, result))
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


def _as_json(file: DigFile, result: Assessment) -> dict[str, object]:
    def published(entry: Published) -> dict[str, object]:
        test1, test2 = entry.ranks or (None, None)
        return {
            "fit": entry.tests.fit,
            "correlation": entry.tests.correlation,
            "withheld": entry.tests.withheld,
            "test1_rank": test1,
            "test2_rank": test2,
            "both_rank": entry.ranks and max(entry.ranks),
        }

    verdict, by_runs = result.verdict, published(result.by_runs)
    plan = asdict(verdict.plan) if verdict else {}
    details = ("with_seeds", "without_seeds", "with_outliers", "other_goals", "left")
    return {
        "n_anomalies": result.counts.anomalies,
        "n_dug": result.counts.dug,
        "n_toi": result.counts.toi,
        **{name: plan.get(name) for name in ("confidence_now", "dig_to_rank", "additional_digs")},
        "test1_rank": by_runs["test1_rank"],
        "test2_rank": by_runs["test2_rank"],
        "decision": result.decision,
        "summary": " ".join([wording.headline(result), *wording.warnings(result), wording.SCOPE]),
        "cost": verdict and result.cost(verdict.plan),
        **{name: getattr(verdict, name, None) for name in details},
        "counts": result.counts,
        "next_digs": [file.digs.ids[entry] for entry in result.next_digs],
        "published": {"runs": by_runs, "order_statistics": published(result.by_order_statistics)},
        "sample_sizes": [{"max_left": left, "digs": size} for left, size in result.sample_sizes],
        "validation": result.validation
        and {
            **asdict(result.validation),
            "sample": [file.digs.ids[e] for e in result.validation.sample],
        },
        "checklist": result.checklist,
        "notes": file.notes,
        "settings": result.settings,
        "version": __version__,
    }
