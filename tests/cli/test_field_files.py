"""Files of the kinds that spreadsheets, GIS tools and survey software produce."""

import shlex
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def among_the_files(data, monkeypatch):
    monkeypatch.chdir(data / "field_files")


@pytest.mark.parametrize(
    ("words", "anomalies_dug_toi"),
    [
        ("lookup_zeros.xlsx --result 0=unknown", (1500, 120, 40)),
        ("status_not_dug.csv", (4, 2, 1)),
        ("predicted_list.csv --results predicted_results.csv --column result=", (4, 2, 0)),
        ("hidden_sheet.xlsx", (1500, 701, 41)),
        ("list4.csv --results second_find.csv --results-column 'find=Result 2'", (4, 2, 1)),
        ("list4.csv --results second_find.csv --results-column 'ignore=Result 2'", (4, 2, 0)),
        ("list4.csv --results merged_result.xlsx", (4, 2, 2)),
        ("dug_column_list.csv --results dug_column_filled.csv", (3, 3, 1)),
        ("totals_row.csv", (2, 2, 1)),
        ("list4.csv", (4, 0, 0)),
        ("geosoft.xyz", (2, 1, 1)),
        ("geosoft.csv", (2, 1, 1)),
        ("calc.ods", (2, 1, 1)),
        ("null_cells.csv", (2, 1, 1)),
        (
            "two_rows.csv --results unfamiliar_header.csv "
            "--results-column id=Name --results-column result=Type",
            (2, 2, 1),
        ),
        ("two_rows.csv --results legend.csv", (2, 1, 1)),
        ("vocabulary.csv", (7, 7, 2)),
        ("quoted_word.csv", (1, 1, 0)),
        ("units_row.csv", (1, 1, 1)),
        ("average_rank.csv", (2, 2, 1)),
        ("coordinates.csv", (1, 1, 1)),
    ],
)
def test_counts(command, words, anomalies_dug_toi):
    printed = command("stop-dig", *shlex.split(words))
    assert (printed["n_anomalies"], printed["n_dug"], printed["n_toi"]) == anomalies_dug_toi
    assert printed["decision"] != "stop" or words == "hidden_sheet.xlsx"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("lookup_zeros.xlsx", "What does '0' mean"),
        ("formulas_never_calculated.xlsx", "never been calculated"),
        ("predicted_list.csv --results predicted_results.csv", "predictions"),
        ("list4.csv --results second_find.csv", "looks like a second result"),
        ("list4.csv --results ditto_marks.csv", "row 3: a quotation mark"),
        ("dummy_score.csv --toi-score high", "rows 4 and 5: column 'score' needs a number"),
        ("decimal_ids_list.csv --results decimal_ids_results.csv", "any of '1.1' and '1.10'"),
        ("two_rows.csv --results unfamiliar_header.csv", "Choose one of 'Name' and 'Type'"),
    ],
)
def test_questions_and_refusals(refusal, words, message):
    assert message in refusal("stop-dig", *words.split())


@pytest.mark.parametrize("name", ["dug_rows_only.csv", "ends_on_a_toi.csv"])
def test_the_dug_part_of_a_list_is_no_stop(command, name):
    alone, told = command("stop-dig", name), command("stop-dig", name, "--anomalies", 1500)
    assert (alone["decision"], alone["confidence_now"]) == ("no verdict", None)
    assert (told["decision"], told["n_anomalies"]) == ("continue", 1500)
    assert f"absent-{alone['n_anomalies'] + 1}" in told["next_digs"]


def test_what_each_file_is_read_as(command):
    def printed(words):
        return command("stop-dig", *words.split())

    assert "No munition has been found" in printed("seeds_only.csv")["summary"]
    assert printed("list4.csv")["next_digs"] == ["3", "4", "1", "2"]
    assert printed("list4.csv --results autonumber_id.csv")["next_digs"] == ["1", "2"]
    assert printed("cut_header.csv")["counts"]["cannot_analyze"] == 1
    assert printed("vocabulary.csv")["counts"]["seeds"] == 1
    assert "2 anomalies share a rank" in printed("average_rank.csv")["notes"][0]
    assert "no site plot" in printed("coordinates.csv")["notes"][0]
    assert printed("hidden_sheet.xlsx")["reading"]["not_used"][0]["sheets"] == ["Old"]
    tied = printed("tied_scores.csv --toi-score high")
    assert tied["dig_to_rank"] == tied["n_dug"] + tied["additional_digs"] == 354


def test_a_long_note_in_every_row_is_refused_within_500_mb(data):
    resource = pytest.importorskip("resource")
    code = (
        "import resource, sys; from dss_core.cli import main; "
        "main(['stop-dig', sys.argv[1]]); "
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    words = [sys.executable, "-c", code, data / "field_files/repeated_long_note.xlsx"]
    ran = subprocess.run(words, cwd=data.parents[1], capture_output=True, text=True, check=True)
    own_peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # a child starts from this
    assert "repeats a long note" in ran.stderr
    assert int(ran.stdout) <= max(own_peak, 500_000 * (1024 if sys.platform == "darwin" else 1))
