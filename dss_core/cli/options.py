"""The options that several commands share. Each command keeps its own in its module."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from dss_core.errors import InputError


def pair(text: str) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"'{text}' needs an equals sign")
    return left.strip(), right.strip()


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run long work on a Dask cluster")


def add_workers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=int, metavar="N", help="local threads (one for each core)"
    )


def refuse_options(args: Namespace, *names: str, because: str) -> None:
    """An option that does not apply is refused, so that nobody believes that it was used."""
    for name in names:
        value = getattr(args, name.removeprefix("--").replace("-", "_"))
        if value is not None and value is not False and value != []:
            raise InputError(f"{name} does not apply: {because}.")


def add_data_dir(parser: ArgumentParser) -> None:
    parser.add_argument("--data-dir", type=Path, help="folder for projects, accounts and the cache")


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument("--report", type=Path, metavar="FILE.pdf", help="write a PDF report")


def add_scenario(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", type=Path, metavar="SCENARIO.toml")
    add_json(parser)


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace output files that exist")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="seed of the simulation (%(default)s)")
