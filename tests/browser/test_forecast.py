import re

from msgspec.structs import replace
from playwright.sync_api import expect
from serving import choose, download, go, tab, upload

from dss_core.forecast.forecasting import forecast
from dss_core.forecast.formats.scenarios import read_scenario, write_scenario
from dss_core.forecast.presets import EXAMPLE
from dss_core.tables.reading import Source
from dss_core.tables.writing import to_csv


def test_the_forecast_follows_the_form_and_survives(page, tmp_path):
    answer, count = page.locator("#scenario-answer"), page.get_by_label("Count").first
    page.goto("/scenario")
    expect(answer).to_contain_text(f"about {forecast(EXAMPLE).proof.digs.mean:,.0f} digs of 1,500")
    tab(page, "ROC and pins")
    page.click("#pin-add")
    count.fill("0")
    expect(count).to_have_attribute("aria-invalid", "true")
    expect(answer).to_contain_text("Munition 1: “Count” is 0")
    expect(page.locator("#scenario-link")).to_have_count(0)
    go(page, "Monte Carlo")
    expect(page.locator("#monte-carlo-scenario")).to_contain_text("needs mending")
    go(page, "Scenario design")
    count.fill("75")
    expect(answer).to_contain_text("all 115 TOI")
    page.get_by_role("button", name="Add a munition").click()
    expect(answer).to_contain_text("all 135 TOI")
    page.get_by_role("button", name="Remove Munitions 2").click()
    expect(answer).to_contain_text("all 95 TOI")
    choose(page, "Other objects in view", "From anomaly density")
    expect(page.get_by_label("Anomalies per hectare")).to_be_visible()
    expect(page.locator("#scenario-link")).to_have_value(re.compile("per_hectare"))
    page.reload()
    expect(page.locator("#scenario-pinned")).to_contain_text("37mm and 60mm")
    tab(page, "Two objects")
    expect(page.locator("#scenario-pairs .card")).to_have_count(12)
    tab(page, "ROC and pins")

    saved = read_scenario(Source("saved", download(page, "#scenario-save")))
    assert ([target.count for target in saved.toi], saved.neighbours.per_hectare) == (
        [75, 20],
        2000,
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy link").click()
    link = page.evaluate("navigator.clipboard.readText()")
    page.get_by_label("A dig").fill("300")
    choose(page, "Start from", "Figure 13: 30 cm deep, 10 cm apart")
    expect(answer).to_contain_text("Provisional")
    expect(answer).to_contain_text("all 100 TOI")
    expect(answer).not_to_contain_text("Provisional")
    expect(page.get_by_label("A dig")).to_have_value("300")
    page.get_by_role("button", name="Undo").click()
    expect(answer).to_contain_text("all 95 TOI")
    page.goto(link)
    expect(page.get_by_label("A dig")).to_have_value("125")

    (tmp_path / "noise.csv").write_bytes(to_csv({"time_ms": [0.1, 10], "std": [5e-4, 5e-5]}))
    upload(page, "scenario-upload", tmp_path / "noise.csv")
    expect(page.get_by_text("Nothing was loaded")).to_be_in_viewport()
    page.get_by_role("button", name="Your own data").click()
    choose(page, "The file holds", "Noise: time_ms, std")
    upload(page, "own-upload", tmp_path / "noise.csv")
    expect(answer).to_contain_text("Units would be mixed")
    page.fill("#own-factor", "2")
    expect(page.locator("#own-told")).to_contain_text("Read noise.csv, with a factor of 2")
    assert read_scenario(Source("saved", download(page, "#scenario-save"))).noise.to_built_in == 2
    page.fill("#own-factor", "two")
    expect(answer).to_contain_text("“Factor to built-in units”: Enter a number")
    choose(page, "The file holds", "A sensor, as TOML")
    expect(answer).to_contain_text("all 95 TOI")


def test_find_the_best_design(page):
    page.goto("/scenario")
    tab(page, "Better designs")
    page.click("#design-start")
    expect(page.locator("#design-results")).to_contain_text(
        "of 11 designs reach it", timeout=180_000
    )


def test_from_a_simulated_site_to_a_verdict(page, command, data, tmp_path):
    (tmp_path / "site.toml").write_text(
        write_scenario(replace(EXAMPLE, clutter=(replace(EXAMPLE.clutter[0], count=500),)))
    )
    command("simulate-site", tmp_path / "site.toml", "--out", tmp_path / "site.h5")
    answer = page.locator("#site-answer")
    page.goto("/difficulty")
    upload(page, "site-upload", data / "published_sites.csv")
    expect(answer).to_contain_text("Pole Mtn is harder than")
    expect(page.locator("#site-published")).to_be_visible()
    choose(page, "Site in focus", "Spencer N")
    expect(answer).to_contain_text("Spencer N is harder than")
    upload(page, "site-upload", tmp_path / "site.h5")
    expect(answer).to_contain_text("600 soundings are read")
    page.click("#site-inversion-start")
    expect(answer).to_contain_text("(DDD), estimated", timeout=120_000)
    page.click("#site-to-classification")
    ranking = page.locator("#site-ranking")
    expect(ranking).to_contain_text("The dig list needs synthetic seeds")
    page.click("#site-seeding-start")
    page.click("#site-seeding-cancel")
    expect(page.locator("#site-seeding-progress")).to_contain_text("Cancelled")
    page.reload()
    page.click("#site-seeding-start")
    expect(ranking).to_contain_text("Proposed stop", timeout=120_000)
    first = [
        line.split(",")[0] for line in download(page, "#site-list-csv").decode().splitlines()[1:251]
    ]
    truth = (tmp_path / "site-truth.csv").read_text().splitlines()
    (tmp_path / "dug.csv").write_text(
        "\n".join(truth[:1] + [line for line in truth if line.split(",")[0] in first])
    )
    page.click("#site-to-stop-dig")
    expect(page.locator("#stop-answer")).to_contain_text("The synthetic seeds propose")
    upload(page, "results-upload", tmp_path / "dug.csv")
    expect(page.locator("#stop-answer")).to_contain_text("in 250 of 600 anomalies")
    expect(page.locator("#stop-answer")).to_contain_text("Confidence now")

    page.get_by_role("link", name="Site difficulty").click()
    page.click("#site-to-scenario")
    expect(page.locator("#scenario-details")).to_contain_text("from the backgrounds of site")
