import csv

import numpy as np
import pytest

from dss_core import assess_stop
from dss_core.cli import main


@pytest.fixture
def lists(data):
    return data / "dig_lists"


@pytest.mark.parametrize(
    "words",
    [
        "semicolon_cp1252.csv",
        "title_rows.csv",
        "star_for_unknown.csv",
        "yes_no_shuffled.csv",
        "inch_mark.csv",
        "utf16_tabs.txt",
        "workbook.xlsx",
        "list_only.csv --results field_results.csv",
        "ask_score_direction.csv --toi-score high",
        "ask_unknown_result.csv --result SEE_LOG=clutter",
    ],
)
def test_same_as_clean(command, lists, monkeypatch, words):
    monkeypatch.chdir(lists)
    clean = command("stop-dig", "clean.csv")
    assert (clean["n_anomalies"], clean["n_dug"], clean["n_toi"], clean["next_digs"][0]) == (
        600,
        180,
        45,
        "0169",
    )
    other = command("stop-dig", *(word.replace("SEE_LOG", "See Log") for word in words.split()))
    assert other["counts"].pop("empty") == (28 if "field_results" in words else 0)
    del clean["counts"]["empty"]
    for printed in (clean, other):  # these speak of the file itself, and of its empty holes
        del printed["reading"], printed["checklist"][0]["evidence"]
    assert other == clean


def test_refusals(refusal, lists):
    assert "--toi-score" in refusal("stop-dig", lists / "ask_score_direction.csv")
    assert "'see log'" in refusal("stop-dig", lists / "ask_unknown_result.csv")
    assert "'0397' twice, in rows 42 and 302" in refusal(
        "stop-dig", lists / "refuse_duplicate_id.csv"
    )
    assert "Cannot read" in refusal("stop-dig", lists / "absent.csv")
    assert "0.999" in refusal("stop-dig", lists / "clean.csv", "--confidence", "95")
    assert "overwritten" in refusal(
        "stop-dig", lists / "clean.csv", "--next-digs", lists / "clean.csv"
    )


def test_edge_cases(command, lists):
    clean, perfect, none, gaps, deep = (
        command("stop-dig", lists / f"{name}.csv")
        for name in ("clean", "edge_perfect", "edge_no_toi", "edge_gaps", "edge_deep_find")
    )
    assert perfect["confidence_now"] < 1
    assert "does not exist" in perfect["published"]["runs"]["withheld"]
    assert (none["confidence_now"], none["dig_to_rank"]) == (None, None)
    assert "random sampling" in none["summary"]
    assert (gaps["n_dug"], gaps["next_digs"][:2]) == (178, ["0010", "0003"])
    assert gaps["confidence_now"] < clean["confidence_now"]
    assert deep["dig_to_rank"] >= 521
    assert "rejects the stop point" in deep["summary"]
    assert "below the 0.95" in deep["published"]["runs"]["withheld"]


def test_next_digs_keep_the_users_columns_and_read_back(command, lists, tmp_path, capsys):
    out = tmp_path / "next.csv"
    assert main(["stop-dig", str(lists / "edge_text_ids.csv"), "--next-digs", str(out)]) == 0
    assert "Keep digging" in capsys.readouterr().out
    header, *rows = out.read_text("utf-8-sig").splitlines()
    assert header == "target_id,rank,score,easting,northing,result,why_dig"
    out.write_text("\n".join([header, *(row.replace(",,", ",frag,") for row in rows)]))
    assert command("stop-dig", lists / "edge_text_ids.csv", "--results", out)["decision"] == "stop"


def test_all_real_lists_at_several_stop_points(command, ranked_lists, tmp_path):
    paths = sorted(ranked_lists.glob("*.csv"))
    assert len(paths) == 30
    for path in paths:
        labels = np.array(
            [row["label"] == "1" for row in csv.DictReader(path.read_text().splitlines())]
        )
        for share in (0, 0.03, 0.2, 0.6, 1):
            dug, cut = round(share * len(labels)), tmp_path / "cut.csv"
            cut.write_text(
                "rank,label\n"
                + "".join(f"{i + 1},{int(t) if i < dug else ''}\n" for i, t in enumerate(labels))
            )
            printed = command("stop-dig", cut, "--whole-list")
            core = assess_stop(labels[:dug], len(labels))
            assert printed["dig_to_rank"] == core.dig_to_rank
            assert printed["confidence_now"] == pytest.approx(core.confidence_now)
            assert (core.confidence_now is None) == (labels[:dug].sum() < 5 and share < 1)
