"""From soundings to a verdict with synthetic seeds, on the pages."""

import re

from playwright.sync_api import expect
from serving import choose, download, tab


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
