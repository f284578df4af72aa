"""Planted seeds, finds and the quality objectives, on a list as Classification writes it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import pdf_text

from dss_core import InputError, StopSettings, assess_list, read_dig_list
from dss_core.emi.munition_types import foreign_types_in
from dss_core.stopdig.changes import changes
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.reordering import out_of_order

N, N_TOI, N_DUG = 1200, 60, 800
NO_SAMPLE = StopSettings(validation_digs=0)


def ranking():
    """Flags stand 5 m apart, and each source lies 0.1 m east of its flag."""
    rank = np.arange(1, N + 1)
    table = pd.DataFrame({"target_id": [f"A{n}" for n in rank], "rank": rank})
    table["category"] = np.where(rank <= 300, "dig", "do not dig")
    table["best_match"], table["depth_m"] = "37mm", 0.2
    table["easting"], table["northing"] = 5.0 * rank, 1000.0
    table["source_easting"], table["source_northing"] = 5.0 * rank + 0.1, 1000.0
    table["offset_m"], table["coherence"] = 0.1, 0.99
    table.loc[0, "ranked_library"] = "37mm | ISO Small"
    return table


def results(**items):
    found = pd.DataFrame({"id": [f"A{n}" for n in range(1, N_DUG + 1)]})
    found["result"] = ["UXO"] * N_TOI + ["frag"] * (N_DUG - N_TOI)
    found["Item"] = ["37 mm projectile"] * N_TOI + ["105mm fragment"] * (N_DUG - N_TOI)
    found["Depth (cm)"] = 25
    for name, item in items.items():
        found.loc[found["id"] == name, "Item"] = item
    return found


def verdict(found=None, table=None, settings=NO_SAMPLE, **answers):
    listed = ranking() if table is None else table
    return assess_list(
        read_dig_list(listed, results() if found is None else found, **answers), settings
    )


def failures(result):
    return {row.name: row.failures for row in result.objectives().itertuples() if row.failures}


@pytest.mark.parametrize(
    ("item", "result", "foreign"),
    [
        ("37 MM HE projectile", "UXO", None),
        ("Small ISO", "TOI", None),
        ("2,36 inch rocket", "UXO", None),
        ("UXO", "UXO", None),
        ("", "UXO", None),
        ("", "UXO - 105mm", "105mm"),
        ("137mm", "UXO", "137mm"),
        ("37mm and 60 mm", "UXO", "60mm"),
        ("", "UXO,105mm", "105mm"),
        ("37mm,105mm", "UXO", "105mm"),
        ("105/37mm", "UXO", "105mm"),
        ("105mm and 155mm", "UXO", "105mm | 155mm"),
        ("37mm; hand grenade", "UXO", "hand grenade"),
        ("Mk 2 grenade, 37 mm deep", "UXO", "Mk 2 grenade"),
        ("Projectile, 37mm, M63, fired", "UXO", None),
        ("Medium ISO", "TOI", "Medium ISO"),
        ("Large ISO, small dent", "TOI", "Large ISO, small dent"),
        ("ISO, small, with a large dent", "TOI", None),
        ("Small schedule 80 ISO", "TOI", None),
        ("Small ISO and Large ISO", "TOI", "Large ISO"),
        ("37mm; ISO, medium", "TOI", "ISO, medium"),
        ("Mk 2 grenade", "UXO", "Mk 2 grenade"),
    ],
)
def test_a_finds_type_is_told_from_its_words(item, result, foreign):
    library = ["37mm (A7)", "ISO Small", "2.36-in"]
    found = foreign_types_in(item=item, result=result, library=library)
    assert (" | ".join(found) or None) == foreign


@pytest.mark.parametrize(
    "item", ["Medium ISO pipe nipple", "Large ISO, small dent", "37mm; ISO, medium", "Mk 2 grenade"]
)
def test_a_type_is_no_longer_foreign_once_it_is_added(item):
    lacking = foreign_types_in(item=item, result="TOI", library=["37mm"])
    assert len(lacking) == 1
    assert foreign_types_in(item=item, result="TOI", library=["37mm", *lacking]) == []


def test_a_type_that_the_library_lacks_withholds_the_stop_until_it_is_added_or_excused():
    assert verdict().may_stop
    found = results(A7="105 mm HE")
    withheld = verdict(found)
    assert (withheld.decision, withheld.additional_digs) == ("continue", 0)
    assert "did not look for 105mm" in str(withheld)
    assert failures(withheld) == {"library": ["105mm"]}
    assert assess_list(withheld.file, as_of=5).assessment.claim.foreign_types == ()

    assert verdict(found, excused_types={"105mm": "It was carried here."}).may_stop
    assert not verdict(found, excused_types={"81mm": "Another type."}).may_stop
    with pytest.raises(InputError, match="reason"):
        verdict(found, excused_types={"105mm": " "})
    assert not verdict(results(A7="105mm and 155mm"), excused_types={"105mm": "Carried."}).may_stop
    added = ranking().replace("37mm | ISO Small", "37mm | ISO Small | 105mm")
    assert verdict(found, added).may_stop


def test_a_list_with_no_library_is_not_checked_against_one():
    plain = verdict(results(A7="105mm"), ranking()[["target_id", "rank"]])
    assert plain.may_stop
    assert "library" not in plain.assessment.claim.checks


def test_recovered_is_set_beside_predicted():
    finds = verdict().finds()
    assert (len(finds), {*finds["type"]}, {*finds["predicted_type"]}) == (N_TOI, {"37mm"}, {"37mm"})
    assert (finds["predicted_depth_m"] - finds["depth_m"]).to_numpy() == pytest.approx(-0.05)


def test_a_recovered_depth_may_carry_its_own_unit():
    found = results().astype({"Depth (cm)": str})
    found.loc[:2, "Depth (cm)"] = ["12.5 cm", "6in", "0.4 M"]
    assert verdict(found).finds()["depth_m"][:4].tolist() == pytest.approx(
        [0.125, 0.1524, 0.4, 0.25]
    )


def test_a_field_sheets_predicted_depth_is_not_read_as_recovered():
    sheet = assess_list(read_dig_list(ranking(), results()[:5])).next_digs()
    sheet["result"] = "UXO"
    sheet.loc[0, ["found_item", "found_depth_m"]] = "37mm", "0.31"
    finds = verdict([results()[:5], sheet]).finds().set_index("target_id")["depth_m"]
    assert finds["A6"] == 0.31
    assert np.isnan(finds["A7"])


WITH_SEEDS = results(A3="Small ISO", A4="ISO Small, 25 mm pipe")
REGISTER = pd.DataFrame(
    {
        "Seed ID": ["QC-1", "QC-2", "QA-1", "QA-2"],
        "Type": "Small ISO",
        "Easting (m)": [15.3, 20.1, 22.5, 2000.2],
        "Northing (m)": 1000.0,
        "Depth (cm)": [15, 45, 20, 20],
        "Owner": ["QC", "QC", "Regulator", "Regulator"],
    }
)


def test_each_planted_seed_is_reported_and_an_undetected_one_fails():
    result = verdict(WITH_SEEDS, seeds=REGISTER)
    seeds = result.seeds().set_index("seed")
    assert seeds["detected"].tolist() == [True, True, False, False]  # QA-2's hole held clutter
    first = seeds.loc["QC-1"]
    assert (first["target_id"], first["rank"], first["predicted_type"]) == ("A3", 3, "37mm")
    measures = first[["flag_offset_m", "source_offset_m", "depth_error_m"]].tolist()
    assert measures == pytest.approx([0.3, 0.2, 0.05])
    assert failures(result) == {"seeds_detected": ["QA-1", "QA-2"], "seed_depth": ["QC-2"]}
    assert not result.may_stop

    assert verdict(WITH_SEEDS, seeds=REGISTER[:2]).may_stop
    beside_a_munition = verdict(results(A3="Small ISO", A4="37mm"), seeds=REGISTER[:2])
    assert failures(beside_a_munition) == {"seeds_detected": ["QC-2"]}
    strict = StopSettings(validation_digs=0, seed_radius_m=0.2)
    too_far = verdict(WITH_SEEDS, settings=strict, seeds=REGISTER[:1])
    assert failures(too_far) == {"seeds_detected": ["QC-1"]}


def test_a_registered_seed_that_is_undug_is_owed_and_fails_if_it_ranks_late():
    late = REGISTER[:1].assign(**{"Easting (m)": 5.0 * 1000})
    result = verdict(seeds=late)
    assert "A1000" in result.next_digs()["target_id"].tolist()
    assert failures(result) == {"seed_rank": ["A1000"]}


@pytest.mark.parametrize("register", [None, REGISTER[2:3]])
def test_a_result_for_a_seed_with_no_anomaly_is_a_failure_and_not_a_refusal(register):
    found = pd.concat([results(), pd.DataFrame({"id": ["QA-1"], "result": ["seed"]})])
    result = verdict(found, seeds=register)
    assert failures(result) == {"seeds_detected": ["QA-1"]}
    assert "Seeds not detected: QA-1" in str(result)
    with pytest.raises(InputError, match="QA-9"):
        verdict(found.replace({"QA-1": "QA-9", "seed": "UXO"}), seeds=register)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(**{"Northing (m)": 4e6}), "same coordinates"),
        (lambda table: table.assign(**{"Seed ID": "QC-1"}), "'QC-1' 4 times"),
        (lambda table: table.rename(columns={"Depth (cm)": "Depth (hands)"}), "unit of 'Depth"),
        (lambda table: table.drop(columns="Type"), "no column for type"),
        (lambda table: table[["Type", "Owner"]], "cannot be found in the list"),
    ],
)
def test_a_register_that_cannot_be_used_says_why(change, message):
    with pytest.raises(InputError, match=message):
        verdict(seeds=change(REGISTER))


def test_only_anomalies_left_in_the_ground_need_a_good_sounding(command, tmp_path):
    table = ranking()
    table.loc[[10, 900], "offset_m"], table.loc[[11, 901], "coherence"] = 0.55, 0.6
    table.loc[0, "background_drift"] = 3.5
    expected = {"offset": ["A901"], "coherence": ["A902"], "drift": ["the background"]}
    assert failures(verdict(table=table)) == expected

    table.to_csv(listed := tmp_path / "list.csv", index=False)
    WITH_SEEDS.to_csv(found := tmp_path / "found.csv", index=False)
    REGISTER.to_csv(register := tmp_path / "seeds.csv", index=False)
    record = command(
        *("stop-dig", listed, "--results", found, "--seeds", register, "--max-offset", 0.6),
        *("--correction", "drift", "A warm afternoon", "#Nearest backgrounds"),
        *("--report", tmp_path / "stop.pdf"),
    )
    failed = [each["name"] for each in record["objectives"] if each["failures"]]
    assert failed == ["coherence", "drift", "seeds_detected", "seed_depth"]
    text = pdf_text((tmp_path / "stop.pdf").read_bytes())
    for words in ("Data usability", "A warm afternoon #Nearest backgrounds", "QA-1", "Not given"):
        assert words in text


@given(st.lists(st.integers(0, 9), max_size=9))
def test_the_fewest_rows_are_called_moved(values):
    kept = np.array(values, int)[~out_of_order(np.array(values, int))]
    longest = [1] * len(values)
    for i, value in enumerate(values):
        longest[i] += max((longest[j] for j in range(i) if values[j] <= value), default=0)
    assert kept.tolist() == sorted(kept.tolist())
    assert len(kept) == max(longest, default=0)


@pytest.mark.parametrize(("was", "now"), [(1800, 50), (3, 1999), (7, 8)])
def test_one_move_is_one_change(was, now):
    before = DigList.of(np.arange(2000) < 30)
    ids = [*before.ids]
    ids.insert(now - 1, ids.pop(was - 1))
    after = DigList(**vars(before) | {"ids": ids})
    assert changes(before, after, {str(was): "moved"}).reranked == [str(was)]
    assert len(changes(before, after).reranked) == 1


def test_a_must_dig_is_taken_to_be_dug_by_the_analysts_stop():
    table = ranking()
    usual = verdict(table=table).assessment.claim.analyst_stop.confidence
    table.loc[1000, "category"] = "must dig"
    with_one = verdict(table=table)
    assert with_one.assessment.claim.analyst_stop.confidence == pytest.approx(usual, abs=0.01)
    assert not with_one.may_stop
