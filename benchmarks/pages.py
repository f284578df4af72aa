"""Times as a user sees them, in Chromium against the real server."""

import tempfile
import time

from benchmarks.stop_dig import list_file
from benchmarks.timing import command, report
from tests.serving import chromium, serving, upload


def until(page, action, selector, text=""):
    start = time.perf_counter()
    action()
    page.wait_for_function(
        "([s, t]) => document.querySelector(s)?.textContent.includes(t)", arg=[selector, text]
    )
    taken = time.perf_counter() - start
    page.wait_for_timeout(2000)  # let the rest of the page settle before the next timing
    return taken


def run():
    report("`--help`", command("--help")[0], 0.3)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        start = time.perf_counter()
        with serving(folder) as address:
            report("Server ready", time.perf_counter() - start, 3)
            page = browser.new_page(base_url=address)
            for visit in ("first", "later"):
                taken = until(page, lambda: page.goto("/stop-dig", wait_until="commit"), ".answer")
                report(f"Stop-dig page to its answer, {visit} visit", taken, 1)
            for n, target in ((2500, 1), (100_000, 5)):
                path = list_file(folder, n)
                taken = until(
                    page, lambda path=path: upload(page, "dig-upload", path), ".answer", f"of {n:,}"
                )
                report(f"Upload to verdict, {n:,} rows", taken, target)
