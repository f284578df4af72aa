"""Twenty users at a server of our own on loopback, for a minute, while a Monte Carlo job runs.

One browser's callbacks are recorded for each kind of action. Each user then repeats those every
2 to 8 seconds with a new value, so that the cache cannot answer.
"""

import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import requests

from benchmarks.timing import report
from tests.serving import chromium, serving, tab

USERS, SECONDS = 20, 60
ACTIONS = (
    ("/stop-dig", "Cost of a dig"),
    ("/scenario", "A dig"),
    ("/roc", "Cost of a dig"),
    ("/stop-dig", "Clean digs"),
)
MARK = "123457"


def record(page, path, label):
    page.goto(path)
    page.wait_for_timeout(5000)
    sent = []

    def note(request):
        if "_dash-update-component" in request.url:
            sent.append(request.post_data)

    if label == "Clean digs":
        tab(page, "Checklist and validation digs")
    page.on("request", note)
    page.get_by_label(label, exact=True).fill(MARK)
    page.wait_for_timeout(5000)
    page.remove_listener("request", note)
    return sent


def user(address, bodies, seed):
    rng, session, times, errors = np.random.default_rng(seed), requests.Session(), [], 0
    session.trust_env = False
    end = time.monotonic() + SECONDS
    while time.monotonic() + (pause := rng.uniform(2, 8)) < end:
        time.sleep(pause)
        value = str(rng.integers(100, 10**5))
        for body in bodies:
            reply = session.post(
                f"{address}/_dash-update-component",
                json=json.loads(body.replace(MARK, value)),
                timeout=60,
            )
            times.append(reply.elapsed.total_seconds())
            errors += not reply.ok or "sendNotifications" in reply.text
    return times, errors


def run():
    with tempfile.TemporaryDirectory() as folder, serving(folder) as address, chromium() as browser:
        page = browser.new_page(base_url=address)
        actions = [record(page, *action) for action in ACTIONS]
        page.goto("/validation")
        page.fill("#monte-carlo-realisations", "1000000")
        page.wait_for_timeout(3000)
        page.click("#monte-carlo-start")
        page.get_by_text("s left").first.wait_for()
        page.goto("about:blank")
        with ThreadPoolExecutor(USERS) as users:
            times, errors = zip(
                *users.map(lambda i: user(address, actions[i % len(actions)], i), range(USERS)),
                strict=True,
            )
    times = np.concatenate(times)
    report(
        f"95th percentile of {len(times)} callbacks under load; {sum(errors)} errors",
        np.quantile(times, 0.95),
        0.5,
    )
