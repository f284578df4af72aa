"""Background jobs: beside each other, cancelled, killed and resumed."""

import psutil
from playwright.sync_api import expect
from serving import download, go, pdf_text, serving, tab


def test_jobs_are_listed_and_outlive_edits_other_jobs_kills_and_restarts(open_page, tmp_path):
    def like_mine(page):
        page.goto("/stop-dig")
        page.fill("#stop-confidence", "90")
        tab(page, "Sites like mine")

    with serving(tmp_path) as address:
        page = open_page(address)
        listed, progress = page.locator("#job-list"), page.locator("#monte-carlo-progress")
        page.goto("/validation")
        expect(page.locator("#monte-carlo-results")).to_contain_text("A first look")
        page.fill("#monte-carlo-realisations", "1000000")
        page.click("#monte-carlo-start")
        expect(progress).to_contain_text("s left")
        page.fill("#monte-carlo-realisations", "16000")
        expect(progress).to_be_empty()
        go(page, "Stop-dig")
        page.fill("#stop-confidence", "90")
        tab(page, "Sites like mine")
        page.click("#like-mine-start")
        expect(listed.get_by_text("s left")).to_have_count(2)
        page.get_by_role("button", name="Cancel: Monte Carlo of 1,000,000").click()
        expect(listed).not_to_contain_text("Monte Carlo")

        expect(page.locator("#like-mine-results")).to_contain_text("Stated against achieved")
        server = next(p for p in psutil.Process().children() if str(tmp_path) in p.cmdline())
        for job in server.children():
            if job.nice() > server.nice():
                job.kill()
        expect(page.locator("#like-mine-progress")).to_contain_text("stopped before it finished")
        page.close()

    with serving(tmp_path) as address:
        page = open_page(address)
        like_mine(page)
        expect(page.locator("#like-mine-results")).to_contain_text("Stated against achieved")
        page.click("#like-mine-start")
        expect(page.locator("#like-mine-progress")).to_contain_text("% done")
        page.reload()
        expect(page.locator("#like-mine-progress")).to_contain_text("Finished", timeout=180_000)
        expect(page.locator("#like-mine-results")).to_contain_text("of 500")
        assert "of 500" in pdf_text(download(page, "#stop-pdf"))
        page.close()


def test_a_monte_carlo_goes_on_while_another_page_is_open(page):
    page.goto("/validation")
    page.click("#monte-carlo-start")
    expect(page.locator("#job-list")).to_contain_text("Monte Carlo")
    go(page, "Stop-dig")
    expect(page.locator("#job-list")).to_be_empty(timeout=120_000)
    go(page, "Monte Carlo")
    expect(page.locator("#monte-carlo-progress")).to_contain_text("Finished")
    expect(page.locator("#monte-carlo-results")).to_contain_text("agrees with the inversions")


def test_a_project_is_rehearsed(page):
    page.goto("/scenario")
    for index, count in enumerate(("5", "5", "50")):
        page.get_by_label("Count").nth(index).fill(count)
    go(page, "Monte Carlo")
    tab(page, "Rehearse the project")
    page.fill("#rehearsal-projects", "2")
    page.click("#rehearsal-start")
    results = page.locator("#rehearsal-results")
    expect(results).to_contain_text("Over 2 simulated projects", timeout=120_000)
    expect(results).to_contain_text("digs of 60")
