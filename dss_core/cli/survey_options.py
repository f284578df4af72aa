"""The options that `difficulty` and `classify` share: how to read a survey, and how to rank it."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from dss_core.cli import options
from dss_core.emi.formats import is_sensor_file
from dss_core.survey.ranked_list import CHOICES, RankingOptions
from dss_core.survey.repairs import PHRASES, Repair
from dss_core.survey.show.analysis import SurveyAnalysis


def add_sensor(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--sensor", help="a built-in sensor's name, or a TOML file (as the file says)")
    add("--height", type=float, metavar="M", help="of the sensor (as the file says)")
    add(
        "--repair",
        nargs=2,
        action="append",
        default=[],
        metavar=("WHAT", "REASON"),
        help=f"correct the recording; may be repeated. For example: {'; '.join(PHRASES)}",
    )


def repairs(args: Namespace) -> list[Repair]:
    return [Repair(what, reason) for what, reason in args.repair]


def add_reading(parser: ArgumentParser) -> None:
    add_sensor(parser)
    add = parser.add_argument_group("units and munitions").add_argument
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
        help="from the file's units to the built-in ones; `uxo-dss units` finds it",
    )
    add("--library", type=Path, metavar="FILE", help="your own munitions, in the file's units")


def add_ranking(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the ranking").add_argument
    add("--ranking", choices=CHOICES, help=f"or one of the report's matches ({CHOICES[0]})")
    add("--channels", type=int, nargs=2, metavar=("FIRST", "LAST"), help="for a match (automatic)")
    add(
        "--clearance-depth",
        type=_item_and_depth,
        action="append",
        default=[],
        metavar="ITEM=M",
        help="how deep to seed a munition; may be repeated (past its deepest match)",
    )
    add(
        "--seed",
        type=int,
        help=f"fixes how the classifier is taught ({RankingOptions().random_seed})",
    )


def _item_and_depth(text: str) -> tuple[str, float]:
    item, depth = options.pair(text)
    return item, float(depth.replace(",", "."))


def sensor_file(args: Namespace) -> Path | None:
    return Path(args.sensor) if is_sensor_file(args.sensor) else None


def ranking(args: Namespace, before: RankingOptions) -> RankingOptions:
    """What is not given stays as it was, unless the ranking is another."""
    if args.ranking not in (None, before.method):
        before = RankingOptions(args.ranking)
    return replace(
        before,
        channels=tuple(args.channels) if args.channels else before.channels,
        clearance_depths_m=before.clearance_depths_m | dict(args.clearance_depth),
        random_seed=before.random_seed if args.seed is None else args.seed,
    )


def fault_records(analysis: SurveyAnalysis) -> list[dict[str, object]]:
    """What the self-checks found, for `--json`."""
    return [
        {
            "fault": each.fault.what,
            "anomalies": [analysis.site.ids[at] for at in each.anomalies],
            "repair": each.fault.repair,
        }
        for each in analysis.faults
    ]


def ranking_record(analysis: SurveyAnalysis) -> dict[str, object]:
    """For `--json`."""
    ranked = analysis.ranked
    seeds = ranked.seeds and {
        k: v for k, v in vars(ranked.seeds).items() if k not in ("share", "seed_ranks")
    }
    training = [analysis.site.ids[anomaly] for anomaly in ranked.training]
    return {"ranking": ranked.method, "training_digs": training, "synthetic_seeds": seeds}
