"""A manager, an analyst and a regulator, each doing their job from the home page."""

import csv
import io

import pypdf
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from serving import (
    choose,
    create_project,
    download,
    go,
    save_to_project,
    serving,
    settled,
    tab,
    upload,
)

from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.presets import EXAMPLE


def first_page(pdf):
    return " ".join(pypdf.PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())


def test_a_manager_decides_whether_to_classify(page):
    page.goto("/")
    create_project(page, "Planning", "Manager")
    page.get_by_role("link", name="uxo-dss").click()
    page.get_by_role("link", name="Will classification work here?").click()
    page.get_by_label("Down to (m)").first.fill("0.4")
    expect(page.locator("#scenario-tables tr", has_text="37mm")).to_contain_text("0.40")
    expect(page.locator("#scenario-answer")).to_contain_text("than digging everything")
    assert "37mm and 81mm to 0.4 m" in first_page(download(page, "#scenario-pdf"))
    save_to_project(page, "scenario", "To 40 cm")
    choose(page, "Start from", "Figure 16: normal separation")
    expect(page.get_by_label("Mean distance (m)")).to_be_visible()
    go(page, "Projects")
    tab(page, "Saved work")
    page.click("#saved-open")
    expect(page.get_by_label("Down to (m)").first).to_have_value("0.4")
    tab(page, "What limits it")
    page.get_by_role("link", name="What do the ROC").click()
    expect(page.locator("#roc-about")).to_contain_text("binormal fit to your curve")


@pytest.fixture
def survey(command, tmp_path):
    toi = tuple(replace(target, count=20) for target in EXAMPLE.toi)
    scenario = replace(
        EXAMPLE, toi=toi, clutter=(replace(EXAMPLE.clutter[0], count=340),), noise="quiet"
    )
    (tmp_path / "site.toml").write_text(write_scenario(scenario))
    command("simulate-site", tmp_path / "site.toml", "--out", tmp_path / "site.h5")
    truth = csv.DictReader((tmp_path / "site-truth.csv").read_text("utf-8-sig").splitlines())
    return {row["target_id"]: row["result"] for row in truth}


def test_an_analyst_submits_and_a_regulator_elsewhere_returns_it(page, open_page, survey, tmp_path):
    page.goto("/")
    create_project(page, "South range", "Analyst")
    go(page, "Site difficulty")
    upload(page, "site-upload", tmp_path / "site.h5")
    expect(page.locator("#site-about strong")).to_have_text("site.h5")
    settled(page)
    expect(page.locator("#site-answer")).to_contain_text("site is harder than")
    expect(page.locator("#site-answer")).to_contain_text("synthetic")
    tab(page, "Report and save")
    save_to_project(page, "site", "Cued survey")
    page.click("#site-to-classification")
    expect(page.locator("#site-ranking")).to_contain_text("Proposed stop", timeout=60_000)
    order = [
        line.split(",")[0] for line in download(page, "#site-list-csv").decode().splitlines()[1:]
    ]
    page.click("#site-to-stop-dig")
    survey[order[190]] = "UXO"
    for week, (start, stop) in enumerate([(0, 80), (80, 160), (160, 300)], 1):
        path = tmp_path / f"week-{week}.csv"
        path.write_text(
            "Target ID;Find\r\n"
            + "".join(f"{name};{survey[name]}\r\n" for name in order[start:stop])
        )
        upload(page, "results-upload", path)
        expect(page.locator("#stop-answer")).to_contain_text(f"in {stop} of 380 anomalies")
        if week == 2:
            go(page, "Projects")
            page.click("#unit-submit")
            expect(page.locator("#unit-told")).to_contain_text("not saved")
            page.click("#unit-open")
            expect(page.locator("#stop-answer")).to_contain_text(f"in {stop} of 380 anomalies")
        save_to_project(page, "stop", "Unit 1")
    go(page, "Projects")
    expect(page.locator("#unit-history tbody tr").last).to_contain_text(f"New TOI: {order[190]}")
    tab(page, "Settings")
    page.fill("#own-confidence", "90")
    page.fill("#own-max_offset_m", "2")
    page.fill("#own-min_coherence", "0")
    page.click("#settings-save")
    expect(page.locator("#settings-told")).to_contain_text("Saved")
    tab(page, "One survey unit")
    page.click("#unit-submit")
    expect(page.locator("#review-record")).to_contain_text("awaits a decision")
    tab(page, "Your reply")
    page.fill("#review-text", "Looks fine to me.")
    page.click("#review-accepted")
    expect(page.locator("#review-told")).to_contain_text("cannot accept it")
    (tmp_path / "sent.zip").write_bytes(download(page, "#review-export"))

    with serving(tmp_path / "regulator") as address:
        theirs = open_page(address, color_scheme="dark", viewport={"width": 820, "height": 1100})
        theirs.goto("/")
        theirs.get_by_role("link", name="Sent a project file?").click()
        theirs.get_by_label("Your name").fill("Regulator")
        upload(theirs, "project-upload", tmp_path / "sent.zip")
        expect(theirs.locator("#project-overview")).to_contain_text("Submitted")
        go(theirs, "Review")
        expect(theirs.locator("#review-evidence")).to_contain_text("0.9 (changed)")
        theirs.click("#review-recompute")
        expect(theirs.locator("#review-recomputed")).to_contain_text("every figure is reproduced")
        tab(theirs, "Your reply")
        theirs.fill("#review-seed", "heron")
        theirs.click("#review-supply")
        expect(theirs.locator("#review-history")).to_contain_text("Supplied the key")
        theirs.fill("#review-text", "Dig the <b>validation</b> sample.")
        theirs.click("#review-returned")
        expect(theirs.locator("#review-history")).to_contain_text(
            "Returned. Dig the <b>validation</b> sample."
        )
        assert "SYNTHETIC DATA" in first_page(pdf := download(theirs, "#review-pdf"))
        assert "Returned" in first_page(pdf)
        (tmp_path / "back.zip").write_bytes(download(theirs, "#review-export"))
        theirs.close()

    go(page, "Projects")
    upload(page, "project-upload", tmp_path / "back.zip")
    expect(page.locator("#project-overview")).to_contain_text("Returned")
    page.click("#unit-open")
    expect(page.locator("#draw-status")).to_contain_text("heron")
    expect(page.locator("#stop-answer")).to_contain_text("the 90% required")
    page.reload()
    expect(page.locator("#stop-answer")).to_contain_text("the 90% required")


def test_the_roc_explorer(page, tmp_path):
    page.goto("/roc")
    expect(page.locator("#roc-answer")).to_contain_text("finds 93.3% of the TOI and digs 15.9%")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("#roc-answer")).to_contain_text("digs 14.7%")
    page.fill("#roc-separation", "4.4")
    expect(page.locator("#roc-answer")).to_contain_text("finds 99.96% of the TOI")
    expect(page.get_by_text("Synthetic example")).to_have_count(0)
    page.fill("#roc-dig_cost", "-1")
    expect(page.locator("#roc-answer")).to_contain_text("“Cost of a dig” is -1")
    page.fill("#point-hit", "10%")
    expect(page.locator("#point-result")).to_contain_text("worse than chance")
    for side, step in (("first", 1), ("second", 7)):
        rows = "".join(f"A{i},{i * step % 100},{int(i < 20)}\n" for i in range(100))
        (tmp_path / f"{side}.csv").write_text(f"id,rank,label\n{rows}")
        upload(page, f"compare-{side}", tmp_path / f"{side}.csv")
        expect(page.locator("#compare-result")).to_contain_text(f"{side}.csv")
    expect(page.locator("#compare-result")).to_contain_text("first.csv ranks better")
