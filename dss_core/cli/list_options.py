"""The options that `stop-dig` and `calibrate` share: how to read a list, and the goal."""

from argparse import ArgumentParser, Namespace, _ArgumentGroup

from dss_core.cli import options
from dss_core.stopdig.formats.answers import Answers
from dss_core.stopdig.formats.choices import FIND, IGNORE
from dss_core.stopdig.formats.values import OPTIONS
from dss_core.stopdig.formats.vocabulary import MEANINGS, ROLES
from dss_core.stopdig.goals import Goal


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the list").add_argument
    add("--toi-score", choices=("high", "low"), help="TOI-like end of the score")
    add("--sheet", metavar="NAME", help="worksheet that holds the list")
    add("--unit", metavar="NAME", help="survey unit to assess, where the list holds several")
    add(
        "--column",
        type=options.pair,
        action="append",
        default=[],
        metavar="ROLE=HEADER",
        help=", ".join([*ROLES, FIND, IGNORE]),
    )
    for role, option in OPTIONS.items():
        add(
            option,
            dest=f"{role}_meanings",
            type=options.pair,
            action="append",
            default=[],
            metavar="[FILE:]VALUE=MEANING",
            help=", ".join(MEANINGS[role]),
        )
    add(
        "--other-results",
        choices=[*MEANINGS["result"]],
        help="meaning of all other results in free text, except those that speak of a munition",
    )


def answers(args: Namespace) -> Answers:
    meanings = {role: getattr(args, f"{role}_meanings") for role in OPTIONS}
    return Answers(
        sheet=args.sheet,
        columns=tuple(args.column),
        meanings={role: pairs for role, pairs in meanings.items() if pairs},
        other_results=args.other_results,
        toi_score=args.toi_score,
        unit=args.unit,
    )


def add_goal(parser: ArgumentParser) -> _ArgumentGroup:
    group = parser.add_argument_group("what is required (by default, no TOI left)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--max-left", type=int, default=Goal().max_left, metavar="K", help="at most K TOI left")
    add("--min-recovered", type=float, metavar="SHARE", help="such as 0.99")
    return group


def goal(args: Namespace) -> Goal:
    return Goal(args.max_left, args.min_recovered)
