"""Every command's options. This module imports nothing heavy, so that --help is instant."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import NoReturn

from dss_core import __version__


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _pair(text: str) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"'{text}' needs an equals sign")
    return left.strip(), right.strip()


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="uxo-dss",
        description="Decision support for clearing unexploded ordnance. "
        "With no command, serves the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"uxo-dss {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_options in (
        ("serve", "serve the dashboard", _serve),
        ("stop-dig", "say whether digging may stop, and what to dig next", _stop_dig),
        ("calibrate", "measure how often stopping rules leave TOI behind", _calibrate),
        ("forecast", "forecast digs, depth and cost for a scenario", _forecast),
        ("validate", "check a forecast against simulated inversions", _validate),
        ("difficulty", "rate a site's difficulty, and rank its anomalies", _difficulty),
        ("simulate-site", "write synthetic soundings and their ground truth", _simulate_site),
        ("detectability", "say what one operating point implies", _detectability),
        ("verify", "recompute the submissions in a project file", _verify),
        ("users", "manage the accounts of a shared server", _users),
    ):
        add_options(commands.add_parser(name, help=summary, description=f"{summary.capitalize()}."))
    return parser


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _scheduler(parser: ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run long work on a Dask cluster")


def _data_dir(parser: ArgumentParser) -> None:
    parser.add_argument("--data-dir", type=Path, help="folder for projects, accounts and the cache")


def _report(parser: ArgumentParser) -> None:
    parser.add_argument("--report", type=Path, metavar="FILE.pdf", help="write a PDF report")


def _serve(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to bind (127.0.0.1)")
    parser.add_argument("--port", type=int, default=8050, help="port to bind (8050)")
    parser.add_argument(
        "--public-url",
        metavar="URL",
        help="the address that users see, such as that of an HTTPS proxy",
    )
    _data_dir(parser)
    _scheduler(parser)


def _reading(parser: ArgumentParser) -> None:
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
            f"--{option}", type=_pair, action="append", default=[], metavar=metavar, help=text
        )


def _goal(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "goal (by default, no TOI left)"
    ).add_mutually_exclusive_group()
    group.add_argument("--max-left", type=int, default=0, metavar="K", help="at most K TOI left")
    group.add_argument("--min-recovered", type=float, metavar="SHARE", help="such as 0.99")


def _stop_dig(parser: ArgumentParser) -> None:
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
        type=_pair,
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
    _report(parser)
    _json(parser)
    _reading(parser)
    _goal(parser)
    add = parser.add_argument_group("checklist and validation digs").add_argument
    add("--clean-digs", type=int, default=200, metavar="N", help="past the last TOI (200)")
    add(
        "--stop-rank", type=int, metavar="RANK", help="the analyst's stop point, for the seed check"
    )
    add("--validation-digs", type=int, default=200, metavar="N", help="size of the sample (200)")
    add("--validation-seed", metavar="SEED", help="the regulator's seed for the random sample")
    add("--validation-after", type=int, metavar="RANK", help="draw from the ranks after this one")
    add("--validation-sample", type=Path, metavar="FILE", help="write the sample, as .csv or .xlsx")


def _calibrate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "lists",
        type=Path,
        nargs="*",
        metavar="LIST",
        help="fully dug lists; by default, simulated sites",
    )
    add(
        "--suite",
        action="append",
        choices=("standard", "further", "irregular"),
        help="simulated sites (standard)",
    )
    add(
        "--per-site", type=int, default=200, metavar="N", help="lists for each simulated site (200)"
    )
    add("--confidence", type=float, action="append", help="may be repeated (0.95)")
    add(
        "--rule",
        action="append",
        help="verdict, test1, test2, both or past200; may be repeated (all)",
    )
    add(
        "--min-toi", type=int, default=20, metavar="N", help="skip a given list with fewer TOI (20)"
    )
    add("--seed", type=int, default=0, help="seed of the simulation (0)")
    _json(parser)
    _scheduler(parser)
    _reading(parser)
    _goal(parser)


def _scenario(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", type=Path, metavar="SCENARIO.toml")
    _json(parser)


def _forecast(parser: ArgumentParser) -> None:
    _scenario(parser)
    _report(parser)
    parser.add_argument(
        "--best-design",
        type=float,
        metavar="DEPTH_M",
        help="list the cheapest designs that reach this depth",
    )
    _scheduler(parser)


def _validate(parser: ArgumentParser) -> None:
    _scenario(parser)
    add = parser.add_argument
    add("--realisations", type=int, default=4000, metavar="N", help="anomalies to invert (4000)")
    add("--seed", type=int, default=0, help="seed of the simulation (0)")
    add("--workers", type=int, metavar="N", help="local threads (one for each core)")
    _scheduler(parser)


def _difficulty(parser: ArgumentParser) -> None:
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
    _report(parser)
    _json(parser)
    _scheduler(parser)


def _simulate_site(parser: ArgumentParser) -> None:
    _scenario(parser)
    add = parser.add_argument
    add(
        "--out", type=Path, metavar="FILE", help="soundings, as .h5 or .csv (SCENARIO-soundings.h5)"
    )
    add("--truth", type=Path, metavar="FILE", help="ground truth (SCENARIO-truth.csv)")
    add("--seed", type=int, default=0, help="seed of the simulation (0)")
    add("--force", action="store_true", help="replace files that exist")


def _verify(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an exported project")
    _json(parser)


def _users(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "password", "disable", "list"))
    parser.add_argument("name", nargs="?")
    parser.add_argument(
        "--password-stdin", action="store_true", help="read the password from standard input"
    )
    _data_dir(parser)


def _detectability(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--hit", type=float, required=True, metavar="H", help="share of TOI found, from 0 to 1"
    )
    parser.add_argument(
        "--false-alarm",
        type=float,
        required=True,
        metavar="F",
        help="share of clutter dug, from 0 to 1",
    )
    _json(parser)
