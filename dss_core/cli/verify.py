"""`uxo-dss verify`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import print_json, say, showing_progress, wait_for_kernels
from dss_core.errors import InputError
from dss_core.projects.exchange import Export, open_export
from dss_core.projects.history import Submission
from dss_core.projects.rankings import repeat
from dss_core.projects.review import Recomputed, Review
from dss_core.projects.show.review import (
    difference_lines,
    status_line,
    why_not_reproduced,
    withdrawn_finds,
)
from dss_core.stopdig.show.wording import summary
from dss_core.survey.repeating import Comparison
from dss_core.survey.show.record import on_repeating


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an exported project")
    parser.add_argument(
        "--soundings",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also rank these again, as the project's records say; may be repeated",
    )
    options.add_json(parser)


def run(args: Namespace) -> int:
    """Exits 1 if a frozen claim cannot be reproduced, so that a script cannot overlook it."""
    with open_export(args.file.name, args.file) as export:
        project = export.project
        for sha256 in project.hashes:
            export.content(sha256)
        reviews = [Review(project, *each, export.content) for each in project.of(Submission)]
        if not reviews:
            raise InputError(f"{args.file.name} holds no submission to verify.")
        checked = [(review, review.recompute()) for review in reviews]
        rankings = _ranked_again(export, args.soundings) if args.soundings else {}
        agree = {sha256: found.agrees for sha256, found in rankings.items()}
        all_reproduced = all(today.is_reproduced for _, today in checked) and all(agree.values())
        if args.json:
            records = [_record(*each) for each in checked]
            print_json(
                {
                    "reproduced": all_reproduced,
                    "submissions": records,
                    "rankings": agree,
                    "comparisons": rankings,
                    "version": __version__,
                }
            )
        else:
            for each in checked:
                _tell(*each)
            for sha256, found in rankings.items():
                say(f"The ranking {sha256[:12]}: {'repeated' if found.agrees else 'DIFFERS'}")
                say(on_repeating(found), "  ")
    return 0 if all_reproduced else 1


def _ranked_again(export: Export, soundings: list[Path]) -> dict[str, Comparison]:
    wait_for_kernels()
    return repeat(export.project, export.content, soundings, showing_progress("Inverting"))


def _record(review: Review, today: Recomputed) -> dict[str, object]:
    return {
        "unit": review.unit,
        "id": review.entry.id,
        "submitted": review.entry.at,
        "version": review.submission.version,
        "status": review.status,
        "later_toi": review.later_toi,
        "withdrawn_toi": review.withdrawn_toi,
        "withdrawn_safeguards": review.withdrawn_safeguards,
        "claim": review.submission.claim,
        "today": today.claim,
        "differences": [today.problem] if today.problem else difference_lines(today),
    }


def _tell(review: Review, today: Recomputed) -> None:
    submission = review.submission
    outcome = "reproduced" if today.is_reproduced else "DIFFERS"
    say(f"{review.unit}, submitted {review.entry.at} with version {submission.version}: {outcome}")
    lines = [f"As submitted: {summary(submission.claim)}"]
    if not today.is_reproduced:
        lines = [why_not_reproduced(submission, today), *lines]
        if today.claim:
            lines += [f"Today: {summary(today.claim)}", *difference_lines(today)]
    for line in filter(None, [status_line(review), withdrawn_finds(review), *lines]):
        say(line, "  ")
