import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from dss_core.cli import main
from dss_core.forecast import warm_up

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def ranked_lists():
    """Real lists with ground truth, which are not ours to distribute."""
    folder = Path(__file__).parents[2] / "shared" / "data" / "ranked_lists"
    if not folder.is_dir():
        if os.environ.get("CI") == "true":
            pytest.fail(f"CI needs the real lists in {folder}")
        pytest.skip("the real lists in ../shared are absent")
    return folder


def pytest_sessionstart(session):
    """Compile once, before the workers start, so that no test waits for it."""
    if not hasattr(session.config, "workerinput") and not warm_up.is_compiled():
        warm_up.load_kernels()


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("UXO_DSS_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("UXO_DSS_SCHEDULER", "")
    return tmp_path / "data"


@pytest.fixture
def command(capsys):
    """Run a command with --json, and return what it printed."""

    def run(*words):
        assert main([*map(str, words), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must be refused, and return its message."""

    def run(*words):
        assert main(list(map(str, words))) == 2
        printed = capsys.readouterr()
        assert printed.out == ""
        return printed.err

    return run
