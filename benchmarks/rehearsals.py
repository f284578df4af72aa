"""Rehearsals through page, command and Python: of 1,000 anomalies, and of the most allowed."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.pages import until
from benchmarks.site import scenario_of
from benchmarks.timing import command, report, seconds
from dss_core import rehearse_project
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.rehearsal.entry import MOST_ANOMALIES
from tests.serving import chromium, go, serving, settled, tab, upload

PROJECTS = 2


def on_the_page(page, path, n):
    page.set_default_timeout(900_000)
    page.goto("/scenario")
    settled(page)
    upload(page, "scenario-upload", path)
    page.locator("#scenario-answer").get_by_text(f"of {n:,} anomalies").first.wait_for()
    go(page, "Monte Carlo")
    tab(page, "Rehearse the project")
    page.fill("#rehearsal-projects", str(PROJECTS))
    settled(page)
    start = partial(page.click, "#rehearsal-start")
    return until(page, start, "#rehearsal-results", f"Over {PROJECTS} simulated projects")


def run():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for n in (1000, MOST_ANOMALIES):
            (path := Path(folder, f"{n}.toml")).write_text(write_scenario(scenario_of(n)))
            what = f"{PROJECTS} projects of {n:,} anomalies"
            rehearse = partial(rehearse_project, path, projects=PROJECTS)
            report(f"`rehearse_project`, {what}", seconds(rehearse, 1, warm=False))
            report(f"`rehearse`, {what}", command("rehearse", path, "--projects", PROJECTS)[0])
            with (
                serving(Path(folder, "data")) as address,
                browser.new_page(base_url=address) as page,
            ):
                report(f"Rehearse on the page, {what}", on_the_page(page, path, n))
