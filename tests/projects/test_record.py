"""What a submission says stays true: through edits, damage, moved thresholds and new methods."""

import io
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pypdf
import pytest

from dss_core import InputError
from dss_core.cli import main
from dss_core.projects import database, exchange, review, saving, store, units
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Decision, Settings, Submission
from dss_core.projects.opening import open_review
from dss_core.projects.show import review as view
from dss_core.projects.show.units import revisions
from dss_core.runtime import uploads
from dss_core.stopdig.formats.choices import ReadChoices
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.uploaded import ListSpec

ANALYST, REGULATOR = Actor("Analyst"), Actor("Regulator")
HERE = Path(__file__).parent


def submitted(project):
    return open_review(REGULATOR, f"{project}-{review.submit(ANALYST, project, 'North').id}")


def shown(opened):
    return view.claims(opened, units.unit_history(opened.project, opened.unit))


def with_edited_index(source, target, edit):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == "project.json" else old.read(name))
    return target


def late_seed(threshold):
    """The dig at rank 270 of the example is a seed, and the list says "dig" up to `threshold`."""

    def edit(text):
        rows = [line.split(",") for line in text.splitlines()]
        for row in rows[1:]:
            if row[1]:
                row[2] = "dig" if int(row[1]) <= threshold else "do not dig"
                row[5] = "seed" if row[1] == "270" and row[5] else row[5]
        return "\n".join(map(",".join, rows))

    return edit


def test_verify_words_the_claim_from_its_figures(tmp_path, capsys):
    edited = with_edited_index(
        HERE / "format_1/project.zip",
        tmp_path / "edited.zip",
        lambda text: text.replace(b"88.4%", b"99.9%"),
    )
    assert main(["verify", str(edited)]) == 0
    printed = capsys.readouterr().out
    assert "88.4%" in printed
    assert "99.9%" not in printed


def test_an_older_claim_opens_with_its_own_figures_beside_todays(command, capsys):
    """Format 1 let seeds stand in for munitions, and stopped on a file of dug rows alone."""
    path = HERE / "format_1/false_stops.zip"
    project, _ = exchange.import_project(REGULATOR, path.name, path)
    by_unit = {
        each.revision.unit: open_review(REGULATOR, f"{project.id}-{entry.id}")
        for entry, each in project.of(Submission)
    }
    for unit in ("Seeds only", "Dug rows only"):
        frozen, today, _ = shown(by_unit[unit])
        assert by_unit[unit].submission.claim.decision == "stop"
        assert "frozen under method 1" in frozen.warnings[0]
        assert today.title == "Computed today: No verdict yet"
    with pytest.raises(InputError, match="does not reproduce"):
        by_unit["Dug rows only"].decide(REGULATOR, "accepted", "")

    assert by_unit["Corrected"].recompute().is_reproduced
    assert "quotation mark" in shown(by_unit["Ditto marks"])[0].warnings[0]
    assert units.latest_step(project, "Ditto marks").claim is None
    for opened in by_unit.values():
        assert view.review_report(opened).startswith(b"%PDF")
    assert main(["verify", str(path)]) == 1
    assert "Today: No munition has been found" in capsys.readouterr().out


def test_a_migrated_database_merges_with_its_own_older_export(data_dir):
    data_dir.mkdir()
    shutil.copy(HERE / "format_1/projects.db", data_dir)
    with closing(sqlite3.connect(data_dir / "projects.db")) as raw:
        manager = Actor(
            "manager", raw.execute("SELECT id FROM users WHERE name = 'manager'").fetchone()[0]
        )
    assert exchange.import_project(manager, "old", HERE / "format_1/project.zip")[1] == 0
    with (
        closing(sqlite3.connect(data_dir / "projects.db")) as raw,
        pytest.raises(sqlite3.IntegrityError, match="append-only"),
    ):
        raw.execute("UPDATE entries SET json = ''")


@pytest.mark.parametrize("stored", ["projects.db", "project.zip"])
def test_format_2_opens_whole(stored, data_dir):
    """The fixtures were written by version 0.2.0, and are never written again."""
    if stored == "projects.db":
        data_dir.mkdir()
        shutil.copy(HERE / "format_2" / stored, data_dir)
    else:
        exchange.import_project(ANALYST, stored, HERE / "format_2" / stored)
    (project_id,) = store.names(ANALYST)
    opened = open_review(ANALYST, project_id)
    claim = opened.submission.claim
    assert (len(opened.project.entries), opened.status) == (6, "returned")
    assert (claim.stated_anomalies, claim.n_toi, claim.n_empty) == (600, 46, 28)
    assert opened.recompute().is_reproduced
    digs = opened.recompute().verdict.digs
    assert (len(digs), digs.toi.sum(), digs.empty.sum()) == (600, 46, 28)


@pytest.mark.parametrize("stored", ["projects.db", "project.zip"])
def test_format_3_opens_whole(stored, data_dir):
    """The fixtures were written by version 0.3.0, and are never written again."""
    if stored == "projects.db":
        data_dir.mkdir()
        shutil.copy(HERE / "format_3" / stored, data_dir)
    else:
        exchange.import_project(ANALYST, stored, HERE / "format_3" / stored)
    ((project_id, name),) = store.names(ANALYST, archived=True).items()
    opened = open_review(ANALYST, project_id)
    lineage = opened.project.lineage("North")
    assert (name, len(opened.project.entries), opened.status) == ("North range", 10, "accepted")
    assert ([lineage.number(head) for head in lineage.heads], opened.withdrawn_toi) == (
        [3],
        ["0300"],
    )
    assert (opened.project.settings.confidence, opened.submission.claim.n_dug) == (0.9, 182)
    assert opened.recompute().is_reproduced


def test_a_damaged_working_copy_changes_no_claim(project, save, data_dir):
    upload = save(420).event.files[0]
    content = upload.path().read_bytes()
    upload.path().write_bytes(b"\n".join(content.split(b"\n")[:441]))
    shutil.rmtree(data_dir / "cache")
    with pytest.raises(InputError, match="damaged"):
        upload.source()
    opened = submitted(project)
    assert (opened.submission.claim.decision, opened.submission.claim.n_anomalies) == (
        "continue",
        1500,
    )
    assert opened.recompute().is_reproduced
    assert opened.today.is_reproduced


def test_recompute_finds_damage_in_the_database(project, save):
    save(420)
    opened = submitted(project)
    with closing(sqlite3.connect(database.database_path())) as raw, raw:
        raw.execute("DROP TRIGGER files_no_update")
        raw.execute("UPDATE files SET content = substr(content, 1, 9000)")
    assert "is damaged" in opened.recompute().problem


def test_a_submission_records_that_the_list_was_vouched_for(project, data):
    content = io.BytesIO((data / "field_files/dug_rows_only.csv").read_bytes())
    files = (uploads.store("list.csv", content),)
    saving.save_revision(ANALYST, project, "North", ListSpec(files))
    assert submitted(project).submission.claim.decision == "no verdict"
    saving.save_revision(ANALYST, project, "North", ListSpec(files, ReadChoices(whole_list=True)))
    opened = submitted(project)
    assert (opened.submission.claim.decision, opened.submission.claim.whole_list) == ("stop", True)
    assert any("confirmed that this is the whole list" in note for note in shown(opened)[0].notes)


def test_accepting_an_unmet_claim_needs_a_reason_wherever_it_is_tried(project, save):
    save(420)
    opened = submitted(project)
    with pytest.raises(InputError, match="needs a written reason"):
        opened.decide(REGULATOR, "accepted", " ")
    with pytest.raises(InputError, match="needs a written reason"):
        store.append(REGULATOR, project, Decision(opened.entry.id, "accepted", ""))
    opened.decide(REGULATOR, "accepted", "The rest lies under the road.")
    assert review.unit_status(store.open_project(ANALYST, project), "North") == "accepted"


@pytest.mark.parametrize("dug_before_the_move", [150, 420])
def test_moving_the_threshold_does_not_excuse_a_seed(
    project, save, dug_before_the_move, command, tmp_path
):
    save(dug_before_the_move, late_seed(260))
    save(420, late_seed(300))
    opened = submitted(project)
    steps = units.unit_history(opened.project, "North")
    assert opened.submission.claim.checks["seeds"] == "fail"
    assert revisions(steps).rows[1][-1].startswith("The analyst's stop point moved from rank 260")
    assert "stop point" in shown(opened)[0].warnings[0]
    assert units.latest_step(opened.project, "North").claim.checks["seeds"] == "fail"
    (tmp_path / "p.zip").write_bytes(exchange.export(opened.project))
    assert command("verify", tmp_path / "p.zip")["reproduced"]


def test_a_threshold_may_move_before_digging(project, save):
    for rank, threshold in ((-99, 260), (-99, 300), (420, 300)):
        save(rank, late_seed(threshold))
    opened = submitted(project)
    assert (opened.submission.claim.checks["seeds"], shown(opened)[0].warnings) == ("pass", [])


def test_moving_the_projects_stop_rank_is_flagged_too(project, save):
    store.append(ANALYST, project, Settings(StopSettings(analyst_stop_rank=260)))
    save(420, late_seed(300))
    store.append(ANALYST, project, Settings(StopSettings(analyst_stop_rank=300)))
    opened = submitted(project)
    assert opened.submission.claim.checks["seeds"] == "fail"
    assert "moved after digging began: 260, then 300" in shown(opened)[0].warnings[0]


def test_the_same_seed_draws_the_same_sample_later(project, save):
    for rank in (900, 1000):
        save(rank)
        submitted(project).supply_seed(REGULATOR, "heron")
    first, second = store.open_project(ANALYST, project).draws("North")
    assert first == second


def lines_by_page(pdf):
    """For each page, each piece of text with its left end and its height above the foot."""
    for page in pypdf.PdfReader(io.BytesIO(pdf)).pages:
        pieces = []

        def note(text, user, matrix, *_, pieces=pieces):
            x, y = matrix[4:]
            if text.strip():
                at = (x * user[0] + y * user[2] + user[4], x * user[1] + y * user[3] + user[5])
                pieces.append((text.strip(), *at))

        page.extract_text(visitor_text=note)
        yield pieces


def test_every_entry_of_a_long_history_is_legible(project, save):
    for week in range(18):
        reranked = f",{1100 + week},"
        save(100 + 40 * week, lambda text, old=reranked: text.replace(old, ",1999,", 1))
    opened = submitted(project)
    words = [f"word{number:03}" for number in range(600)]
    opened.comment(REGULATOR, " ".join(words))
    pdf = view.review_report(open_review(REGULATOR, project))

    placed = {"word": [], "UTC": []}
    for number, pieces in enumerate(lines_by_page(pdf)):
        for text, _, height in pieces:
            for kind, places in placed.items():
                if kind in text:
                    assert 56 < height < 742, text  # inside the margins
                    places.append((number, -height, text))
    assert re.findall(r"word\d+", " ".join(text for *_, text in sorted(placed["word"]))) == words
    assert len(placed["UTC"]) >= 20
    for places in placed.values():
        for (page, top, _), (next_page, next_top, text) in pairwise(sorted(places)):
            assert page < next_page or next_top - top > 7, text  # a line of its own
