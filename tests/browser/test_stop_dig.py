import csv
import io

import openpyxl
from playwright.sync_api import expect
from serving import choose, download, upload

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

    page.locator("#anomaly-grid").scroll_into_view_if_needed()
    first_id = page.locator('.ag-row[row-index="0"] [col-id="ID"]')
    expect(first_id).to_have_text("0364")
    page.locator('.ag-header-cell[col-id="ID"]').click()
    expect(first_id).to_have_text("0001")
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


def test_calibration_can_be_cancelled_and_resumed_across_a_reload(page):
    page.goto("/stop-dig")
    expect(page.locator("#stop-answer")).to_contain_text("Confidence now")
    page.click("#like-mine-start")
    expect(page.locator("#like-mine-results")).to_contain_text("Stated against achieved")
    page.click("#like-mine-cancel")
    expect(page.locator("#like-mine-progress")).to_contain_text("Cancelled")
    page.click("#like-mine-start")
    expect(page.locator("#like-mine-progress")).to_contain_text("% done")
    page.reload()
    expect(page.locator("#like-mine-progress")).to_contain_text("Finished", timeout=180_000)
    expect(page.locator("#like-mine-results")).to_contain_text("500")
