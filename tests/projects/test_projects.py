import json
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dss_core import InputError
from dss_core.cli import main
from dss_core.forecast.presets import EXAMPLE
from dss_core.projects import accounts, database, exchange, members, review, store
from dss_core.projects import units as projects
from dss_core.projects.accounts import Actor
from dss_core.projects.history import (
    Comment,
    Revision,
    SavedDifficulty,
    SavedScenario,
    Settings,
    Submission,
)
from dss_core.projects.opening import open_review
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.settings import StopSettings

ANALYST, REGULATOR = Actor("Analyst"), Actor("Regulator")
FORMAT_1 = Path(__file__).parent / "format_1"
WRITER = """
import os, sys
from dss_core.projects import store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Revision
from dss_core.stopdig.formats.choices import ReadChoices
from dss_core.tables.reading import Source
from dss_core.runtime.uploads import Upload
for _ in range(int(sys.argv[2])):
    file = Source("f", os.urandom(int(sys.argv[3])))
    event = Revision("u", (Upload("f", file.sha256),), ReadChoices())
    print(store.append(Actor("w"), sys.argv[1], event, {file.sha256: file.content}).id, flush=True)
"""


def decide(project, submission, outcome, text):
    return open_review(REGULATOR, f"{project}-{submission}").decide(REGULATOR, outcome, text)


def edit_row(rank, old, new):
    def edit(text):
        return "\n".join(
            line.replace(old, new) if line.split(",")[1:2] == [str(rank)] else line
            for line in text.split("\n")
        )

    return edit


def exported(project, path, change=lambda name, content: content):
    path.write_bytes(exchange.export(store.open_project(ANALYST, project)))
    with zipfile.ZipFile(path) as archive:
        parts = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_revisions_keep_their_bytes_and_show_what_changed(project, save, data_dir):
    save(150)
    save(420)
    save(420, lambda text: edit_row(1, "TOI", "clutter")(edit_row(1, "seed", "clutter")(text)))
    save(420, edit_row(500, ",500,", ",2000,"))
    for folder in ("cache", "uploads"):
        shutil.rmtree(data_dir / folder)
    opened = store.open_project(ANALYST, project)
    assert (
        store.content(opened, opened.of(Revision)[0][1].files[0].sha256)
        == example_dig_list(150).content
    )
    _, more_digs, relabelled, reranked = (
        next(iter(step.changes.values()), None) for step in projects.unit_history(opened, "North")
    )
    assert (more_digs.new_digs, len(more_digs.new_toi), more_digs.needs_explaining) == (
        270,
        1,
        False,
    )
    assert (len(relabelled.changed_results), relabelled.reranked) == (1, [])
    assert reranked.reranked == ["EX-0316"]


def test_review_from_submission_to_overtaken(project, save):
    store.append(ANALYST, project, Settings(StopSettings(confidence=0.9)))
    save(1300)
    first = review.submit(ANALYST, project, "North").id
    store.append(ANALYST, project, Settings(StopSettings(confidence=0.8)))
    opened = open_review(REGULATOR, f"{project}-{first}")
    assert (
        opened.submission.settings.confidence,
        opened.recompute().is_reproduced,
        opened.today.is_reproduced,
    ) == (
        0.9,
        True,
        True,
    )

    with pytest.raises(InputError, match="made this submission"):
        opened.decide(Actor(" ANALYST"), "accepted", "Fine.")
    opened.supply_seed(REGULATOR, "heron")
    with pytest.raises(InputError, match="already has its key"):
        opened.supply_seed(REGULATOR, "egret")
    assert store.open_project(ANALYST, project).settings_for("North").validation.after_rank == 1300
    decide(project, first, "accepted", "Fine.")
    save(1310)
    assert (
        review.unit_status(store.open_project(ANALYST, project), "North")
        == "accepted, then revised"
    )
    save(1310, edit_row(1305, "clutter", "UXO"))
    save(1310)  # taking the find back out does not restore the acceptance
    assert review.unit_status(store.open_project(ANALYST, project), "North") == "overtaken"
    with (
        closing(sqlite3.connect(database.database_path())) as raw,
        pytest.raises(sqlite3.IntegrityError, match="append-only"),
    ):
        raw.execute("DELETE FROM entries")


def test_an_offline_round_trip_merges_both_sides(
    project, save, tmp_path, monkeypatch, data_dir, command
):
    save(1300)
    submission = review.submit(ANALYST, project, "North").id
    sent = exported(project, tmp_path / "sent.zip")
    store.append(ANALYST, project, Comment(submission, "meanwhile"))

    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(tmp_path / "elsewhere"))
    assert command("verify", sent)["reproduced"]
    assert exchange.import_project(REGULATOR, "sent", sent)[1] == 2
    decide(project, submission, "returned", "Dig on.")
    back = exported(project, tmp_path / "back.zip")

    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(data_dir))
    assert [exchange.import_project(ANALYST, "back", back)[1] for _ in range(2)] == [1, 0]
    merged = store.open_project(ANALYST, project)
    assert len(merged.replies(submission)) == 2
    assert (
        merged.decisions(submission)[0][0].attribution
        == "Regulator (from a file imported by Analyst)"
    )


def test_tampering_is_found(project, save, tmp_path, refusal, capsys):
    save(420)
    review.submit(ANALYST, project, "North")

    def flatter(name, content):
        if name != "project.json":
            return content
        index = json.loads(content)
        index["entries"][-1]["event"]["claim"]["confidence_now"] = 0.99
        return json.dumps(index)

    assert main(["verify", str(exported(project, tmp_path / "a.zip", flatter))]) == 1
    assert "confidence_now: frozen as 0.99" in capsys.readouterr().out
    with pytest.raises(InputError, match="tells the history differently"):
        exchange.import_project(ANALYST, "a", tmp_path / "a.zip")
    edited = exported(
        project,
        tmp_path / "b.zip",
        lambda name, content: (
            content.replace(b",TOI", b",MD") if name.startswith("files") else content
        ),
    )
    assert "has been altered" in refusal("verify", edited)
    huge = exported(
        project,
        tmp_path / "c.zip",
        lambda name, content: content + b" " * 101_000_000 * (name == "project.json"),
    )
    assert "unpacks to more than" in refusal("verify", huge)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**5), st.integers(0, 50), st.binary(max_size=20))
def test_any_bytes_give_a_project_or_our_own_error(tmp_path, start, length, noise):
    sample, path = (FORMAT_1 / "project.zip").read_bytes(), tmp_path / "damaged"
    at = start % len(sample)
    path.write_bytes(sample[:at] + noise + sample[at + length :])
    try:
        assert exchange.import_project(ANALYST, "damaged", path)[0].entries
    except InputError as error:
        assert "damaged" in str(error)


def test_people_saving_at_once_lose_nothing(project):
    def write(_):
        return subprocess.run(
            [sys.executable, "-c", WRITER, project, "15", "100"],
            capture_output=True,
            text=True,
            check=True,
        ).stdout.split()

    with ThreadPoolExecutor(3) as threads:
        told = {entry for ids in threads.map(write, range(3)) for entry in ids}
    stored = store.open_project(ANALYST, project).entries
    assert (len(told), {entry.id for entry in stored}, [entry.step for entry in stored]) == (
        45,
        told,
        list(range(1, 46)),
    )


def test_a_kill_in_mid_write_loses_nothing(project):
    journal = Path(f"{database.database_path()}-journal")
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, project, "20", "20000000"], stdout=subprocess.PIPE, text=True
    ) as writer:
        told = [writer.stdout.readline().strip()]
        while not journal.exists() and writer.poll() is None:
            time.sleep(0.001)
        time.sleep(0.01)
        writer.kill()
        told += writer.stdout.read().split()
    opened = store.open_project(ANALYST, project)
    assert set(told) <= {entry.id for entry in opened.entries}
    assert all(
        len(store.content(opened, event.files[0].sha256)) == 20_000_000
        for _, event in opened.of(Revision)
    )
    assert len(opened.entries) < 20


def test_a_full_disk_changes_nothing(project, save):
    save(150)
    engine = database._engine(database.database_path())
    database.sa.event.listen(
        engine, "connect", lambda connection, _: connection.execute("PRAGMA max_page_count = 1")
    )
    with pytest.raises(InputError, match=r"disk is full. Nothing was changed"):
        save(420)
    assert len(store.open_project(ANALYST, project).entries) == 1


@pytest.mark.parametrize("stored", ["projects.db", "project.zip"])
def test_format_1_opens_whole(stored, data_dir):
    """The fixtures were written by version 0.1.0, and are never written again."""
    if stored == "projects.db":
        data_dir.mkdir()
        shutil.copy(FORMAT_1 / stored, data_dir)
        who = accounts.resume(accounts.SignIn()("manager", "a fixture's password"))
    else:
        who = ANALYST
        exchange.import_project(who, stored, FORMAT_1 / stored)
    (project_id,) = store.names(who)
    project = store.open_project(who, project_id)
    assert [type(entry.event).__name__ for entry in project.entries] == [
        "Settings",
        "SavedScenario",
        "SavedDifficulty",
        "Revision",
        "Submission",
        "Seed",
        "Comment",
        "Decision",
    ]
    assert (project.settings.confidence, project.draws("North")[0].seed) == (0.9, "heron")
    saved = project.of(SavedScenario)[0][1].scenario
    assert (saved.toi, saved.imperfections) == (EXAMPLE.toi, "ideal")
    assert project.of(SavedDifficulty)[0][1].sites[0].ddd == pytest.approx(0.5, rel=0.03)
    opened = open_review(who, f"{project_id}-{project.of(Submission)[0][0].id}")
    claim = opened.submission.claim
    assert (claim.n_toi, claim.dig_to_rank, opened.status) == (12, 128, "returned")
    assert claim.confidence_now == pytest.approx(0.88487, abs=1e-5)
    assert opened.today.is_reproduced
    assert opened.recompute().is_reproduced


def test_a_newer_format_is_refused_untouched(data_dir, tmp_path, refusal):
    data_dir.mkdir()
    path = Path(shutil.copy(FORMAT_1 / "projects.db", data_dir))
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute("UPDATE alembic_version SET version_num = '99'")
    before = path.read_bytes()
    assert "format 99" in refusal("users", "list")
    assert path.read_bytes() == before
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as archive:
        archive.writestr("project.json", '{"format": 99}')
    assert "format 99" in refusal("verify", tmp_path / "new.zip")


def test_a_find_saved_on_another_copy_overtakes(project, save, tmp_path, monkeypatch, data_dir):
    save(1200)
    sent = exported(project, tmp_path / "sent.zip")
    save(1250)
    save(1300)
    decide(project, review.submit(ANALYST, project, "North").id, "accepted", "Fine.")
    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(tmp_path / "elsewhere"))
    exchange.import_project(ANALYST, "sent", sent)
    save(1400, edit_row(1350, "clutter", "UXO"))
    back = exported(project, tmp_path / "back.zip")
    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(data_dir))
    exchange.import_project(ANALYST, "back", back)
    assert review.unit_status(store.open_project(ANALYST, project), "North") == "overtaken"


def test_hindsight_in_the_first_results_and_inserted_clutter_are_flagged(project, save):
    save(-99)
    save(420, edit_row(168, ",168,", ",0,"))
    save(420, lambda text: edit_row(168, ",168,", ",0,")(text) + "NEW,421,dig,1,1,clutter\r\n")
    _, hindsight, padded = (
        next(iter(step.changes.values()), None)
        for step in projects.unit_history(store.open_project(ANALYST, project), "North")
    )
    assert (len(hindsight.reranked), padded.inserted, padded.needs_explaining) == (
        1,
        ["NEW"],
        True,
    )


def test_an_acceptance_cannot_be_imported_past_a_signed_in_regulator(
    project, save, tmp_path, monkeypatch, data_dir
):
    save(1300)
    submission = review.submit(ANALYST, project, "North").id
    sent = exported(project, tmp_path / "sent.zip")
    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(tmp_path / "laptop"))
    exchange.import_project(ANALYST, "sent", sent)
    decide(project, submission, "accepted", "Fine.")
    back = exported(project, tmp_path / "back.zip")
    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(data_dir))
    for name in ("analyst", "regulator"):
        accounts.add(name, "a long password")
    analyst = accounts.resume(accounts.SignIn()("analyst", "a long password"))
    members.set_role(analyst, project, "regulator", "regulator")
    with pytest.raises(InputError, match="must sign in"):
        exchange.import_project(analyst, "back", back)


@pytest.mark.parametrize("folder", ["", "North range/", "North range\\"])
def test_an_export_that_was_unzipped_and_zipped_again(folder, tmp_path):
    """Into a folder, as a Mac or Windows does it."""
    with (
        zipfile.ZipFile(FORMAT_1 / "project.zip") as sent,
        zipfile.ZipFile(again := tmp_path / "again.zip", "w") as archive,
    ):
        archive.mkdir(f"{folder}files")
        archive.writestr("__MACOSX/._project.json", b"attributes")
        for name in sent.namelist():
            archive.writestr(folder + name.replace("/", folder[-1:] or "/"), sent.read(name))
    assert main(["verify", str(again)]) == 0
    with zipfile.ZipFile(again, "a") as archive:
        archive.writestr("copy/project.json", b"{}")
    with pytest.raises(InputError, match="holds 2 files named"):
        exchange.import_project(ANALYST, "again.zip", again)
