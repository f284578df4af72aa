"""From soundings to a verdict with synthetic seeds, on the pages."""

import re

from playwright.sync_api import expect
from serving import choose, download, tab, upload


def test_the_example_is_ranked_as_chosen_and_goes_on_to_a_verdict(page):
    page.goto("/classification")
    ranking = page.locator("#site-ranking")
    expect(ranking).to_contain_text("Proposed stop", timeout=60_000)
    tab(page, "Decide")
    page.get_by_role("button", name="Ranking and clearance depths").click()
    page.get_by_label("Clear 37mm to (m)").fill("30")
    page.keyboard.press("Enter")
    expect(ranking).to_contain_text("The clearance depth is 30")
    page.get_by_label("Clear 37mm to (m)").fill("")
    page.keyboard.press("Enter")
    expect(ranking).to_contain_text("Proposed stop")

    choose(page, "Rank by", "The L1 match of SERDP MR-2226")
    expect(ranking).to_contain_text("It has no synthetic seeds")
    expect(page.get_by_label("Last channel")).to_be_visible()
    assert b"synthetic_ppb" not in download(page, "#site-list-csv")
    listed = download(page, "#site-list-csv").decode().splitlines()

    page.get_by_role("button", name="Sensor, units and munitions").click()
    page.fill("#known-id", next(row for row in listed if ",37mm," in row).split(",")[0])
    choose(page, "That item", "37mm")
    page.click("#known-find")
    expect(page.get_by_label("Factor to built-in units")).to_have_value(re.compile(r"0\.[789]|1"))
    page.get_by_label("Height (m)").fill("high")
    expect(page.locator("#site-state")).to_contain_text("“Height (m)”: Enter a number")
    expect(page.locator("#site-list-csv")).to_be_hidden()
    page.click("#site-reset")
    expect(page.get_by_label("Height (m)")).to_have_value("")
    page.click("#site-to-stop-dig")
    expect(page.locator("#stop-answer")).to_contain_text("synthetic seeds")


def test_a_reversed_survey_is_repaired_on_the_analysts_word(page, data):
    page.goto("/classification")
    expect(page.locator("#site-anomaly h2")).to_contain_text("rank 1 of", timeout=120_000)
    upload(page, "site-upload", data / "site_files/one_unit/sign.bad.h5")
    answer = page.locator("#site-ranking")
    expect(page.get_by_text("In sign.bad.h5, the sign is reversed")).to_be_visible()
    expect(page.locator("#repair-what")).to_have_value("multiply all by -1")
    page.click("#repair-make")
    expect(page.locator("#repair-told")).to_contain_text("The reason for a repair")
    page.fill("#repair-reason", "The cable was <b>crossed</b>")
    page.dblclick("#repair-make")
    expect(answer).to_contain_text("of 150 anomalies", timeout=120_000)
    tab(page, "Record")
    expect(page.locator("#site-record")).to_contain_text("The cable was <b>crossed</b>")
    page.click("#repair-undo")
    expect(page.get_by_text("In sign.bad.h5, the sign is reversed")).to_be_visible()


def test_an_unresolved_hole_is_explained_on_the_record(page, data):
    folder = data / "site_files/three_units"
    page.goto("/stop-dig")
    upload(page, "dig-upload", folder / "SU1_list.csv")
    answer = page.locator("#stop-answer")
    expect(answer).to_contain_text("No real item has confirmed the synthetic seeds yet")
    upload(page, "results-upload", folder / "week1_SU1_missed.csv")
    expect(answer).to_contain_text("2 holes do not explain")
    tab(page, "Data usability")
    expect(page.locator("#hole-id")).to_have_value("SU1-0069")
    page.fill("#hole-reason", "The mortar was taken from the next hole")
    page.click("#hole-record")
    expect(answer).to_contain_text("1 hole does not explain")
    expect(page.locator("#stop-usability")).to_contain_text("taken from the next hole")
