import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dss_core import InputError
from dss_core.stopdig.entry import read_dig_list
from dss_core.stopdig.formats.sheets import template
from dss_core.stopdig.sampling import validation_sample
from dss_core.stopdig.settings import ValidationDraw
from dss_core.tables.reading import Source
from dss_core.tables.writing import to_csv, to_xlsx


def read(content, *results, **answers):
    names = ["file", *(f"file {number}" for number in range(1, 9))]
    sources = [
        Source(name, each.encode() if isinstance(each, str) else each)
        for name, each in zip(names, (content, *results), strict=False)
    ]
    return read_dig_list(sources[0], sources[1:], **answers)


def workbook(*sheets, **cells):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Week {index}")
        for row in rows:
            sheet.append(row)
    for place, value in cells.items():
        sheet[place] = value
    book.save(content)
    return content.getvalue()


def test_template_reads_back():
    digs = read(template()).digs
    assert (digs.group.tolist(), digs.outcome.tolist()) == (
        [0, 1, 2, 2, 2, 2, 2],
        [1, 1, 2, 2, 0, 1, 0],
    )
    assert (digs.seed.sum(), digs.analyst_stop_rank) == (1, 4)


@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.sampled_from(["TOI", "clutter", ""])),
        min_size=1,
        max_size=30,
    ),
    st.randoms(),
    st.booleans(),
)
def test_ties_and_the_validation_sample_ignore_row_order(entries, random, with_ids):
    rows = [f"{rank},{result},A{i}\n" for i, (rank, result) in enumerate(entries)]
    header = f"rank,result,{'id' if with_ids else 'remark'}\n"
    first, second = (
        read(header + "".join(order)).digs for order in (rows, random.sample(rows, len(rows)))
    )
    assert (first.ids, first.outcome.tolist()) == (second.ids, second.outcome.tolist())
    assert len(set(first.ids)) == len(rows)
    draw = ValidationDraw("x", 1, 5)
    assert validation_sample(first, draw).tolist() == validation_sample(second, draw).tolist()


def test_toi_are_spread_through_a_tie():
    digs = read("rank,result\n" + "1,TOI\n" * 2 + "1,\n" + "1,clutter\n" * 4).digs
    assert digs.outcome.tolist() == [1, 2, 1, 1, 2, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rank,result\n1,1\n2,0\n", "What does '1' mean"),
        ("rank,label\n1,1\n2,2\n", "What does '1' mean"),
        ("rank,category,result\n1,0,TOI\n2,3,\n", "What does '3' mean in column 'category'"),
        ("rank,result\n1,TOI\n2,clutter?\n", "'clutter?'"),
        ("rank,result,label\n1,TOI,1\n", "Which holds the dig result"),
        ("id,result\nA,TOI\n", "no column known to hold the rank"),
        ("rank,result\n1,TOI\n,TOI\n", "row 3: column 'rank' needs a whole number"),
        ("rank,result\n1,TOI\n-9999,TOI\n", "has '-9999'"),
        ("rank,result\n1,TOI\n2,clutter,UXO\n", "row 3 has 3 cells"),
        ('rank,result,item\n1,TOI,"big\n2,TOI,small\n', "row 2: a quotation mark"),
        ("id,rank,result\n,1,TOI\n", "needs an ID"),
        ("rank,result\n1,Suë Vülî-Liçvübô\n", "'Suë Vülî-Liçvübô'"),
        ("rank,Label,Dig result\n1,TOI,\n", "Which holds the dig result"),
        ('rank,"Label (0=TOI)"\n1,0\n', "What does '0' mean"),
        ("rank,dug,TOI\n1,no,yes\n", "a yes beside a TOI"),
        (
            "Name,Rank,Call,Item\nA1,1,dig,TOI\n",
            "'Item' of file is not used, but looks like dig results",
        ),
        ("rank,result\n", "no rows of data"),
    ],
)
def test_nothing_is_guessed(text, message):
    with pytest.raises(InputError) as error:
        read(text)
    assert message in str(error.value)


def test_choices_answer_the_questions():
    digs = read(
        "n,fit,code\nb,0.2,3\na,0.1,1\n",
        columns={"id": "n", "score": "FIT", "result": "code"},
        meanings={"result": {"1": "toi", "3": "clutter"}},
        toi_score="low",
    ).digs
    assert (digs.ids, digs.toi.tolist()) == (["a", "b"], [True, False])


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (";", ["999", "1.000"], [999, 1000]),
        (",", ["999", '"1,000"'], [999, 1000]),
        ("\t", ["1.000", "2.000"], [1, 2]),
        (";", ["1,0", "1 002"], [1, 1002]),
    ],
)
def test_ranks_as_typed(separator, cells, expected):
    text = f"rank{separator}result\n" + "".join(f"{cell}{separator}TOI\n" for cell in cells)
    assert read(text).digs.rank.tolist() == expected


def test_scores_that_read_both_ways():
    assert read("id;score;result\na;0.450;TOI\nb;1.200;\n", toi_score="high").digs.ids == ["b", "a"]
    with pytest.raises(InputError, match="decimal or a number of thousands"):
        read("id;score;result\na;950;TOI\nb;1.200;\n", toi_score="high")


def test_results_join_after_a_spreadsheet_drops_zeros():
    listed = "id,rank\n007,1\n008,2\n009,3\n"
    digs = read(
        listed, "id,find\n7,frag\n8,seed\n8,UXO\n9,inaccessible\n", "id,find\n007,QC seed\n"
    ).digs
    assert (digs.outcome.tolist(), digs.seed.tolist()) == ([2, 2, 0], [True, False, False])
    with pytest.raises(InputError, match=r"row 3: no single anomaly .* 'X1'"):
        read(listed, "id,find\n7,frag\nX1,UXO\n")


def test_what_is_not_settled_is_unknown():
    assert read("rank,dug,TOI\n1,yes,no\n2,no,no\n").digs.dug.tolist() == [True, False]
    assert read("rank,seed,result\n1,yes,no contact\n").digs.dug.tolist() == [False]
    finds = "id,find\nrank-1,frag\nrank-1,pending\nrank-2,frag\n"
    assert read("rank\n1\n2\n", finds).digs.dug.tolist() == [False, True]
    with pytest.raises(InputError, match="predictions"):
        read("id,rank,label\na,1,TOI\nb,2,clutter\n", "id,find\na,frag\n")


def test_workbooks():
    rows = [[None], [None, "id", "rank", "result"], [None, 7, 1, "TOI"]]
    assert read(workbook(rows)).digs.ids == ["7"]
    with pytest.raises(InputError, match="'Week 0' and 'Week 1'"):
        read(workbook(rows, rows))
    with pytest.raises(InputError, match=r"'#REF!'.*row 3"):
        read(workbook(rows, D3="#REF!"))
    beside_strays = read(workbook(rows, AB3="x", XFC3="y", XFD2="Notes"))
    assert (beside_strays.digs.ids, beside_strays.table.columns["Notes"]) == (["7"], [""])
    with pytest.raises(InputError, match="stray cells"):
        read(workbook(rows, CA400000="x"))
    with pytest.raises(InputError, match="not a complete XLSX"):
        read(workbook(rows)[:-300])


def test_a_workbook_that_unpacks_to_too_much_is_refused():
    content = io.BytesIO(workbook([["rank", "result"], [1, "TOI"]]))
    with (
        zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/big.xml", "w") as part,
    ):
        for _ in range(41):
            part.write(bytes(10**7))
    with pytest.raises(InputError, match="unpacks to more than"):
        read(content.getvalue())


SAMPLES = [template(), workbook([["id", "rank", "result"], ["a", 1, "TOI"]])]


@given(
    st.sampled_from([b"", *SAMPLES]),
    st.integers(0, 5000),
    st.integers(0, 40),
    st.binary(max_size=40),
)
def test_any_bytes_give_a_list_or_our_own_error(sample, start, length, noise):
    start %= len(sample) + 1
    try:
        assert len(read(sample[:start] + noise + sample[start + length :]).digs) > 0
    except InputError as error:
        assert "file" in str(error)


def test_exports_keep_text_as_text():
    columns = {"=id": ["=1+1", "007", "@x", "12"], "x": ["-3.5", "-A1", "1e5", "2.50"]}
    assert to_csv(columns).decode("utf-8-sig").split() == [
        "'=id,x",
        "'=1+1,-3.5",
        "007,'-A1",
        "'@x,1e5",
        "12,2.50",
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(columns, ["=id"]))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=id", *columns["=id"]]
    ]
    assert np.isclose(sheet["B2"].value, -3.5)
