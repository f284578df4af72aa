import csv
import io

import openpyxl
from playwright.sync_api import expect
from serving import choose, download, settled, tab, upload

from dss_core import assess_stop


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_real_list_to_verdict_and_next_digs(page, ranked_lists, tmp_path):
    labels = [row["label"] == "1" for row in rows_of((ranked_lists / "CD009551.csv").read_bytes())]
    cut = tmp_path / "cut.csv"
    cut.write_text(
        "rank,label\n"
        + "".join(f"{i + 1},{int(t) if i < 400 else ''}\n" for i, t in enumerate(labels))
    )
    expected = assess_stop(labels[:400], len(labels))

    page.goto("/")
    page.get_by_role("link", name="May we stop digging?").click()
    expect(page.get_by_text("Synthetic example", exact=True)).to_be_visible()
    upload(page, "dig-upload", cut)
    expect(page.locator("#stop-answer")).to_contain_text(f"to rank {expected.dig_to_rank:,}")
    ranks = [int(row["rank"]) for row in rows_of(download(page, "#stop-next-csv"))]
    assert ranks == list(range(401, expected.dig_to_rank + 1))

    page.reload()
    expect(page.locator("#stop-answer")).to_contain_text(f"to rank {expected.dig_to_rank:,}")
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator("#stop-answer")).to_contain_text("after 399 of 400 digs")


def test_messy_workbook(page, data):
    page.goto("/stop-dig")
    upload(page, "dig-upload", data / "dig_lists/workbook.xlsx")
    expect(page.locator("#stop-answer")).to_contain_text("in 180 of 600 anomalies")
    sheet = openpyxl.load_workbook(io.BytesIO(download(page, "#stop-next-xlsx"))).active
    assert [cell.value for cell in sheet[2]][:2] == ["0169", 181]

    tab(page, "Anomalies")
    first_id = page.locator('.ag-row[row-index="0"] [col-id="ID"]')
    expect(first_id).to_have_text("0364")
    page.locator('.ag-header-cell[col-id="ID"]').click()
    expect(first_id).to_have_text("0001")
    tab(page, "Checklist")
    assert len(rows_of(download(page, 'a[aria-label="Checklist as CSV"]'))) == 5


def test_questions_are_answered_on_the_page(page, data):
    answer = page.locator("#stop-answer")
    page.goto("/stop-dig")
    upload(page, "dig-upload", data / "dig_lists/ask_score_direction.csv")
    expect(page.get_by_role("alert")).to_contain_text("Which end of 'score'")
    expect(answer).to_be_hidden()
    choose(page, "Most TOI-like", "High scores")
    expect(answer).to_contain_text("in 180 of 600 anomalies")

    upload(page, "dig-upload", data / "dig_lists/ask_unknown_result.csv")
    expect(page.locator("#dig-files")).to_contain_text("rows 79 and 93")
    choose(page, "see log", "Unknown")
    expect(answer).to_contain_text("2 gaps")

    upload(page, "dig-upload", data / "dig_lists/list_only.csv")
    expect(page.locator("#dig-files")).to_contain_text("add a file of results")
    upload(page, "results-upload", data / "dig_lists/field_results.csv")
    expect(answer).to_contain_text("in 180 of 600 anomalies")

    page.fill("#stop-confidence", "120")
    expect(page.locator("#stop-confidence")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#stop-confidence")).to_have_value("120")


def test_ids_stay_text(page, data):
    page.goto("/stop-dig")
    upload(page, "dig-upload", data / "dig_lists/edge_text_ids.csv")
    expect(page.locator("#stop-answer")).to_contain_text("in 180 of 600 anomalies")
    tab(page, "Anomalies")
    settled(page)  # or the click would sort the example's table
    page.locator('.ag-header-cell[col-id="ID"]').click()
    expect(page.locator('.ag-row[row-index="0"] [col-id="ID"]')).to_have_text("#1 $x$ *y*")
    page.locator('.ag-header-cell[col-id="ID"]').click()
    expect(page.locator('.ag-row[row-index="1"] [col-id="ID"]')).to_have_text("<b>A</b>")


def test_a_filled_in_sheet_is_results_whichever_box_it_is_dropped_in(page, data, tmp_path):
    page.goto("/stop-dig")
    upload(page, "dig-upload", data / "dig_lists/clean.csv")
    expect(page.locator("#stop-answer")).to_contain_text("in 180 of 600 anomalies")
    page.fill("#stop-confidence", "97,5")
    expect(page.locator("#stop-answer")).to_contain_text("the 97.5% required")
    sheet = download(page, "#stop-next-csv").replace(b",,", b",frag,")
    (tmp_path / "next.csv").write_bytes(sheet)
    upload(page, "dig-upload", tmp_path / "next.csv")
    expect(page.locator("#stop-answer")).to_contain_text(
        f"in {180 + len(rows_of(sheet))} of 600 anomalies"
    )


def test_too_many_rows_are_refused_visibly(page, tmp_path):
    path = tmp_path / "huge.csv"
    path.write_text("rank,label\n" + "".join(f"{i},\n" for i in range(1, 500_002)))
    page.goto("/stop-dig")
    upload(page, "dig-upload", path)
    expect(page.locator("#dig-files")).to_contain_text("more than 500,000 rows")


def test_validation_sample_round_trip(page, data, tmp_path):
    page.goto("/stop-dig")
    upload(page, "dig-upload", data / "dig_lists/edge_perfect.csv")
    expect(page.locator("#stop-answer")).to_contain_text("in 180 of 600 anomalies")
    tab(page, "Checklist")
    expect(page.locator("#draw-seed")).not_to_have_attribute("aria-invalid", "true")
    page.fill("#draw-seed", "county 7")
    page.click("#draw-start")
    expect(page.locator("#stop-evidence")).to_contain_text("0 of the 200 drawn")
    sample = rows_of(download(page, "#draw-csv"))
    back = tmp_path / "sample.csv"
    finds = ["frag"] * 199 + ["UXO"]
    back.write_text(
        "target_id,result\n"
        + "".join(f"{row['target_id']},{find}\n" for row, find in zip(sample, finds, strict=True))
    )
    upload(page, "results-upload", back)
    expect(page.locator("#stop-answer")).to_contain_text("overturns the verdict")

    rows = "".join(
        f"{row['target_id']},frag\n" for row in rows_of(download(page, "#stop-next-csv"))
    )
    back.write_text(f"target_id,result\n{rows}")
    upload(page, "results-upload", back)
    expect(page.locator("#stop-answer")).not_to_contain_text("now at rank 180")
    page.click("#draw-clear")
    expect(page.locator("#draw-csv")).to_be_disabled()
    page.click("#draw-start")
    expect(page.locator("#draw-status")).to_contain_text("after rank 180")

    upload(page, "dig-upload", data / "dig_lists/clean.csv")
    expect(page.locator("#draw-status")).to_be_empty()
    expect(page.locator("#draw-seed")).to_have_value("")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#draw-status")).to_contain_text("county 7")


def test_a_wrong_sheet_leaves_the_picker(page, tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "rank", "result"), ("A", 1, "TOI"), ("B", 2, None)]:
        book.active.append(row)
    book.create_sheet("Blank")
    book.save(tmp_path / "book.xlsx")
    page.goto("/stop-dig")
    upload(page, "dig-upload", tmp_path / "book.xlsx")
    expect(page.locator("#stop-answer")).to_contain_text("in 1 of 2 anomalies")
    page.get_by_role("button", name="What was read").click()
    choose(page, "Sheet", "Blank")
    expect(page.locator("#dig-files")).to_contain_text("cannot be assessed")
    choose(page, "Sheet", "Sheet")
    expect(page.locator("#stop-answer")).to_contain_text("in 1 of 2 anomalies")


def test_a_file_that_may_be_part_of_a_list_waits_for_an_answer(page, data):
    answer = page.locator("#stop-answer")
    page.goto("/stop-dig")
    upload(page, "dig-upload", data / "field_files/dug_rows_only.csv")
    expect(answer).to_contain_text("No verdict yet")
    page.get_by_label("anomalies on the whole list").fill("1500")
    page.keyboard.press("Enter")
    expect(answer).to_contain_text("Keep digging")
    expect(answer).to_contain_text("of 1,500 anomalies")

    upload(page, "dig-upload", data / "field_files/ends_on_a_toi.csv")
    expect(page.locator("#dig-files")).to_contain_text("ends_on_a_toi.csv")
    expect(answer).to_contain_text("No verdict yet")
    page.get_by_label("This is the whole list").check()
    expect(answer).to_contain_text("The user confirmed")


def test_ignored_columns_and_conflicts_are_put_to_the_user(page, data, tmp_path):
    answer = page.locator("#stop-answer")
    page.goto("/stop-dig")
    upload(page, "dig-upload", data / "field_files/list4.csv")
    expect(answer).to_contain_text("in 0 of 4 anomalies")
    upload(page, "results-upload", data / "field_files/second_find.csv")
    expect(page.locator("#dig-files")).to_contain_text("looks like a second result")
    expect(answer).to_be_hidden()
    choose(page, "Column “Result 2”", "Use it as a further find")
    expect(answer).to_contain_text("1in 2 of 4 anomalies")

    (tmp_path / "later.csv").write_text("id;find\n3;MD\n")
    upload(page, "results-upload", tmp_path / "later.csv")
    expect(page.locator("#dig-files")).to_contain_text("3 (TOI to clutter)")
    choose(page, "3: TOI to clutter", "This file corrects it")
    expect(answer).to_contain_text("0in 2 of 4 anomalies")
    expect(page.locator("#dig-files")).to_contain_text("later.csv added 0 results, changed 1")
    assert download(page, "#stop-next-csv").decode("utf-8-sig").startswith("target_id;rank;result")
