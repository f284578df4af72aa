"""Other machines and bad days: the server starts, stops, and keeps answering."""

import io
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import requests
from serving import serving

import check_platform
from dss_core import InputError
from dss_core.emi import compiled_code
from dss_core.runtime import uploads
from dss_core.runtime.listening import listening_sockets
from dss_core.runtime.outputs import write_files

KEY = "0" * 32


def after(set_up):
    """The program, in a Python that has first run this."""
    return (sys.executable, "-c", f"{set_up}\nimport sys, dss_core.cli as c; sys.exit(c.main())")


@pytest.fixture
def client():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """As on a Windows whose registry calls scripts and styles plain text."""
    wrong = "import mimetypes as m; [m.add_type('text/plain', each) for each in ('.js', '.css')]"
    with serving(tmp_path_factory.mktemp("server"), program=after(wrong)) as address:
        yield address


def test_scripts_and_styles_have_their_types(server, client):
    paths = re.findall(r'(?:src|href)="(/[^"]+\.(js|css))[?"]', client.get(server).text)
    found = {(kind, client.get(server + path).headers["Content-Type"]) for path, kind in paths}
    assert found == {("js", "text/javascript; charset=utf-8"), ("css", "text/css; charset=utf-8")}


def test_a_port_is_not_shared(server, refusal):
    assert "Try another --port" in refusal("serve", "--port", server.rpartition(":")[2])


def test_seventy_browsers_leave_room_for_another(server, client):
    port = int(server.rpartition(":")[2])
    with ExitStack() as stack:
        for _ in range(70 * 6):
            stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        assert client.get(f"{server}/healthz", timeout=20).ok


def test_a_refused_host_says_what_to_do(server, client):
    assert "--public-url" in client.get(server, headers={"Host": "site.example"}).text


def test_a_file_comes_in_pieces_and_no_request_is_large(server, client):
    def send(piece, offset, size=6, key=KEY):
        asked = {"name": "a.csv", "key": key, "offset": offset, "size": size}
        return client.post(f"{server}/upload", piece, params=asked)

    assert send(b"abc", 0).json() == {}
    assert "was lost" in send(b"abc", 0).json()["error"]
    whole = uploads.store("a.csv", io.BytesIO(b"abcdef"))
    assert send(b"def", 3).json() == vars(whole)
    assert send(b"a", 0, size=3 * 10**9).status_code == 413
    assert "no valid key" in send(b"a", 0, key="../a").json()["error"]
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2]))) as connection:
        connection.sendall(b"POST /upload HTTP/1.1\r\nContent-Length: 30000000\r\n\r\n")
        assert b" 413 " in connection.recv(100)


def test_a_host_with_two_addresses_is_served_on_both(monkeypatch):
    found = [(socket.AF_INET, 1, 6, "", (each, 0)) for each in ("127.0.0.1", "127.0.0.2")]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found + found)
    first, second = listening_sockets("twice", 0)
    with first, second:
        assert second.getsockname() == ("127.0.0.2", first.getsockname()[1])


def test_it_stops_on_sigterm_even_with_no_default_action(tmp_path, client):
    as_process_1 = after("import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)")
    with serving(tmp_path, program=as_process_1) as address:
        assert client.get(f"{address}/healthz").ok
        server = next(p for p in psutil.Process().children() if str(tmp_path) in p.cmdline())
        server.terminate()
        assert server.wait(20) == 0


def test_a_job_lowers_a_priority_that_is_low_already():
    code = "import os; os.nice(15); import dss_core.runtime.jobs as j; j.let_pages_go_first()"
    told = subprocess.check_output([sys.executable, "-c", f"{code}; print(os.nice(0))"])
    assert int(told) == 19


def test_compiled_code_goes_with_the_data_if_it_must_and_old_code_goes(
    monkeypatch, tmp_path, data_dir
):
    (tmp_path / "home").write_text("a file, in which no folder can be made")
    monkeypatch.setattr(compiled_code, "user_cache_path", lambda *_, **__: tmp_path / "home/cache")
    old, recent = (data_dir / "compiled" / (digit * 16) for digit in "ab")
    for folder, days in ((old, 40), (recent, 3)):
        folder.mkdir(parents=True)
        os.utime(folder, (time.time() - days * 86400,) * 2)
    chosen = compiled_code.compiled_code_folder.__wrapped__()
    assert {*chosen.parent.iterdir()} == {chosen, recent}
    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(tmp_path / "home/data"))
    assert compiled_code.compiled_code_folder.__wrapped__() is None


def test_a_file_that_is_open_on_windows(monkeypatch, tmp_path):
    """There, it can be neither replaced nor deleted."""
    first, replace = uploads.store("a.h5", io.BytesIO(b"soundings")), Path.replace

    def as_on_windows(source, target):
        if target.exists():
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert uploads.store("a.h5", io.BytesIO(b"soundings")) == first
    (sheet := tmp_path / "next.xlsx").write_text("open in a spreadsheet")
    with pytest.raises(InputError, match="close it there"):
        write_files({sheet: b"new"})
    assert sheet.read_text() == "open in a spreadsheet"


@pytest.mark.parametrize(
    ("version", "build", "libc", "told"),
    [
        ((3, 14), "linux-aarch64", "glibc", ""),
        ((3, 11), "darwin-arm64", "", ""),
        ((3, 15), "win-amd64", "", "Python 3.15"),
        ((3, 12), "darwin-x86_64", "", "built for darwin-x86_64"),
        ((3, 12), "win-arm64", "", "Install the x86-64 one"),
        ((3, 12), "linux-x86_64", "", "no glibc"),
    ],
)
def test_set_up_says_what_is_not_supported(version, build, libc, told):
    problem = check_platform.problem(version, build, libc)
    assert told in problem if told else not problem
