import pypdf

from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.presets import EXAMPLE


def pages(path):
    reader = pypdf.PdfReader(path)
    assert not any(page.images for page in reader.pages)  # every figure is vector
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def test_stop_dig_report(command, data, tmp_path):
    printed = command(
        "stop-dig", data / "dig_lists/edge_text_ids.csv", "--report", tmp_path / "r.pdf"
    )
    first, *rest = pages(tmp_path / "r.pdf")
    assert f"to rank {printed['dig_to_rank']}" in first
    assert "Checklist" in first
    assert rest[0].startswith("Evidence")
    for expected in (
        "=1+1",
        "<b>A</b>",
        "#1 $x$ *y*",
        "SHA-256",
        "Assumptions and limits",
        "no accreditation",
    ):
        assert expected in " ".join(rest)


def test_every_edge_case_has_a_report(command, data, tmp_path):
    for path in (data / "dig_lists").glob("edge_*.csv"):
        printed = command("stop-dig", path, "--report", tmp_path / "r.pdf")
        assert printed["title"] in pages(tmp_path / "r.pdf")[0]


def test_forecast_and_difficulty_reports(command, data, tmp_path):
    (tmp_path / "s.toml").write_text(write_scenario(EXAMPLE))
    printed = command("forecast", tmp_path / "s.toml", "--report", tmp_path / "f.pdf")
    assert f"about {printed['digs_to_be_sure']:,.0f} digs" in pages(tmp_path / "f.pdf")[0]
    (tmp_path / "m.csv").write_text(
        (data / "published_sites.csv").read_text().replace("Pole Mtn", "$a^$ <b> & #x")
    )
    command("difficulty", tmp_path / "m.csv", "--report", tmp_path / "d.pdf")
    assert "$a^$ <b> & #x is harder" in pages(tmp_path / "d.pdf")[0]
