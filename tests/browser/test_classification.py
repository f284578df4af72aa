"""The analyst's workbench: from soundings to an accepted review, with no other tool."""

import csv
import io
import re
import shutil

import h5py
import pytest
from playwright.sync_api import expect
from serving import (
    create_project,
    download,
    go,
    pdf_text,
    save_to_project,
    settled,
    tab,
    upload,
)

from dss_core import Scenario, Target
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.simulated_site import SimulatedSite

# Nobody expects the 105mm.
TARGETS = [Target("37mm", 14, (0.05, 0.2)), Target("105mm", 3, (0.1, 0.3))]
CLUTTER = Target("fragments", 400, (0.02, 0.2), scale=0.7)


def rows_of(content):
    return [*csv.DictReader(io.StringIO(content.decode("utf-8-sig")))]


@pytest.fixture
def site(tmp_path):
    made = SimulatedSite.of(Scenario(TARGETS, [CLUTTER], sensor="MetalMapper 2x2"))
    write_soundings(made, tmp_path / "site.h5")
    return made


def dig(page, site, button, path):
    """Fill in a sheet as the field would, and hand it back."""
    rows = rows_of(download(page, button))
    for row in rows:
        kind = site.classes[site.ids.index(row["target_id"])]
        row["result"] = "UXO" if kind < len(TARGETS) else "frag"
        row["found_item"] = f"{TARGETS[kind].item} HE" if kind < len(TARGETS) else ""
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0]])
        writer.writeheader()
        writer.writerows(rows)
    upload(page, "results-upload", path)
    expect(page.locator("#dig-files")).to_contain_text(f"{path.name} added")
    settled(page)


def dig_as_asked(page, site, folder, name):
    for week in range(6):
        if page.locator("#stop-next-csv").is_disabled():
            return
        dig(page, site, "#stop-next-csv", folder / f"{name}-{week}.csv")


def look_around(page):
    """The table, the plots and the keys all choose the anomaly. Returns the list's order."""
    order = [row["target_id"] for row in rows_of(download(page, "#site-list-csv")) if row["rank"]]
    shown, selected = page.locator("#site-anomaly h2"), page.locator(".ag-row-selected").first
    expect(shown).to_contain_text(f"{order[0]}: rank 1 of")
    page.locator("#ranked-grid").get_by_text(order[2]).click()
    for key in ("ArrowDown", "j", "ArrowRight", "k"):
        page.keyboard.press(key)
    expect(shown).to_contain_text(f"{order[4]}: rank 5 of")
    expect(page.locator("#site-anomaly img")).to_have_count(3)
    expect(page.locator("[data-ringed]")).to_have_count(2)
    page.locator("#plot-site .trace").first.locator(".point").last.click(force=True)
    expect(shown).to_contain_text(re.compile(r"rank \d{3} of"))
    expect(selected).to_have_attribute("row-id", shown.inner_text().partition(":")[0])
    return order


def test_an_unexpected_munition_from_soundings_to_an_accepted_review(page, site, tmp_path):
    page.goto("/")
    create_project(page, "East range", "Analyst")
    tab(page, "Settings")
    page.fill("#own-clean_digs", "60")
    page.fill("#own-validation_digs", "20")
    page.click("#settings-save")
    expect(page.locator("#settings-told")).to_contain_text("Saved")

    go(page, "Classification")
    # The example has the same IDs, and its chosen anomaly must not stay chosen.
    expect(page.locator("#site-anomaly h2")).to_contain_text("rank 1 of", timeout=120_000)
    upload(page, "site-upload", tmp_path / "site.h5")
    expect(page.locator("#site-about strong")).to_have_text("site.h5")
    page.get_by_role("button", name="Sensor, units and munitions").click()
    page.locator(".mantine-MultiSelect-input").click()
    page.get_by_role("option", name="37mm").click()
    expect(page.locator("#site-about")).to_contain_text("Matched to 37mm.")
    page.get_by_role("button", name="Sensor, units and munitions").click()
    answer = page.locator("#site-ranking")
    settled(page)
    expect(answer).to_contain_text("Proposed stop", timeout=120_000)
    order = look_around(page)
    tab(page, "Decide")
    page.click("#threshold-proposed")
    expect(answer).to_contain_text("Your threshold marks")

    page.click("#site-to-stop-dig")
    seed = site.ids.index(next(name for name in order if site.classes[site.ids.index(name)] == 0))
    (tmp_path / "seeds.csv").write_text(
        "Seed;Type;Easting;Northing;Depth (cm);Owner\n"
        f"QC-1;37mm;{site.easting[seed]};{site.northing[seed]};12;Contractor\n"
    )
    tab(page, "Data usability")
    upload(page, "register-upload", tmp_path / "seeds.csv")
    expect(page.locator("#stop-usability")).to_contain_text("QC-1")
    tab(page, "Checklist and validation digs")
    page.fill("#stop-clean_digs", "60")
    page.fill("#stop-validation_digs", "20")
    settled(page)
    dig_as_asked(page, site, tmp_path, "first")
    expect(page.locator("#stop-answer")).to_contain_text("The stop is withheld")
    save_to_project(page, "stop", "Unit 1")

    go(page, "Classification")
    page.get_by_role("button", name=re.compile("as 105mm, and rank again")).click()
    tab(page, "Record")
    expect(page.locator("#site-record")).to_contain_text("Adds 105mm", timeout=120_000)
    page.click("#site-to-stop-dig")
    expect(page.locator("#dig-unit")).to_contain_text("not saved")
    save_to_project(page, "stop", "Unit 1")

    go(page, "Classification")
    tab(page, "Look")
    moved = rows_of(download(page, "#site-list-csv"))[-1]
    page.fill("#anomaly-sought", moved["target_id"])
    expect(page.locator("#site-anomaly h2")).to_contain_text(moved["target_id"])
    page.fill("#decide-rank", "30")
    page.click("#decide-move")
    expect(page.locator("#decide-told")).to_contain_text("The reason needs")
    page.fill("#decide-reason", "It lies in the <b>crater</b>")
    page.click("#decide-move")
    expect(page.locator("#site-anomaly h2")).to_contain_text("rank 30 of")
    page.click("#site-to-stop-dig")
    expect(page.locator("#dig-unit")).to_contain_text("not saved")
    settled(page)
    dig_as_asked(page, site, tmp_path, "second")
    save_to_project(page, "stop", "Unit 1")

    go(page, "Projects")
    tab(page, "One survey unit")
    change = page.locator("#unit-history tbody tr").last
    expect(change).to_contain_text(f"was moved from rank {moved['rank']}: It lies in the <b>crater")
    expect(change).not_to_contain_text("Re-ranked")
    page.click("#unit-submit")
    expect(page.locator("#unit-told")).to_contain_text("give each a cause and a correction")
    page.click("#unit-open")
    tab(page, "Data usability")
    expect(page.locator("#stop-usability")).to_contain_text("Not given")
    page.fill("#failure-cause", "Faint scrap")
    page.fill("#failure-action", "Covered by the validation digs")
    while "Not given" in page.locator("#stop-usability").inner_text():
        with page.expect_response(
            lambda reply: "stop-usability" in (reply.request.post_data or "")
        ):
            page.click("#failure-record")
        settled(page)
    save_to_project(page, "stop", "Unit 1")

    def submit_and_reply():
        go(page, "Projects")
        page.get_by_label("Your name").fill("Analyst")
        page.click("#unit-submit")
        expect(page.locator("#review-record")).to_contain_text("awaits a decision")
        tab(page, "Your reply")
        page.get_by_label("Your name").fill("Regulator")

    submit_and_reply()
    page.fill("#review-seed", "heron")
    page.click("#review-supply")
    expect(page.locator("#review-history")).to_contain_text("Supplied the key")
    page.get_by_label("Your name").fill("Analyst")
    go(page, "Projects")
    page.click("#unit-open")
    tab(page, "Checklist and validation digs")
    expect(page.locator("#draw-status")).to_contain_text("heron")
    dig(page, site, "#draw-csv", tmp_path / "sample.csv")
    expect(page.locator("#stop-answer")).to_contain_text("Digging may stop")
    save_to_project(page, "stop", "Unit 1")
    submit_and_reply()
    page.click("#review-accepted")
    expect(page.locator("#review-record")).to_contain_text("Accepted")

    report = pdf_text(download(page, "#review-pdf"))
    for words in ("Data usability", "MetalMapper 2x2 at", "Adds 105mm", "QC-1", "Faint scrap"):
        assert words in report
    go(page, "Projects")
    page.click("#unit-reopen")
    tab(page, "Record")
    expect(page.locator("#site-record")).to_contain_text("repeats the recorded ranking exactly")


def test_slips_are_refused_and_new_measurements_keep_the_work(page, data, tmp_path):
    page.goto("/classification")
    told = page.locator("#decide-told")
    expect(page.locator("#site-anomaly h2")).to_contain_text("rank 1 of", timeout=120_000)
    last = rows_of(download(page, "#site-list-csv"))[-1]["target_id"]
    page.fill("#anomaly-sought", "S-99999")
    page.click("#decide-train")
    expect(told).to_contain_text("No anomaly has that ID")
    page.fill("#anomaly-sought", last)
    expect(page.locator("#site-anomaly h2")).to_contain_text(last)
    page.fill("#decide-name", "60mm")
    page.click("#decide-add")
    expect(told).to_contain_text("held no munition")

    again = shutil.copy(data / "field_files/soundings.h5", tmp_path / "again.h5")
    with h5py.File(again, "r+") as file:
        file["data"][0] *= 1.01
    tab(page, "Survey quality")
    upload(page, "site-remeasured", again)
    expect(page.locator("#remeasured-told")).to_contain_text("must hold all the anomalies")
    upload(page, "site-upload", data / "field_files/soundings.h5")
    expect(page.locator("#site-about")).to_contain_text("soundings.h5")
    tab(page, "Decide")
    page.fill("#threshold", "2")
    page.click("#threshold-set")
    expect(page.locator("#site-ranking")).to_contain_text("Your threshold marks")
    page.click("#site-to-stop-dig")
    first = rows_of(download(page, "#stop-next-csv"))[0]["target_id"]
    (tmp_path / "dug.csv").write_text(f"id,result\n{first},UXO\n")
    upload(page, "results-upload", tmp_path / "dug.csv")
    expect(page.locator("#stop-answer")).to_contain_text("in 1 of")
    go(page, "Classification")
    tab(page, "Survey quality")
    upload(page, "site-remeasured", again)
    expect(page.locator("#site-about")).to_contain_text("again.h5")
    expect(page.locator("#site-ranking")).to_contain_text("Your threshold marks")
    page.click("#site-to-stop-dig")
    expect(page.locator("#dig-files")).to_contain_text("again dig list.csv")
    expect(page.locator("#stop-answer")).to_contain_text("in 1 of")
