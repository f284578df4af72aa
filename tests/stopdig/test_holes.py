"""A hole that does not explain its sounding is no clean dig."""

import io

import pandas as pd
import pytest

from dss_core import InputError, assess_list, read_dig_list

MORTARS = ["SU1-0069", "SU1-0345"]  # predicted at 0.37 m and 0.23 m


@pytest.fixture
def folder(data):
    return data / "site_files/three_units"


def rows(*lines, header="id,result,item,depth_m,hole cleared,date"):
    return pd.read_csv(io.StringIO("\n".join([header, *lines])))


def unresolved(folder, *results, **answers):
    return [*read_dig_list(folder / "SU1_list.csv", results, **answers).digs.unresolved]


def test_two_missed_mortars_withhold_the_stop_and_head_the_next_digs(folder):
    later = [folder / "week2_SU1.csv", folder / "week3_SU1.csv"]
    sound, missed = (
        assess_list(read_dig_list(folder / "SU1_list.csv", [folder / first, *later]))
        for first in ("week1_SU1.csv", "week1_SU1_missed.csv")
    )
    assert (sound.decision, missed.decision) == ("stop", "continue")
    assert sound.holes().empty
    assert missed.confidence_now < 0.1
    assert missed.next_digs()["target_id"][:2].tolist() == MORTARS
    assert missed.holes()["why"].tolist() == [
        "60mm M49A2 mortar at 0.37 m was predicted, but “Frag” lay at 0.05 m, and the hole was not "
        "cleared",
        "60mm M49A2 mortar at 0.23 m was predicted, but nothing was found",
    ]


@pytest.mark.parametrize(
    ("lines", "is_unresolved"),
    [
        (["MD,Frag,0.05,Y,"], True),
        (["MD,Frag,0.33,Y,"], False),
        (["MD,Frag,0.33,N,"], True),
        (["MD,Frag,0.33,partly,"], True),
        (["MD,,,,"], False),  # nothing to compare
        (["NMRD,Nail,,,"], True),
        (["no contact,,,,"], True),
        (["MD,Frag,0.05,Y,", "MD,Base plate,0.4,Y,"], False),
        (["UXO,60mm,0.05,Y,"], False),
        (["UXO,60mm,0.37,N,"], True),
        (["UXO,37mm,0.05,Y,"], True),
        (["MD,Frag,0.05,N,2027-01-08", "no contact,,,Y,2027-01-09"], False),
    ],
)
def test_what_explains_a_mortar_at_37_cm(folder, lines, is_unresolved):
    found = rows(*(f"SU1-0069,{line}" for line in lines))
    assert unresolved(folder, found) == ["SU1-0069"] * is_unresolved


def test_clutter_that_lay_elsewhere_does_not(folder):
    header = "id,result,Recovered Easting,Recovered Northing"
    assert not unresolved(folder, rows("SU1-0069,MD,612349.0,3854341.6", header=header))
    assert unresolved(folder, rows("SU1-0069,MD,612349.9,3854341.6", header=header))


def test_ordinary_clutter_is_unresolved_only_if_its_hole_is_not_cleared(folder):
    last = pd.read_csv(folder / "SU1_list.csv")["target_id"].iloc[-1]
    assert not unresolved(folder, rows(f"{last},no contact,,,,"))
    assert unresolved(folder, rows(f"{last},MD,Frag,0.1,N,")) == [last]


@pytest.mark.parametrize(
    ("again", "is_resolved"),
    [
        ("MD,Frag,0.05,N,2027-01-08", False),  # a weekly file that repeats the last one's rows
        ("clutter,,,,", False),
        ("MD,Frag,0.05,N,2027-01-15", False),
        ("MD,Frag,0.05,Y,2027-01-15", True),
        ("UXO,60mm,0.4,,", True),
    ],
)
def test_only_another_dig_resolves_it(folder, again, is_resolved):
    first = rows("SU1-0069,MD,Frag,0.05,N,2027-01-08")
    assert (not unresolved(folder, first, rows(f"SU1-0069,{again}"))) == is_resolved


def test_the_sheet_of_next_digs_counts_as_another_dig(folder):
    first = folder / "week1_SU1_missed.csv"
    sheet = assess_list(read_dig_list(folder / "SU1_list.csv", first)).next_digs()
    assert unresolved(folder, first, sheet) == MORTARS
    sheet.loc[:1, "result"] = "no contact"
    assert not unresolved(folder, first, sheet)


def test_an_explanation_resolves_it_and_goes_on_the_record(folder, command):
    line = ("stop-dig", folder / "SU1_list.csv", "--results", folder / "week1_SU1_missed.csv")
    printed = command(*line, "--explain", "su1-0345", "Dug as SU1-0346 the day before")
    assert [(each["target_id"], each["explanation"]) for each in printed["holes"]] == [
        ("SU1-0069", None),
        ("SU1-0345", "Dug as SU1-0346 the day before"),
    ]
    assert "holes" in printed["unmet"]
    with pytest.raises(InputError, match="SU9-1"):
        unresolved(folder, explained_holes={"SU9-1": "A slip"})


def test_a_list_with_an_uncleared_hole_is_not_all_dug():
    table = pd.DataFrame({"rank": range(1, 9), "result": ["TOI"] * 6 + ["clutter"] * 2})
    table["Hole cleared"] = ["N"] + ["Y"] * 7
    verdict = assess_list(read_dig_list(table, whole_list=True))
    assert (verdict.decision, len(verdict.next_digs())) == ("continue", 1)


SHALLOW = "MD,Frag,0.05,Y,2027-01-08"


@pytest.mark.parametrize(
    "files",
    [
        [[SHALLOW, "MD,Frag,0.08,Y,2027-01-08"]] * 2,
        [[SHALLOW], ["MD,Frag,0.05,Y,1/8/2027"]],
        [["MD,Frag,0.36,N,2027-01-15", "MD,Frag,0.36,Y,2027-01-08"]],
        [["MD,,,,"], [SHALLOW]],
        [["no contact,,,,"], ["clutter,,,,"]],
        [["UXO,60mm,0.37,,"], ["no contact,,,,"]],
        [["MD,Frag,surface,Y,"]],
        [["MD,Frag,0.36,,"], [",,,N,"]],
    ],
)
def test_no_way_of_filing_the_rows_explains_a_hole_away(folder, files):
    results = [rows(*(f"SU1-0069,{line}" for line in lines)) for lines in files]
    assert unresolved(folder, *results, on_conflict="later") == ["SU1-0069"]


def test_a_depth_that_cannot_be_read_costs_only_its_own_row(folder):
    found = rows(f"SU1-0069,{SHALLOW}", "SU1-0561,UXO,37mm,surface,Y,")
    assert unresolved(folder, found) == ["SU1-0069"]


def test_a_second_dig_is_told_by_american_dates_in_one_file(folder):
    found = rows("SU1-0069,no contact,,,Y,1/15/2027", "SU1-0069,MD,Frag,0.05,N,1/8/2027")
    assert not unresolved(folder, found)
