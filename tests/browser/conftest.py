import pytest
from playwright.sync_api import expect
from serving import chromium, serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_page(browser):
    """Opens tabs that fail the test on any console error or request to another host."""
    faults, contexts = [], []

    def is_a_fault(note):
        """Chromium itself logs each request that a test makes fail."""
        return note.type == "error" and "net::ERR_CONNECTION_RESET" not in note.text

    def open_tab(address, **options):
        contexts.append(browser.new_context(base_url=address, **options))
        tab = contexts[-1].new_page()
        own = (address, "blob:", "data:")
        tab.on("console", lambda note: is_a_fault(note) and faults.append(note.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        return tab

    yield open_tab
    seen = faults[:]
    for context in contexts:
        context.close()
    assert seen == []


@pytest.fixture
def page(open_page, server):
    return open_page(server)
