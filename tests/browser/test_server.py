import subprocess
import sys
import sysconfig
import venv
from http.client import HTTPConnection
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from serving import serving, settled

ROOT = Path(__file__).parents[2]
PAGES = [
    "/",
    "/scenario",
    "/validation",
    "/difficulty",
    "/classification",
    "/stop-dig",
    "/projects",
    "/review",
    "/roc",
]


def status(server, method="GET", path="/", **headers):
    connection = HTTPConnection(server.removeprefix("http://"))
    connection.request(method, path, headers=headers)
    return connection.getresponse().status


def test_foreign_host_and_origin_are_refused(server):
    assert status(server) == status(server, Origin=server) == status(server, path="/healthz") == 200
    for host in ("site.example", "127.0.0.1.site.example", "site.example@127.0.0.1", "["):
        assert status(server, Host=host) == 403
    for origin in ("http://site.example", "null", "http://127.0.0.1:1"):
        assert status(server, "POST", "/upload", Origin=origin) == 403


def test_binding_beyond_loopback_is_refused(refusal):
    assert "no accounts" in refusal("serve", "--host", "0.0.0.0")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])
def test_pages_are_accessible_and_fit_the_screen(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    for path in PAGES:
        page.goto(path)
        settled(page)
        expect(page.locator("[data-out-of-date]")).to_have_count(0)
        found = Axe().run(page).response["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        assert serious == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in files if "__pycache__" not in path.parts}


def test_wheel_serves_the_dashboard_outside_the_checkout(open_page, tmp_path):
    def run(*words):
        subprocess.run(words, check=True, capture_output=True, cwd=tmp_path)

    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)  # the wheel comes from the sdist
    venv.create(tmp_path / "env")
    paths = sysconfig.get_paths(vars=dict.fromkeys(("base", "platbase"), str(tmp_path / "env")))
    python = Path(paths["scripts"], Path(sys.executable).name)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        next(tmp_path.glob("*.whl")),
    )
    assert {path.name.split("-")[0] for path in Path(paths["purelib"]).iterdir()} == {
        "dss_core",
        "uxo_dss",
    }
    package = Path(paths["purelib"], "dss_core")
    assert files_in(package) == files_in(ROOT / "dss_core") | {
        Path("_dashboard", folder, path)
        for folder in ("assets", "pages")
        for path in files_in(ROOT / folder)
    } | {Path("_dashboard/app.py")}
    # Borrow the dependencies. A path in a .pth file does not bring in the editable install.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    with serving(
        tmp_path / "data", program=[Path(paths["scripts"], "uxo-dss")], cwd=tmp_path
    ) as address:
        page = open_page(address)
        page.goto("/stop-dig")
        expect(page.locator(".answer").first).to_have_css("border-left-width", "5px")
        expect(page.locator("#stop-model .trace").first).to_be_attached()
        page.close()


def test_a_cut_off_upload_stores_nothing(tmp_path):
    with serving(tmp_path) as address:
        connection = HTTPConnection(address.removeprefix("http://"))
        path = f"/upload?name=x&key={'0' * 32}&size=1000"
        connection.request("POST", path, b"half", {"Content-Length": "1000"})
        connection.close()
        assert status(address, path="/healthz") == 200
    assert list(tmp_path.glob("uploads*/*")) == []
