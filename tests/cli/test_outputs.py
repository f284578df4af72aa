"""No output replaces an input, another output, or someone's work."""

import shutil
from pathlib import Path

import pytest

from dss_core import InputError
from dss_core.runtime.outputs import write_files, writing_whole

SAMPLE = ["--validation-seed", "heron", "--validation-after", 180, "--validation-sample", "s.csv"]


@pytest.fixture(autouse=True)
def beside_a_list(data, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    shutil.copy(data / "dig_lists/clean.csv", "list.csv")


def test_a_filled_in_sample_survives_a_repeated_command(command, refusal):
    for _ in range(2):  # our own file, unchanged, holds no one's work
        command("stop-dig", "list.csv", *SAMPLE)
    blank = Path("s.csv").read_bytes()
    assert b"validation: seed heron after rank 180" in blank
    Path("s.csv").write_bytes(filled := blank.replace(b",,", b",frag,"))
    assert "may hold someone's work" in refusal("stop-dig", "list.csv", *SAMPLE)
    assert "input file" in refusal("stop-dig", "list.csv", *SAMPLE, "--results", "s.csv", "--force")
    assert Path("s.csv").read_bytes() == filled
    command("stop-dig", "list.csv", *SAMPLE, "--force")
    assert Path("s.csv").read_bytes() == blank


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--report notes.txt", "may hold someone's work"),
        ("--report link.csv --force", "input file"),
        ("--report out.csv --next-digs ./OUT.csv", "two outputs"),
        ("--next-digs next.csv --report absent/r.pdf", "folder does not exist"),
        ("--next-digs next.ods --report r.pdf", "end its name in .csv or .xlsx"),
        ("--results-sheet Week", "no such file"),
        ("--on-conflict later", "no such file"),
        ("--sheet Week", "not a workbook"),
        ("--toi-score high", "does not apply"),
        ("--seed-value x=seed", "does not apply"),
        ("--unit North", "needs the column"),
        ("--validation-after 180", "--validation-seed"),
    ],
)
def test_refusals_write_nothing(refusal, words, message):
    Path("notes.txt").write_text("mine")
    Path("link.csv").hardlink_to("list.csv")
    assert message in refusal("stop-dig", "list.csv", *words.split())
    assert sorted(path.name for path in Path().iterdir()) == ["link.csv", "list.csv", "notes.txt"]


def test_calibrate_refuses_what_does_not_apply(refusal):
    assert "do not apply" in refusal("calibrate", "list.csv", "--seed", 3)
    assert "only to given lists" in refusal("calibrate", "--toi-score", "high")


def test_whole_or_not_at_all():
    before = Path("list.csv").read_bytes()
    with pytest.raises(KeyboardInterrupt), writing_whole(Path("list.csv")) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="Cannot write"):
        write_files({Path("first.csv"): b"1", Path("absent/second.csv"): b"2"})
    assert [path.read_bytes() for path in Path().iterdir()] == [before]
