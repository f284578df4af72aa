"""Times as a user sees them, in Chromium against the real server."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.stop_dig import list_file
from benchmarks.timing import command, report
from tests.serving import chromium, download, launch_options, serving, upload

PAGES = {
    "Scenario design": "#scenario-answer .answer",
    "Monte Carlo": "#monte-carlo-results .answer",
    "Site difficulty": "#site-answer .answer",
    "Classification": "#site-ranking .answer",
    "Stop-dig": "#stop-answer .answer",
    "Projects": "#project-overview .answer",
    "Review": "#review-record .answer",
    "ROC explorer": "#roc-answer .answer",
}

EDIT = """async (field, n) => {
  await new Promise((resume) => setTimeout(resume, 4000));
  const start = performance.now();
  field.focus();
  field.select();
  document.execCommand("insertText", false, n);
  while (!document.querySelector(".answer").textContent.includes(`all ${n + 40} TOI`)) {
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - start) / 1000;
}"""


def until(page, action, selector, text=""):
    start = time.perf_counter()
    action()
    page.wait_for_function(
        "([s, t]) => document.querySelector(s)?.textContent.includes(t)", arg=[selector, text]
    )
    taken = time.perf_counter() - start
    page.wait_for_timeout(2000)  # let the rest of the page settle before the next timing
    return taken


def first_page(page):
    return until(page, partial(page.goto, "/stop-dig", wait_until="commit"), ".answer")


def with_new_browsers(browser, address):
    times = []
    for _ in range(5):
        with browser.browser_type.launch(**launch_options()) as new:
            times.append(first_page(new.new_page(base_url=address)))
    return statistics.median(times)


def run():
    report("`--help`", command("--help")[0], 0.3)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        start = time.perf_counter()
        with serving(folder) as address:
            report("Server ready", time.perf_counter() - start, 3)
            page = browser.new_page(base_url=address)
            report("A new browser's first page, as the server starts", first_page(page), 1)
            report("The same, on a running server", with_new_browsers(browser, address), 1)
            for title, selector in PAGES.items():
                for visit in ("first", "again"):
                    page.click(".brand")
                    page.wait_for_selector(".hero")
                    link = page.get_by_role("navigation").get_by_role("link", name=title)
                    report(f"{title} to its answer, {visit}", until(page, link.click, selector), 1)
            page.goto("/scenario")
            page.wait_for_timeout(4000)
            count = page.get_by_label("Count").first.element_handle()
            moves = [count.evaluate(EDIT, n) for n in range(61, 68)]
            report("An edit to its first forecast", statistics.median(moves), 0.3)
            page.goto("/stop-dig")
            page.wait_for_timeout(2000)
            for n, target in ((2500, 1), (100_000, 5)):
                path = list_file(folder, n)
                taken = until(
                    page, lambda path=path: upload(page, "dig-upload", path), ".answer", f"of {n:,}"
                )
                report(f"Upload to verdict, {n:,} rows", taken, target)
                if n == 2500:
                    for use in ("first", "again"):
                        start = time.perf_counter()
                        download(page, "#stop-pdf")
                        report(f"Stop-dig PDF from the page, {use}", time.perf_counter() - start, 2)
                    report(
                        "`stop-dig --report`",
                        command("stop-dig", path, "--report", Path(folder, "r.pdf"))[0],
                        2,
                    )
