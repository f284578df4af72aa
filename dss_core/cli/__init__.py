"""The `uxo-dss` command. Each command's module is imported only when it runs."""

import gc
import io
import os
import re
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from dss_core import __version__
from dss_core.errors import InputError

# Each has a module of its name, with `add_options(parser)` and `run(args)`.
_COMMANDS = {
    "serve": "serve the dashboard",
    "stop-dig": "say whether digging may stop, and what to dig next",
    "calibrate": "measure how often stopping rules leave TOI behind",
    "forecast": "forecast digs, depth and cost for a scenario",
    "validate": "check a forecast against simulated inversions",
    "rehearse": "simulate whole projects, from the soundings to a stop",
    "difficulty": "rate a site's difficulty, and rank its anomalies",
    "classify": "rank anomalies, look at them, and record your decisions",
    "units": "find the factor to the built-in units, from a known item",
    "simulate-site": "write synthetic soundings and their ground truth",
    "detectability": "say what one operating point implies",
    "verify": "recompute the submissions in a project file",
    "users": "manage the accounts of a shared server",
}

OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, collecting slows imports and long tables


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _module(command: str) -> ModuleType:
    return import_module(f"dss_core.cli.{command.replace('-', '_')}")


def _parser_for(chosen: str) -> ArgumentParser:
    """It lists every command, but knows the options of the chosen one alone."""
    parser = _Parser(
        prog="uxo-dss",
        description="Decision support for clearing unexploded ordnance. "
        "With no command, serves the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"uxo-dss {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if name == chosen:
            _module(name).add_options(command)
    return parser


def _with_values_attached(words: list[str]) -> list[str]:
    """argparse would take the value in `--result -1=clutter` for another option."""
    attached: list[str] = []
    for word in words:
        follows_an_option = attached and re.fullmatch("--[a-z-]+", attached[-1])
        if follows_an_option and re.match("-(?!-[a-z]).*=", word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # consoles that lack a user's letters
    try:
        args = _parser_for(words[0]).parse_args(_with_values_attached(words))
        for name in ("data_dir", "scheduler"):
            if value := getattr(args, name, None):
                os.environ[f"UXO_DSS_{name.upper()}"] = str(value)
        return _module(args.command).run(args) or 0
    except InputError as error:
        print("uxo-dss:", re.sub(r"[\x00-\x09\x0b-\x1f]", " ", str(error)), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as with `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
