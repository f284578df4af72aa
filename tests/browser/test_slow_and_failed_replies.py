"""An answer belongs to its inputs, however late, out of order or lost the replies are."""

from playwright.sync_api import expect
from serving import choose, create_project, download, go, pdf_text, settled, tab, upload

from dss_core.forecast.formats.scenarios import read_scenario
from dss_core.tables.reading import Source

CALLBACKS = "**/_dash-update-component*"
HIDDEN = "visibility: hidden;"


class Held:
    """Holds back the requests that `is_wanted` picks by their body, until they are released."""

    def __init__(self, page, is_wanted):
        self.page, self.routes, self.is_wanted = page, [], is_wanted
        page.route(CALLBACKS, self._meet)

    def _meet(self, route):
        if self.is_wanted(route.request.post_data):
            self.routes.append(route)
        else:
            route.fallback()

    def wait_for_one(self):
        while not self.routes:
            self.page.wait_for_timeout(20)

    def release(self):
        self.is_wanted = lambda _: False
        for route in self.routes:
            with self.page.expect_response(lambda reply, held=route.request: reply.request == held):
                route.continue_()


def stop_the_server(page):
    page.route(CALLBACKS, lambda route: route.abort("connectionreset"))


def test_a_late_reply_never_wins(page):
    answer = page.locator("#scenario-answer")
    page.goto("/scenario")
    settled(page)
    held = Held(page, lambda body: "scenario-answer" in body and '"250"' in body)
    page.get_by_label("Count").last.fill("250")
    held.wait_for_one()
    expect(answer).to_have_attribute("data-out-of-date", "")
    page.get_by_label("Count").last.press_sequentially("0")
    expect(answer).to_contain_text("of 2,600 anomalies")
    held.release()
    settled(page)
    expect(answer).to_contain_text("of 2,600 anomalies")

    held = Held(page, lambda body: "scenario-answer" in body and "TEMTADS" in body)
    choose(page, "Sensor", "TEMTADS 5x5")
    held.wait_for_one()
    choose(page, "Sensor", "MPV")
    tab(page, "ROC and pins")
    page.click("#pin-add")
    held.release()
    settled(page)
    expect(page.locator("#scenario-pinned")).not_to_contain_text("TEMTADS")
    assert read_scenario(Source("saved", download(page, "#scenario-save"))).sensor == "MPV"


def test_one_sites_fields_cannot_be_filled_in_for_the_next(page):
    page.goto("/difficulty")
    page.get_by_role("button", name="Sensor, units and munitions").click()
    munitions = page.locator("#site-options .mantine-MultiSelect-input")
    expect(munitions).to_be_visible()
    held = Held(page, lambda body: "site-options.children" in body)
    page.click("#site-reset")
    held.wait_for_one()
    expect(munitions).to_be_hidden()
    held.release()
    expect(munitions).to_be_visible()

    held = Held(page, lambda body: "site-options.children" in body)
    munitions.click()
    page.get_by_role("option", name="105mm").click()
    held.wait_for_one()
    expect(munitions).to_be_visible()  # an edit leaves the site the same
    held.release()


def test_an_edit_is_used_though_other_fields_are_drawn_while_it_waits(page):
    page.goto("/classification")
    page.get_by_role("button", name="Sensor, units and munitions").click()
    settled(page)
    drawing = Held(page, lambda body: "site-ranking-options.children" in body)
    page.click("#site-reset")
    drawing.wait_for_one()
    edit = Held(page, lambda body: '"high"' in body and "site-option" in body)
    page.get_by_label("Height (m)").fill("high")
    edit.wait_for_one()
    drawing.release()
    expect(page.locator("#site-ranking-options")).not_to_have_attribute("style", HIDDEN)
    edit.release()
    expect(page.locator("#site-state")).to_contain_text("“Height (m)”: Enter a number")


def test_one_projects_settings_cannot_be_filled_in_for_the_next(page):
    page.goto("/projects")
    tab(page, "Settings")
    expect(page.locator("#own-clean_digs")).to_be_visible()
    held = Held(page, lambda body: "settings-form.children" in body)
    create_project(page, "Slow to show", "Manager")
    expect(page.locator("#own-clean_digs")).to_be_hidden()
    held.release()
    expect(page.locator("#own-clean_digs")).to_be_visible()


def test_a_late_reply_leaves_what_was_typed_since(page, data):
    page.goto("/stop-dig")
    tab(page, "Checklist")
    settled(page)
    page.fill("#draw-after", "77")
    held = Held(page, lambda body: "draw-seed.value" in body)
    upload(page, "dig-upload", data / "dig_lists/clean.csv")
    held.wait_for_one()
    page.fill("#draw-seed", "county 7")
    held.release()
    expect(page.locator("#draw-after")).to_have_value("")  # that was for the earlier list
    page.click("#draw-start")
    expect(page.locator("#draw-status")).to_contain_text("“county 7” after rank 180")


def test_a_download_waits_for_the_answer_to_what_is_on_screen(page):
    page.goto("/stop-dig")
    settled(page)
    held = Held(page, lambda body: "stop-answer" in body)
    page.fill("#stop-confidence", "99%")
    with page.expect_download() as event:
        page.click("#stop-pdf")
        held.wait_for_one()
        held.release()
    assert "the 99% required" in pdf_text(event.value.path().read_bytes())


def test_with_the_server_down_nothing_old_is_used_and_no_edit_is_lost(page):
    answer, downloads = page.locator("#stop-answer"), []
    page.on("download", lambda event: downloads.append(event.url))
    page.goto("/stop-dig")
    page.fill("#stop-confidence", "70")
    expect(answer).to_contain_text("meets the 70% required")
    settled(page)
    stop_the_server(page)
    page.fill("#stop-confidence", "99")
    expect(page.locator("#unreachable")).to_be_visible()
    expect(answer).to_have_attribute("data-out-of-date", "")
    page.click("#stop-pdf")
    expect(page.get_by_text("the answer on this page is out of date")).to_be_visible()
    page.unroute(CALLBACKS)
    expect(answer).to_contain_text("the 99% required")
    expect(page.locator("#unreachable")).to_be_hidden()
    expect(page.locator("[data-out-of-date]")).to_have_count(0)
    assert downloads == []


def test_saved_is_said_only_of_what_was_saved(page):
    page.goto("/projects")
    page.get_by_label("Your name").fill("Manager")
    page.get_by_label("New project").fill("Clicked twice")
    page.dblclick("#project-create")
    expect(page.locator("#project-overview")).to_contain_text("no dig list yet")
    expect(page.locator("#project-told")).to_be_empty()
    go(page, "Scenario design")
    page.get_by_role("button", name="Save to a project").click()
    page.fill("#scenario-save-as", "First")
    page.click("#scenario-to-project")
    expect(page.get_by_text("Saved.")).to_be_visible()
    settled(page)
    stop_the_server(page)
    page.get_by_label("Count").first.fill("61")
    expect(page.get_by_text("Saved.")).to_be_hidden()
    page.click("#scenario-to-project")
    expect(page.get_by_text("may not have been done")).to_be_visible()
    page.get_by_role("button", name="Add a munition").click()
    expect(page.get_by_text("may not have been done")).to_have_count(2)
    expect(page.locator("#scenario-form")).not_to_have_attribute("data-out-of-date", "")
    page.unroute(CALLBACKS)
    page.reload()
    expect(page.get_by_label("Count").first).to_have_value("61")


def test_a_fault_in_the_server_leaves_no_answer_standing(page):
    page.goto("/stop-dig")
    settled(page)
    page.evaluate("dash_clientside.set_props('list-in-hand', {data: {spec: 7}})")
    expect(page.get_by_text("settings that cannot be used").first).to_be_visible()
    settled(page)
    expect(page.locator("#stop-answer")).to_have_attribute("data-out-of-date", "")
