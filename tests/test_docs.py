"""The manual's `sh` and `python` blocks are run, in order, on the files that they name."""

import doctest
import io
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from dss_core.cli import main
from dss_core.stopdig.formats.example import example_dig_list

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:sh|python)")], ids=lambda p: p.name
)
def test_commands_and_code_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("site.toml").write_text(blocks(ROOT / "docs/file-formats.md", "toml")[0])
    Path("list.csv").write_bytes(example_dig_list().content)
    shutil.copy(ROOT / "tests/projects/format_1/project.zip", "project.zip")
    for line in "".join(blocks(page, "sh")).splitlines():
        typed, _, command = line.rpartition(" | ")
        monkeypatch.setattr("sys.stdin", io.StringIO(shlex.split(typed or "nothing")[-1]))
        program, *words = shlex.split(command)
        assert (program, main(words)) == ("uxo-dss", 0), line
    for code in blocks(page, "python"):
        exec(code, {})
    assert capsys.readouterr().out


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *PAGES]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


@pytest.mark.parametrize(
    "path",
    [p for p in sorted((ROOT / "dss_core").rglob("*.py")) if ">>> " in p.read_text("utf-8")],
    ids=lambda p: f"{p.parent.name}/{p.name}",
)
def test_docstring_examples(path):
    module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    result = doctest.testmod(module)
    assert result.attempted > 0
    assert result.failed == 0
