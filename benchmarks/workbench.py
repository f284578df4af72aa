"""Classification through page, command and Python, at the usual size and well past ten times it."""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.pages import until
from benchmarks.site import write_site
from benchmarks.timing import command, report, seconds
from dss_core import analyse_survey, read_survey
from tests.serving import chromium, serving, settled, upload

STEP = """async () => {
  const heading = () => document.querySelector("#site-anomaly h2").textContent;
  const [before, start] = [heading(), performance.now()];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "j", bubbles: true }));
  while (heading() === before) await new Promise(requestAnimationFrame);
  for (const picture of document.querySelectorAll("#site-anomaly img")) await picture.decode();
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def on_the_page(page, path, n):
    page.set_default_timeout(900_000)
    page.goto("/classification")
    page.locator("#site-anomaly h2").wait_for()
    settled(page)
    start = time.perf_counter()
    upload(page, "site-upload", path)
    page.get_by_text(f"{n:,} soundings are read").wait_for()
    page.click("#site-inversion-start")
    ranked = page.locator("#site-ranking").get_by_text(f"of {n:,} anomalies")
    ranked.or_(page.locator("#site-seeding-start:visible")).wait_for()
    if not ranked.count():  # a small site's seeds need no job
        page.click("#site-seeding-start")
    ranked.wait_for()
    report(f"Upload to a ranking on the page, {n:,} soundings", time.perf_counter() - start)

    page.locator("#site-anomaly h2").wait_for()
    page.wait_for_timeout(5000)
    steps = [(page.evaluate(STEP), page.wait_for_timeout(500))[0] for _ in range(15)]
    report(f"Step to the next anomaly, of {n:,}", statistics.median(steps), 0.2)
    page.fill("#decide-rank", "40")
    page.fill("#decide-reason", "Beside a crater")
    moved = until(page, lambda: page.click("#decide-move"), "#site-anomaly h2", "rank 40 of")
    report(f"Move an anomaly, of {n:,}", moved, 1)


def off_the_page(path, n, target):
    taken = seconds(lambda: analyse_survey(read_survey(path)).dig_list(), 1, warm=False)
    report(f"`analyse_survey`, {n:,} soundings", taken, target)
    taken, _ = command("classify", path, "--dig-list", path.with_suffix(".csv"))
    report(f"`classify --dig-list`, {n:,} soundings", taken, target)


def run():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for n, target in ((1200, 12), (25_000, 120)):
            off_the_page(path := write_site(n, Path(folder, f"{n}.h5")), n, target)
            with (
                serving(Path(folder, "data")) as address,
                browser.new_page(base_url=address) as page,
            ):
                on_the_page(page, path, n)
