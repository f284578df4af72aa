"""Freezing an assessment, and computing a frozen one again."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from dss_core import __version__
from dss_core.projects.history import Project, Revision, Submission
from dss_core.stopdig.assessment import Assessment, assess_list
from dss_core.stopdig.formats.dig_file import DigFile, read_dig_list
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show.record import record
from dss_core.tables.reading import Source

_TOLERANCE = 1e-6
# Wording, and fits that are found by iteration and decide nothing; their ranks are compared.
_NOT_COMPARED = (
    "version",
    "summary",
    "notes",
    "title",
    "evidence",
    "withheld",
    "fit",
    "correlation",
)


def freeze(project: Project, unit: str, file: DigFile, result: Assessment) -> Submission:
    """`file` and `result` are those of the unit's latest revision."""
    *_, (entry, revision) = revisions = project.revisions(unit)
    seen = tuple(each.id for each, _ in revisions)
    return Submission(entry.id, revision, result.settings, __version__, record(file, result), seen)


def assess_revision(
    revision: Revision, settings: StopSettings, content: Callable[[str], bytes]
) -> tuple[DigFile, Assessment]:
    """From the stored bytes, with no cache."""
    listed, *results = (Source(upload.name, content(upload.sha256)) for upload in revision.files)
    file, _ = read_dig_list(listed, results, revision.choices)
    return file, assess_list(file.digs, settings)


def differences(submission: Submission, file: DigFile, result: Assessment) -> list[str]:
    """Each figure of the frozen result that a new computation does not give."""
    return list(_compare("", submission.result, record(file, result)))


def _compare(path: str, frozen: Any, now: Any) -> Iterator[str]:
    if isinstance(frozen, dict) and isinstance(now, dict):
        for key in (key for key in now | frozen if key not in _NOT_COMPARED):
            yield from _compare(f"{path} {key}", frozen.get(key), now.get(key))
    elif isinstance(frozen, list) and isinstance(now, list) and len(frozen) == len(now):
        for index, pair in enumerate(zip(frozen, now, strict=True), 1):
            yield from _compare(f"{path} {index}", *pair)
    elif frozen != now and not (
        isinstance(frozen, float)
        and isinstance(now, float)
        and math.isclose(frozen, now, abs_tol=_TOLERANCE)
    ):
        was, found = (msgspec.json.encode(value).decode()[:80] for value in (frozen, now))
        yield f"{path.strip()}: frozen as {was}, now {found}"
