import os

import pytest
from playwright.sync_api import expect
from serving import chromium, launch_options, serving

expect.set_options(timeout=30_000)

# `LATE_REPLIES_MS=400 make test` delays each reply by up to that long, which brings out races.
LATE_REPLIES = """(longest) => {
    const send = window.fetch;
    window.fetch = async (...request) => {
        const reply = await send(...request);
        await new Promise((resume) => setTimeout(resume, longest * Math.random() ** 3));
        return reply;
    };
}"""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def profile(browser, server, tmp_path_factory):
    """A browser that keeps its compiled scripts on disk, which halves the time of a page."""
    folder = tmp_path_factory.mktemp("profile")
    with browser.browser_type.launch_persistent_context(
        folder, base_url=server, **launch_options()
    ) as context:
        yield context


@pytest.fixture
def watch():
    """Makes a tab fail the test on any console error or request to another host."""
    faults, tabs = [], []

    def is_a_fault(note):
        """Chromium itself logs each request that a test makes fail."""
        return note.type == "error" and "net::ERR_CONNECTION_RESET" not in note.text

    def watched(tab, address):
        own = (address, "blob:", "data:")
        tab.on("console", lambda note: is_a_fault(note) and faults.append(note.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        if longest := os.environ.get("LATE_REPLIES_MS"):
            tab.add_init_script(f"({LATE_REPLIES})({longest})")
        tabs.append(tab)
        return tab

    yield watched
    seen = faults[:]
    for tab in tabs:
        tab.close()
    assert seen == []


@pytest.fixture
def open_page(browser, watch):
    """Each tab is another person's."""
    return lambda address, **options: watch(browser.new_page(base_url=address, **options), address)


@pytest.fixture
def page(profile, server, watch):
    tab = profile.new_page()
    forget = {"origin": server, "storageTypes": "cookies,local_storage"}
    profile.new_cdp_session(tab).send("Storage.clearDataForOrigin", forget)
    return watch(tab, server)
