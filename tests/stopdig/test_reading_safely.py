"""Relatives of the field files: the ways in which a misreading could lead to a false stop."""

import csv
import io
import re
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from dss_core import InputError
from dss_core.stopdig.entry import assess_list, read_dig_list
from dss_core.stopdig.formats.vocabulary import meaning_of_words
from dss_core.stopdig.sites import Site
from dss_core.tables.column_gaps import Gaps
from dss_core.tables.reading import Source

LABELS = Site(60, 940, 4.5, 1).draw(np.random.default_rng(7))
FOUR = "id,rank\nA,1\nB,2\nC,3\nD,4\n"


def read(content, *results, **answers):
    sources = [
        Source(f"{name}.csv", each.encode() if isinstance(each, str) else each)
        for name, each in zip(("list", "week1", "week2"), (content, *results), strict=False)
    ]
    return read_dig_list(sources[0], sources[1:], **answers)


def results_of(*files, **answers):
    return read(*files, **answers).digs.results().tolist()


def frame(n_dug):
    found = np.where(LABELS, "TOI", "clutter")
    return pd.DataFrame(
        {
            "id": [f"A{i}" for i in range(1000)],
            "rank": range(1, 1001),
            "result": np.where(np.arange(1000) < n_dug, found, ""),
        }
    )


@pytest.mark.parametrize(
    ("table", "doubt"),
    [
        (frame(300)[:300], "nothing left"),
        (frame(300)[:325], "ends near the stop point"),
        (frame(300).drop(range(400, 800)), "ranks missing"),
        (frame(300)[20:], "ranks missing"),
    ],
)
def test_a_stop_must_be_earned(table, doubt):
    printed = assess_list(table).to_dict()
    assert (printed["decision"], printed["doubts"]) == ("no verdict", [doubt])
    assert (printed["confidence_now"], printed["dig_to_rank"]) == (None, None)
    assert assess_list(read_dig_list(table, whole_list=True)).decision != "no verdict"


def test_the_number_of_anomalies_restores_the_whole_list():
    whole = assess_list(frame(300))
    for part in (frame(300)[:300], frame(300).drop(range(400, 800))):
        told = assess_list(read_dig_list(part, n_anomalies=1000))
        assert (told.confidence_now, told.dig_to_rank) == (whole.confidence_now, whole.dig_to_rank)
        assert told.next_digs()["rank"].tolist() == whole.next_digs()["rank"].tolist()
    assert read_dig_list(frame(300).drop([4, 60]), n_anomalies=1000).digs.gaps.tolist() == [4, 60]
    with pytest.raises(InputError, match="from 1,000 to"):
        read_dig_list(frame(300).drop(range(400, 800)), n_anomalies=700)


@pytest.mark.parametrize(
    "ranks", [[1, 1, 1, 4], [3, 3, 3, 4], [2, 2, 2, 4], [1, 1, 1, 2], [0, 1, 2, 3]]
)
def test_ties_are_not_missing_ranks(ranks):
    assert read("rank,result\n" + "".join(f"{rank},\n" for rank in ranks)).digs.doubts == ()


def test_no_clean_digs_do_not_pass_unconfirmed():
    ends_on_a_toi = frame(1000)[: np.flatnonzero(LABELS)[-1] + 1]
    statuses = [
        assess_list(read_dig_list(ends_on_a_toi, whole_list=whole)).checklist()["status"][0]
        for whole in (False, True)
    ]
    assert statuses == ["fail", "pass"]


@pytest.mark.parametrize(
    ("text", "looks_like"),
    [
        ("id,rank,result,Remarks\nA,1,MD,UXO\nB,2,,\n", "a second result"),
        ("id,rank,result,QC result\nA,1,MD,37 mm body\nB,2,,\n", "a second result"),
        ("id,rank,TOI,Status\nA,1,1,Complete\nB,2,0,Open\n", "a dig status"),
        ("id,rank,TOI,Team\nA,1,1,Alpha\nB,2,0,not dug\n", "a dig status"),
        ("id,rank,result,Call\nA,1,UXO,ok\nB,2,,Can't analyze\n", "a category"),
        ("id,rank,result,Call\nA,1,UXO,Dig\nB,2,,Do not dig\n", "a category"),
        ("id,rank,Survey Unit\nA,1,N\nB,2,N\nC,3,S\nD,4,S\n", "survey units"),
        ("id,rank,Sector\nA,1,N\nB,2,N\nC,1,S\nD,2,S\n", "survey units"),
    ],
)
def test_a_column_that_looks_needed_is_asked_about(text, looks_like):
    with pytest.raises(InputError, match=looks_like) as error:
        read(text)
    header = re.search('"ignore=(.*?)"', str(error.value))[1]
    assert read(text, columns={"ignore": header}).layout.files[0].unused_columns == [header]


def test_a_column_that_changes_nothing_is_only_listed():
    text = "id,rank,result,Item,Status,Grid\nA,1,UXO,UXO,done,7\nB,2,MD,nail,done,8\nC,3,,,open,7\n"
    assert read(text).layout.files[0].unused_columns == ["Item", "Status", "Grid"]


def test_a_better_id_is_asked_about():
    listed, found = "id,rank\n1,1\n2,2\n3,3\n4,4\n", "ID,Point,Result\n1,3,UXO\n2,4,MD\n"
    with pytest.raises(InputError, match="a better ID"):
        read(listed, found)
    assert results_of(listed, found, results_columns={"id": "Point"})[2:] == ["TOI", "clutter"]


def test_one_survey_unit_of_several():
    listed = "id,rank,unit\n1,1,N\n2,2,N\n1,1,S\n2,2,S\n"
    file = read(listed, "id,unit,find\n1,N,MD\n2,S,UXO\n", columns={"unit": "unit"}, unit="s")
    assert file.digs.results().tolist() == ["unknown", "TOI"]
    assert (file.effects[0].added, file.effects[0].unused) == (1, 1)


def test_priority_is_a_rank_unless_something_finer_is():
    assert read("id,Priority\nB,2\nA,1\n").digs.ids == ["A", "B"]
    assert read("id,Priority,rank\nB,2,1\nA,1,2\n").digs.ids == ["B", "A"]
    assert read("id,Priority,score\nA,1,0.2\nB,1,0.9\n", toi_score="high").digs.ids == ["B", "A"]


def test_a_file_that_takes_results_back_is_a_question():
    first, second = "id,find\nA,UXO\nB,MD\nC,MD\n", "id,find\nA,MD\nB,not dug\nC,UXO\nD,\n"
    with pytest.raises(InputError, match=r"A \(TOI to clutter\) and B \(clutter to not dug\)"):
        read(FOUR, first, second)
    cases = {
        "later": ["clutter", "unknown", "TOI", "unknown"],
        "earlier": ["TOI", "clutter", "TOI", "unknown"],
    }
    for stands, expected in cases.items():
        assert results_of(FOUR, first, second, on_conflict=stands) == expected
    file = read(FOUR, first, second, on_conflict={"A": "earlier", "B": "later"})
    assert file.digs.results().tolist() == ["TOI", "unknown", "TOI", "unknown"]
    assert [(e.added, e.changed, e.unused) for e in file.effects] == [(3, 0, 0), (0, 2, 2)]


def test_a_codes_meaning_belongs_to_one_file():
    listed, found = "id,rank,label\nA,1,1\nB,2,0\nC,3,\nD,4,\n", "id,result\nC,0\nD,1\n"
    flipped = {"result": {0: "toi", 1: "clutter"}}
    assert results_of(listed, found, meanings=flipped) == ["TOI", "clutter", "TOI", "clutter"]
    coded = listed.replace("label", "result")
    with pytest.raises(InputError, match="may mean something else in each"):
        read(coded, found, meanings=flipped)
    by_file = {"list.csv:1": "toi", "list.csv:0": "clutter", "week*:0": "toi", "week*:1": "clutter"}
    assert results_of(coded, found, meanings={"result": by_file}) == ["TOI", "clutter"] * 2


def test_each_question_can_be_answered_as_it_suggests(command, refusal, tmp_path):
    odd = ["-1", 'a 2" pipe = junk', "log: see p. 3, " + "and so on " * 9]
    with (path := tmp_path / "list.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["rank", "result"], *enumerate(odd, 1)])
    answers = [
        word
        for line in refusal("stop-dig", path).splitlines()
        for word in shlex.split(re.sub(r'toi\|.*"', 'clutter"', line.split("Answer with ")[1]))
    ]
    assert command("stop-dig", path, *answers)["n_dug"] == 3


def test_any_number_of_results_in_free_text():
    text = "rank,result\n" + "".join(f"{i},bit of wire no. {i}\n" for i in range(1, 901))
    text += "901,rusty 37mm\n"
    with pytest.raises(InputError, match="881 more values"):
        read(text)
    with pytest.raises(InputError, match=r"^What does 'rusty 37mm' mean[^\n]*$"):
        read(text, other_results="clutter")
    digs = read(text, other_results="clutter", meanings={"result": {"rusty 37mm": "toi"}}).digs
    assert (digs.dug.sum(), digs.toi.sum()) == (901, 1)


@pytest.mark.parametrize(
    "value",
    ["UXO - none", "TOI: no", "MD - 37mm", "MD / UXO", "frag, live fuze", "MPPEH", "not clutter"],
)
def test_a_description_that_could_change_the_result_is_asked_about(value):
    assert meaning_of_words("result", value) is None


def test_sheets_have_a_rank_and_the_users_separator_and_nothing_to_misread():
    text = "id;score;dug;TOI\nA;0,9;yes;1\nB;0,5;;0\nC;0,25;;0\n"
    sheet = assess_list(read(text, toi_score="high")).next_digs_sheet("next.csv")
    assert sheet.decode("utf-8-sig").splitlines() == [
        "rank;id;score;TOI;why_dig",
        "2;B;0,5;;next in rank",
        "3;C;0,25;;next in rank",
    ]
    assert results_of(text, sheet, toi_score="high") == ["TOI", "unknown", "unknown"]


def test_ids_that_a_spreadsheet_would_confuse():
    listed = "id,rank\n1.1,1\n1.10,2\n1.20,3\n1,4\n"
    assert results_of(listed, "id,find\n1.1,MD\n1.10,UXO\n")[:2] == ["clutter", "TOI"]
    assert results_of(listed, "id,find\n'1.1,MD\n1.2,UXO\n")[::2] == ["clutter", "TOI"]
    for name in ("1.1", '"1,1"', '"1,000"'):
        with pytest.raises(InputError, match="row 2"):
            read(listed, f"id,find\n{name},MD\n")
    with pytest.raises(InputError, match="no header row"):
        read(FOUR, "A,TOI\nB,MD\n", results_columns={"id": "A", "result": "TOI"})


def test_a_note_of_several_lines_is_not_a_ditto_mark():
    assert results_of(FOUR, 'id,find,note\nA,MD,"rusty\nbent, old, small"\nB,UXO,\n')[1] == "TOI"


def test_workbooks_as_people_lay_them_out(data):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row("C3", ["id", "find"])
        sheet.merge_range("C4:C5", "A")
        sheet.write_column("D4", ["MD", "UXO"])
    assert results_of(FOUR, content.getvalue())[0] == "TOI"
    for name in ("merged.ods", "merged.xls"):
        found = (data / "workbooks" / name).read_bytes()
        assert results_of(FOUR, found) == ["TOI", "clutter", "clutter", "unknown"]


def test_an_ods_file_that_repeats_a_cell_a_billion_times_is_refused(data):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(data / "field_files/calc.ods") as small,
        zipfile.ZipFile(content, "w") as huge,
    ):
        for name in small.namelist():
            part = small.read(name)
            for tag, count in (
                (b"table-row", b'rows-repeated="9999"'),
                (b"table-cell", b'columns-repeated="9999"'),
            ):
                part = part.replace(b"<table:" + tag, b"<table:%s table:number-%s" % (tag, count))
            huge.writestr(name, part)
    with pytest.raises(InputError, match="which is the limit"):
        read(content.getvalue())


def test_a_gap_in_an_ods_file_is_closed_however_its_tag_is_written():
    cell = b'<table:table-cell x="a>b" table:number-columns-repeated = "500"/>'
    closed = Gaps.between([(501, 501)]).closed_in_ods(b"<table:table-row>" + cell)
    assert re.findall(rb'repeated\s*=\s*"(\d+)"', closed) == [b"26"]
