"""The next digs, opened, filled in and saved by a real spreadsheet."""

import json
import secrets
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from dss_core import read_dig_list
from dss_core.tables.reading import Source, read_table

LOCALE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale">
<value>{}</value></prop></item></oor:items>"""
UTF_8, WINDOWS_1252 = 76, 1


def as_csv(separator, charset):
    options = f"{ord(separator)},34,{charset},1"
    return {"FilterName": "Text - txt - csv (StarCalc)", "FilterOptions": options}


def in_libreoffice(folder, locale, jobs):
    (folder / "profile/user").mkdir(parents=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(LOCALE.format(locale))
    pipe, profile = secrets.token_hex(8), (folder / "profile").as_uri()
    words = ["--headless", f"--accept=pipe,name={pipe};urp", f"-env:UserInstallation={profile}"]
    script = Path(__file__).with_name("fill_in_sheet.py")
    with subprocess.Popen(["soffice", *words]) as office:
        try:
            subprocess.run(
                ["/usr/bin/python3", script, pipe, json.dumps(jobs)], check=True, timeout=120
            )
        except subprocess.SubprocessError:
            office.terminate()
            raise


@pytest.mark.parametrize(
    ("locale", "separator", "mark"), [("en-US", ",", "."), ("de-DE", ";", ",")]
)
def test_a_sheet_comes_back_with_what_was_typed(locale, separator, mark, command, tmp_path):
    table = pd.DataFrame({"id": [f"{n:04}" for n in range(1, 301)], "rank": range(1, 301)})
    table["easting"], table["northing"] = 512_000.125 + table["rank"], 1.234
    table["result"], table["ranked_library"] = "", "37mm"
    table.to_csv(listed := tmp_path / "list.csv", index=False)
    typed = {
        "result": ["UXO", "frag", "UXO", "no find"],
        "found_item": ["37 mm, Zünder", "", "37mm"],
        "found_depth_m": [f"0{mark}25", "", f"1{mark}1"],
    }
    jobs, saved = [], []
    for kind, opening in (("csv", as_csv(",", UTF_8)), ("xlsx", {})):
        command("stop-dig", listed, "--next-digs", sheet := tmp_path / f"next.{kind}")
        formats = {
            "utf-8.csv": as_csv(separator, UTF_8),
            "windows.csv": as_csv(separator, WINDOWS_1252),
            "book.xlsx": {"FilterName": "Calc MS Excel 2007 XML"},
            "book.ods": {"FilterName": "calc8"},
        }
        saves = {tmp_path / f"{kind}-{name}": saving for name, saving in formats.items()}
        uris = {path.as_uri(): saving for path, saving in saves.items()}
        jobs.append({"source": sheet.as_uri(), "opening": opening, "typed": typed, "saves": uris})
        saved += saves
    in_libreoffice(tmp_path, locale, jobs)

    assert f"512001{mark}125" in (tmp_path / "xlsx-utf-8.csv").read_text()
    for path in saved:
        file = read_dig_list(listed, path)
        assert file.digs.results()[:5].tolist() == [
            "TOI",
            "clutter",
            "TOI",
            "no contact",
            "unknown",
        ]
        finds = [(each.item, each.depth_m) for each in file.finds]
        assert finds == [("37 mm, Zünder", 0.25), ("37mm", 1.1)], path.name


def test_cells_far_to_the_right_keep_their_rows_and_cost_no_more_than_near_ones(tmp_path):
    n_rows = 1000  # times 16,384 columns, that is past the limit on cells
    with xlsxwriter.Workbook(xlsx := tmp_path / "far.xlsx") as book:
        sheet, shaded = book.add_worksheet(), book.add_format({"bg_color": "yellow"})
        sheet.write_column("B1", ["id", *(f"A{n}" for n in range(n_rows))])
        sheet.write_row("ZZ1", ["find", "note"])
        sheet.merge_range("ZZ2:ZZ3", "UXO")
        sheet.write_blank("MM4", None, shaded)
        sheet.write_row("ZZ4", ["frag", "bent"])
        sheet.write("XFD5", "x")
    saves = {(ods := tmp_path / "far.ods").as_uri(): {"FilterName": "calc8"}}
    job = {"source": xlsx.as_uri(), "opening": {}, "typed": {}, "saves": saves}
    in_libreoffice(tmp_path, "en-US", [job])

    for path in (xlsx, ods):
        table = read_table(Source.from_path(path), lambda cells: cells.count("id"))
        assert len(table.row_numbers) == n_rows
        assert [cells[:4] for cells in table.columns.values()] == [
            ["A0", "A1", "A2", "A3"],
            ["UXO", "UXO", "frag", ""],
            ["", "", "bent", ""],
            ["", "", "", "x"],
        ], path.name
