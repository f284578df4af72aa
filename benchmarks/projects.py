"""Saving, reviewing and verifying, and the small commands."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.stop_dig import list_file
from benchmarks.timing import command, report, seconds
from dss_core.projects import exchange, review, saving, store
from dss_core.projects.accounts import Actor
from dss_core.projects.opening import open_review
from dss_core.projects.show.review import review_report
from dss_core.runtime import uploads
from dss_core.stopdig.uploaded import ListSpec


def one_size(folder, n):
    actor, once = Actor("Analyst"), partial(seconds, repeats=1, warm=False)
    project = store.create(actor, f"{n} rows").id
    with list_file(folder, n).open("rb") as file:
        spec = ListSpec((uploads.store("list.csv", file),))
    report(
        f"Save a revision, {n:,} rows",
        once(lambda: saving.save_revision(actor, project, "Unit", spec)),
    )
    key = f"{project}-{review.submit(actor, project, 'Unit').id}"
    report(f"Open its review, {n:,} rows", once(lambda: open_review(actor, key).today))
    report(f"Its PDF, {n:,} rows", once(lambda: review_report(open_review(actor, key))), 2)
    path = Path(folder, "project.zip")
    path.write_bytes(exchange.export(store.open_project(actor, project)))
    report(f"`verify`, {n:,} rows", command("verify", path)[0])


def run():
    with tempfile.TemporaryDirectory() as folder:
        one_size(folder, 2500)
        one_size(folder, 100_000)
    report("`detectability`", command("detectability", "--hit", 0.9, "--false-alarm", 0.1)[0])
    report("`calibrate`, 1,400 lists and five rules", command("calibrate")[0])
