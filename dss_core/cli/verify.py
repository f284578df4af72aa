"""`uxo-dss verify`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import print_json, say
from dss_core.errors import InputError
from dss_core.projects.exchange import open_export
from dss_core.projects.history import Submission
from dss_core.projects.review import assess_revision, differences


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an exported project")
    options.add_json(parser)


def run(args: Namespace) -> int:
    """Exits 1 if a frozen result cannot be reproduced, so that a script cannot overlook it."""
    records = []
    with open_export(args.file.name, args.file) as export:
        for entry, submission in export.project.of(Submission):
            found = differences(
                submission,
                *assess_revision(submission.revision, submission.settings, export.content),
            )
            records.append(
                {
                    "unit": submission.revision.unit,
                    "id": entry.id,
                    "submitted": entry.at,
                    "version": submission.version,
                    "differences": found,
                }
            )
            if not args.json:
                say(
                    f"{submission.revision.unit}, submitted {entry.at} with version "
                    f"{submission.version}: {'DIFFERS' if found else 'reproduced'}"
                )
                for line in found or [submission.result.get("summary", "")]:
                    say(line, "  ")
    if not records:
        raise InputError(f"{args.file.name} holds no submission to verify.")
    same = not any(record["differences"] for record in records)
    if args.json:
        print_json({"reproduced": same, "submissions": records, "version": __version__})
    return 0 if same else 1
