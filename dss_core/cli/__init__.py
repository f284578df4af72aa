"""The `uxo-dss` command. Each command's module is imported only when it runs."""

import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from dss_core.cli.options import build_parser
from dss_core.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # consoles that lack a user's letters
    args = build_parser().parse_args(words)
    for name in ("data_dir", "scheduler"):
        if value := getattr(args, name, None):
            os.environ[f"UXO_DSS_{name.upper()}"] = str(value)
    try:
        return import_module(f"dss_core.cli.{args.command.replace('-', '_')}").run(args) or 0
    except InputError as error:
        print("uxo-dss:", re.sub(r"[\x00-\x09\x0b-\x1f]", " ", str(error)), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as with `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
