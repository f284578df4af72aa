"""With the real things: nginx in front, and a disk that is full."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect
from serving import download, serving, upload

from dss_core.projects import accounts, exchange, saving, store
from dss_core.projects.accounts import Actor
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.uploaded import ListSpec

SERVER_DOC = Path(__file__).parents[2] / "docs/server.md"
PASSWORD = "correct horse battery"
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path a;
    uwsgi_temp_path b; scgi_temp_path c;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}
"""


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def behind_nginx(data_dir, tmp_path):
    """With the manual's own configuration."""
    accounts.add("analyst", PASSWORD)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=a -keyout key.pem -out cert.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    location = SERVER_DOC.read_text().partition("```nginx")[2].partition("```")[0]
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with serving(data_dir, "--public-url", public := f"https://127.0.0.1:{port}") as address:
        (tmp_path / "nginx.conf").write_text(
            NGINX.format(port=port, location=location.replace("http://127.0.0.1:8050", address))
        )
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            while proxy.poll() is None and not answers(port):
                time.sleep(0.05)
            yield public
            proxy.kill()


def test_sign_in_and_a_large_upload_through_nginx(behind_nginx, open_page, tmp_path):
    page = open_page(behind_nginx, ignore_https_errors=True)
    page.goto("/stop-dig")
    page.get_by_label("Name").fill("analyst")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#stop-answer")).to_contain_text("Keep digging")
    assert [each["secure"] for each in page.context.cookies()] == [True]

    header, *rows = example_dig_list(300).content.decode().splitlines()
    padded = [f"{header},remarks", *(f"{row},{'x' * 15_000}" for row in rows)]
    (listed := tmp_path / "list.csv").write_text("\n".join(padded))
    assert listed.stat().st_size > 22e6  # more than one request may hold
    upload(page, "dig-upload", listed)
    expect(page.locator("#stop-answer")).to_contain_text("in 320 of 1,500 anomalies")


def test_a_project_is_exported_from_a_full_disk(open_page, data_dir, tmp_path):
    project = store.create(Actor("Analyst"), "Range").id
    saving.save_revision(Actor("Analyst"), project, "North", ListSpec())
    for name in ("cache", "uploads"):
        shutil.rmtree(data_dir / name, ignore_errors=True)
    no_byte_can_be_written = (
        "import resource, sys, dss_core.cli as cli;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); sys.exit(cli.main())"
    )
    with serving(data_dir, program=(sys.executable, "-c", no_byte_can_be_written)) as address:
        page = open_page(address)
        page.goto("/projects")
        expect(page.locator("#project-export")).to_be_enabled()
        (tmp_path / "sent.zip").write_bytes(download(page, "#project-export"))
        page.close()
    with exchange.open_export("sent.zip", tmp_path / "sent.zip") as sent:
        assert sent.content(*sent.project.hashes) == example_dig_list().content
