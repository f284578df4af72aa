"""From soundings to a list with decisions, and its record, by the command."""

import json
import shutil

import h5py
import pandas as pd
import pytest
from serving import pdf_text

from dss_core import Scenario, Target, read_dig_list, read_survey
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.simulated_site import SimulatedSite

SITE = Scenario([Target("37mm", 8, (0.05, 0.2))], [Target("fragments", 32, (0.02, 0.2))])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    write_soundings(SimulatedSite.of(SITE), path := tmp_path_factory.mktemp("site") / "site.h5")
    return path


@pytest.fixture
def classify(command, site, tmp_path):
    def run(*words):
        files = ("--record", tmp_path / "record.json", "--dig-list", tmp_path / "list.csv")
        return command("classify", site, *files, *words), pd.read_csv(tmp_path / "list.csv")

    return run


def test_decisions_add_up_in_the_record_which_repeats_the_list(classify, command, tmp_path):
    told, first = classify("--item", "37mm", "--threshold", "proposed")
    order, stop = first["target_id"].tolist(), told["synthetic_seeds"]["stop_rank"]
    assert (first["category"] == "dig").sum() == told["threshold"] == stop

    told, second = classify(
        *("--move", order[30], 2, "Beside a crater", "--dig", order[35], "=odd decay"),
        *("--train", order[36], "--threshold", 20),
    )
    assert second["target_id"].tolist() == [order[0], order[30], *order[1:30], *order[31:]]
    assert second["override"].dropna().tolist() == [
        "moved from rank 31: Beside a crater",
        "marked to be dug: =odd decay",
        "made a training dig",
    ]
    assert told["repeated"] is None
    digs = read_dig_list(tmp_path / "list.csv").digs
    assert (digs.analyst_stop_rank, digs.synthetic_share is not None) == (20, True)
    assert command("stop-dig", tmp_path / "list.csv")["next_digs"][:2] == order[35:37]

    told, third = classify("--anomaly", order[30], "--report", tmp_path / "site.pdf")
    assert told["repeated"] is True
    assert third.equals(second)
    text = pdf_text((tmp_path / "site.pdf").read_bytes())
    for words in ("Beside a crater", "Every model's polarizabilities", "Observed and fitted data"):
        assert words in text

    told, fourth = classify("--undo", order[30], "--add", order[0], "37mm")
    assert told["library"] == ["37mm", f"37mm ({order[0]})"]
    assert fourth["override"].count() == 2
    library = json.loads((tmp_path / "record.json").read_text())["library"]
    assert [item["name"] for item in library] == told["library"]


def test_the_polarizabilities_are_read_back(classify, tmp_path):
    told, _ = classify("--ranking", "L123", "--polarizabilities", tmp_path / "curves.csv")
    again = read_survey(tmp_path / "curves.csv")
    assert len(again.ids) == 40 - len(told["cannot_analyze"])
    assert set(again.anomalies.problems) == {""}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--move", "S-00001", "2", " "), "The reason needs"),
        (("--move", "S-00001", "99", "Far"), "The rank is 99"),
        (("--dig", "S-99", "Odd"), "No anomaly has the ID 'S-99'"),
        (("--undo", "S-00001"), "nothing to undo"),
        (("--threshold", "proposed"), "Only synthetic seeds"),
    ],
)
def test_a_decision_that_cannot_stand_writes_nothing(refusal, site, tmp_path, words, message):
    record = tmp_path / "record.json"
    assert message in refusal("classify", site, "--ranking", "L123", "--record", record, *words)
    assert not record.exists()


def test_a_record_takes_only_its_own_soundings(classify, refusal, tmp_path):
    classify("--ranking", "L123")
    write_soundings(SimulatedSite.of(SITE, seed=1), tmp_path / "other.h5")
    told = refusal("classify", tmp_path / "other.h5", "--record", tmp_path / "record.json")
    assert "not the file that was ranked" in told
    told = refusal("classify", tmp_path / "other.h5", "--record", tmp_path / "list.csv")
    assert "not the record of a ranking" in told


def test_decisions_outlast_new_measurements(classify, command, site, tmp_path):
    classify("--ranking", "L123", "--dig", "S-00007", "Odd")
    again = shutil.copy(site, tmp_path / "again.h5")
    with h5py.File(again, "r+") as file:
        file["data"][0] *= 1.01
    words = ("--record", tmp_path / "record.json", "--dig-list", tmp_path / "list.csv")
    assert command("classify", again, *words, "--new-soundings")["repeated"] is None
    assert pd.read_csv(tmp_path / "list.csv")["override"].count() == 1
    assert command("classify", again, *words)["repeated"] is True
