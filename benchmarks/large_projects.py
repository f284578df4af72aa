"""Projects and files far larger than usual, each from an empty cache."""

import gc
import io
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import xlsxwriter

from benchmarks.stop_dig import list_file
from benchmarks.timing import command, report, seconds
from dss_core.cli import OBJECTS_BETWEEN_COLLECTIONS
from dss_core.projects import exchange, review, saving, store, units
from dss_core.projects.accounts import Actor
from dss_core.projects.show.units import unit_states
from dss_core.runtime import uploads
from dss_core.runtime.folders import data_folder
from dss_core.stopdig.sites import Site
from dss_core.stopdig.uploaded import ListSpec
from dss_core.tables.writing import to_csv

ACTOR, ROWS = Actor("Analyst"), 2500


def stored(name, columns):
    return uploads.store(name, io.BytesIO(to_csv(columns)))


def drawn(seed):
    """IDs in rank order, and their results."""
    labels = Site(150, ROWS - 150, 3.5, 0.8).draw(np.random.default_rng(seed))
    return [f"U{seed}-{i}" for i in range(ROWS)], np.where(labels, "TOI", "clutter").tolist()


def with_units(n):
    project = store.create(ACTOR, "Many units").id
    for seed in range(n):
        ids, results = drawn(seed)
        dug = results[:800] + [""] * (ROWS - 800)
        listed = stored("list.csv", {"id": ids, "rank": range(1, ROWS + 1), "result": dug})
        saving.save_revision(ACTOR, project, f"Unit {seed}", ListSpec((listed,)))
        review.submit(ACTOR, project, f"Unit {seed}")
    return project


def with_revisions(n):
    """Each adds a file of ten results."""
    project, (ids, results), last = store.create(ACTOR, "Many revisions").id, drawn(0), None
    spec = ListSpec((stored("list.csv", {"id": ids, "rank": range(1, ROWS + 1)}),))
    for day in range(n):
        rows = slice(10 * day, 10 * day + 10)
        spec = spec.with_results(stored(f"{day}.csv", {"id": ids[rows], "result": results[rows]}))
        last = saving.save_revision(ACTOR, project, "Unit", spec, began_from=last).id
    return project


def cold(action, project):
    shutil.rmtree(data_folder("cache"))
    return seconds(lambda: action(store.open_project(ACTOR, project)), repeats=1, warm=False)


def many_result_files(folder):
    listed = list_file(folder, 100_000)
    undug = [line.split(",")[0].lower() for line in listed.read_text().splitlines()[40_000:]]
    words = ["stop-dig", listed]
    for day in range(200):
        names = undug[100 * day :][:100]
        (path := Path(folder, f"{day}.csv")).write_bytes(
            to_csv({"id": names, "result": ["clutter"] * len(names)})
        )
        words += ["--results", path]
    return words


def with_a_stray_cell(folder):
    with xlsxwriter.Workbook(path := Path(folder, "stray.xlsx")) as book:
        sheet, (ids, results) = book.add_worksheet(), drawn(0)
        sheet.write_row(0, 0, ["id", "rank", "result"])
        for row in range(900):
            sheet.write_row(row + 1, 0, [ids[row], row + 1, results[row] if row < 400 else ""])
        sheet.write("XFD5", "x")
    return path


def run():
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as the server has it
    many = with_units(200)
    report("Projects' overview of 200 units", cold(unit_states, many), 1)
    history = partial(units.unit_history, unit="Unit")
    report("A unit's 100 revisions", cold(history, with_revisions(100)), 1)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "project.zip")).write_bytes(
            exchange.export(store.open_project(ACTOR, many))
        )
        report("`verify`, 200 units", command("verify", path)[0], 4)
        taken, _ = command(*many_result_files(folder))
        report("`stop-dig`, 200 result files on 100,000 rows, IDs in another case", taken, 3)
        _, memory = command("stop-dig", with_a_stray_cell(folder))
        report("`stop-dig`, 900 rows and a cell in column XFD, peak memory", memory, 200, unit="MB")
