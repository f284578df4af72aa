"""Two analysts and a regulator in one project, each in their own browser."""

import io

import pytest
from playwright.sync_api import expect
from serving import choose, go, serving, settled, tab, upload

from dss_core.projects import review, saving, store
from dss_core.projects.accounts import Actor
from dss_core.projects.opening import open_review
from dss_core.runtime import uploads
from dss_core.stopdig.uploaded import ListSpec


@pytest.fixture
def site(data_dir):
    """North is accepted, and West is submitted."""
    who, keys = Actor("Ann"), {}
    project = store.create(who, "Range").id
    for unit in ("North", "West"):
        found = ["TOI"] * 30 + ["clutter"] * 270 + [""] * 600
        rows = "".join(f"{unit[0]}{n},{n},{result}\n" for n, result in enumerate(found, 1))
        file = uploads.store(f"{unit}.csv", io.BytesIO(f"id,rank,result\n{rows}".encode()))
        saving.save_revision(who, project, unit, ListSpec((file,)))
        keys[unit] = f"{project}-{review.submit(who, project, unit).id}"
    open_review(who, keys["North"]).decide(Actor("Regulator"), "accepted", "Fine.")
    with serving(data_dir) as address:
        yield address, keys


def test_two_analysts_a_mistake_and_its_review(site, open_page, tmp_path):
    address, keys = site

    def open_north(name):
        page = open_page(address)
        page.goto("/projects")
        page.get_by_label("Your name").fill(name)
        expect(page.locator("#project-overview")).to_contain_text("West")
        page.click("#unit-open")
        expect(page.locator("#dig-unit")).to_contain_text("Northin Range, revision 1saved")
        page.get_by_role("button", name="Save to a project").click()
        return page

    def save(page, rows):
        (tmp_path / "week.csv").write_text(f"id,result\n{rows}")
        upload(page, "results-upload", tmp_path / "week.csv")
        expect(page.locator("#dig-unit")).to_contain_text("changes not saved")
        expect(page.locator("#stop-saved")).to_be_empty()
        page.click("#stop-to-project")

    ann, ben = open_north("Ann"), open_north("Ben")
    save(ann, "N301,UXO\nN302,UXO\n")
    expect(ann.locator("#stop-saved")).to_contain_text("revision 2 of North")
    save(ben, "N302,frag\nN303,frag\n")
    expect(ben.get_by_label("N302: yours is clutter, and theirs is TOI")).not_to_be_checked()
    ben.get_by_role("button", name="Save anyway").click()
    expect(ben.locator("#stop-saved")).to_contain_text("revision 3 of North")
    expect(ben.locator("#stop-answer")).to_contain_text("32in 303 of 900")

    ben.get_by_role("button", name="Remove").first.click()
    expect(ben.locator("#stop-save-as")).to_have_value("")
    ben.fill("#stop-save-as", "West")
    ben.click("#stop-to-project")
    expect(ben.locator("#stop-save-question")).to_contain_text("would replace West's")
    ben.get_by_role("button", name="Do not save").click()

    for page in (ann, ben):
        go(page, "Projects")
        tab(page, "Settings")
        settled(page)
    ann.fill("#own-confidence", "99")
    ann.click("#settings-save")
    expect(ann.locator("#settings-told")).to_contain_text("Saved")
    ben.fill("#own-cost_per_dig", "200")
    ben.click("#settings-save")
    expect(ben.locator("#own-confidence")).to_have_value("99")
    expect(ben.locator("#settings-history")).to_contain_text(
        "Ann (name as typed)Confidence0.950.99"
    )

    ann.goto(f"/review?id={keys['North']}")
    expect(ann.locator("#review-record h2")).to_have_text("North: Overtaken by a new TOI")
    tab(ann, "Your reply")
    ann.fill("#review-text", "About North.")
    ann.get_by_role("combobox", name="Submission").click()
    ann.get_by_role("option", name="West").click()
    expect(ann.locator("#review-text")).to_have_value("")
    ann.goto(f"/review?id={keys['North']}")
    expect(ann.locator("#review-text")).to_have_value("About North.")
    ann.goto("/review?id=lost")
    expect(ann.get_by_role("alert")).to_contain_text("no such submission")

    tab(ben, "One survey unit")
    ben.get_by_role("button", name="Open, restore or withdraw").click()
    for n_withdrawn in (1, 2):
        ben.fill("#revision-reason", "They are West's results.")
        ben.click("#revision-withdraw")
        expect(ben.locator("#unit-history .mark.caution")).to_have_count(n_withdrawn)
    expect(ben.locator("#project-overview tr", has_text="North")).to_contain_text("Accepted")
    ben.click("#unit-submit")
    expect(ben.locator("#unit-told")).to_contain_text("North is accepted")
    choose(ben, "Survey unit", "West")
    expect(ben.locator("#unit-told")).to_be_empty()

    tab(ben, "Name and members")
    ben.fill("#project-new-name", "Old range")
    ben.click("#project-rename")
    ben.click("#project-archive")
    expect(ben.locator("#project-choice")).to_have_value("Old range (archived)")
    for page in (ann, ben):
        page.close()
