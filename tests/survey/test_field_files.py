"""Soundings and polarizabilities as survey software writes them."""

import io
import shutil

import h5py
import numpy as np
import pandas as pd
import pypdf
import pytest

from dss_core import InputError, analyse_survey, read_metrics, read_survey
from dss_core.survey.formats import long_csv


@pytest.fixture
def files(data):
    return data / "field_files"


@pytest.fixture
def copy(files, tmp_path):
    return shutil.copy(files / "soundings.h5", tmp_path / "site.h5")


@pytest.fixture
def dig_list(command, tmp_path):
    def run(path):
        command("difficulty", path, "--item", "37mm", "--dig-list", tmp_path / "out.csv")
        return pd.read_csv(tmp_path / "out.csv", index_col="target_id")

    return run


@pytest.fixture
def long_table(files):
    with h5py.File(files / "soundings.h5") as file:
        values = np.concatenate([file["data"], file["background"]])
        ids, time_ms = [*file["id"].asstr(), *(f"B{i}" for i in range(6))], file["time_ms"][:]
    sounding, transmitter, receiver, gate = np.indices(values.shape).reshape(4, -1)
    return pd.DataFrame(
        {
            "id": np.array(ids)[sounding],
            "kind": np.where(sounding < 3, "anomaly", "background"),
            "tx": transmitter + 1,
            "rx": receiver + 1,
            "time_ms": time_ms[gate],
            "value": values.ravel().astype(float),
        }
    )


@pytest.mark.parametrize("name", ["height_attribute", "row_vectors", "array_attributes"])
def test_other_ways_to_store_the_same_soundings(name, files, dig_list):
    found = dig_list(files / f"{name}.h5")
    assert found.equals(dig_list(files / "soundings.h5"))
    assert found.loc["S-00008", "depth_m"] == 0.06
    assert found["easting"].notna().all()


def test_a_dummy_makes_its_sounding_cannot_analyze(files, dig_list):
    found = dig_list(files / "dummy_value.h5")
    assert found["category"].dropna().to_dict() == {"S-00008": "cannot analyze"}


@pytest.mark.parametrize("dummy", [-999, -9999.99, -1e32, 1e30, -3.4e38, -77.7])
def test_other_dummies_in_data_backgrounds_and_places(dummy, copy):
    with h5py.File(copy, "r+") as file:
        file["data"].attrs["_FillValue"] = -77.7
        file["data"][2, 0, 0, :7] = file["background"][1, 0, 0, 0] = dummy
        file["easting"][0] = -1e32
    analysis = analyse_survey(copy)
    assert analysis.cannot_analyze == {"S-00008": "values are missing, repeated or not numbers"}
    assert "1 of 6 backgrounds have values missing" in str(analysis)
    assert np.isnan(analysis.easting).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("owner", "attributes"),
    [
        ("/", {"Height": np.float32(0.3)}),
        ("/", {"SensorHeight": b"0,3"}),
        ("/", {"sensor_height_cm": [[30]]}),
        ("/", {"Height above ground (mm)": 300}),
        ("/", {"height": np.array([b"30 cm"])}),
        ("/", {"height": 30, "height_units": "cm"}),
        ("/", {"standoff_ft": 0.3 / 0.3048, "gps_height": 1.8}),
        ("data", {"height_m": [0.3, 0.3, 0.3]}),
        ("about/survey", {"HEIGHT_AGL": 0.3}),
    ],
)
def test_the_height_is_found_by_any_name_unit_or_place(owner, attributes, copy):
    with h5py.File(copy, "r+") as file:
        del file.attrs["height_m"]
        file.require_group("about/survey")
        file[owner].attrs.update(attributes)
    setup = read_survey(copy).setup
    assert setup.sensor.height_m == pytest.approx(0.3)
    assert f"'{next(iter(attributes))}'" in setup.height_from


@pytest.mark.parametrize(
    "attributes",
    [
        {"height": 30},
        {"height": "low"},
        {"height": "1 cubit"},
        {"height_m": "30 cm"},
        {"height_m": -999.25},
        {"height_m": [0.2, 0.3, 0.4]},
        {"height_m": 0.2, "height": 0.3},
        {"gps_height": 1.8},
    ],
)
def test_a_doubtful_height_is_asked_for(attributes, copy):
    with h5py.File(copy, "r+") as file:
        del file.attrs["height_m"]
        file.attrs.update(attributes)
    with pytest.raises(InputError, match="--height") as error:
        read_survey(copy)
    assert error.value.field == "height_m"
    assert read_survey(copy, height_m=0.3).setup.height_from == "as you gave it"


def test_columns_bytes_and_units_as_matlab_stores_them(copy, files, dig_list):
    with h5py.File(copy, "r+") as file:
        stored = {name: file.pop(name)[:] for name in ("id", "time_ms", "easting", "northing")}
        file["ID"] = stored["id"].astype("S10")[:, None]
        file["Easting"], file["Northing"] = stored["easting"][:, None], stored["northing"][:, None]
        file["time_ms"], file["height"] = 1000 * stored["time_ms"][None], [[30.0]]
        file["time_ms"].attrs["units"], file["height"].attrs["units"] = b"us", b"cm"
        del file.attrs["height_m"]
        file.attrs["sensor"], file.attrs["to_built_in"] = np.array([b"MetalMapper"]), [1.0]
    pd.testing.assert_frame_equal(dig_list(copy), dig_list(files / "soundings.h5"), rtol=1e-4)


def test_every_output_states_the_height_and_its_source(files, copy, command, tmp_path):
    path, stated = files / "height_attribute.h5", "0.3 m (from 'height' in height_attribute.h5)"
    printed = command("difficulty", path, "--report", tmp_path / "r.pdf")
    assert f"{printed['height_m']} m ({printed['height_from']})" == stated
    page = pypdf.PdfReader(io.BytesIO((tmp_path / "r.pdf").read_bytes())).pages[0].extract_text()
    for text in (page, str(analyse_survey(path))):
        assert stated in " ".join(text.split())
    with h5py.File(copy, "r+") as file:
        del file.attrs["height_m"]
    printed = command("difficulty", copy)
    assert printed["height_m"] == 0.16
    assert printed["height_from"] == "its usual height, as site.h5 gives none"


@pytest.mark.parametrize(
    "lines",
    [
        "# sensor: MetalMapper\n# height: 0.3",
        "/ Sensor = MetalMapper\n/ Sensor height (cm) = 30",
        "% instrument: MetalMapper, height: 30 cm",
        "sensor,MetalMapper,,,,\nheight_m,0.3,,,,",
        '"// sensor: MetalMapper"\nREM height 0.3 m',
    ],
)
def test_the_same_faults_in_a_long_csv(lines, long_table, tmp_path):
    long_table.loc[long_table.index[long_table["id"] == "S-00007"][:7], "value"] = -999.25
    first, second = (part.to_csv(index=False) for part in (long_table[:500], long_table[500:]))
    (tmp_path / "site.csv").write_text(f"{lines}\n{first}# the next day\n{second}Total,,9,9,9,9")
    for converted in (None, tmp_path / "kept.h5"):
        survey = read_survey(tmp_path / "site.csv", to_built_in=1, converted=converted)
        found = analyse_survey(survey, items="37mm").dig_list().set_index("target_id")
        assert sorted(found.index) == ["S-00006", "S-00007", "S-00008"]
        assert found["category"].dropna().to_dict() == {"S-00007": "cannot analyze"}
        assert found.loc["S-00008", "depth_m"] == 0.06


def test_a_long_dataframe_and_arrays_give_the_files_result(long_table, files, monkeypatch):
    monkeypatch.setattr(long_csv, "_CHUNK_ROWS", 5000)
    expected = analyse_survey(files / "soundings.h5").dig_list()
    with h5py.File(files / "soundings.h5") as file:
        arrays = {name: file[name][:] for name in file}
    for source in (arrays, long_table, long_table.set_index("id")):
        survey = read_survey(source, sensor="MetalMapper", height_m=0.3, to_built_in=1)
        found = analyse_survey(survey).dig_list()
        pd.testing.assert_frame_equal(found, expected[found.columns], rtol=1e-3)


@pytest.mark.parametrize(
    "comment", ["/ 3 Tx and 7 Rx", "# ZMOS and MSNR follow", "% transmitter: 3, receiver: 7"]
)
def test_a_comment_does_not_decide_a_files_kind(comment, files, command, tmp_path):
    _, rest = (files / "polarizabilities_comment.csv").read_text().split("\n", 1)
    (tmp_path / "pol.csv").write_text(f"{comment}\n{rest}# the end\nTotal,9,9,9,9\n")
    printed = command("difficulty", tmp_path / "pol.csv", "--to-built-in", 1)
    assert printed["cannot_analyze"] == {}
    assert printed["sites"][0]["metrics"].keys() == {"pol_reliability", "pol_jitter", "l123_misfit"}


def test_dummies_in_polarizabilities_a_library_and_metrics(files, data):
    table = pd.read_csv(files / "polarizabilities_comment.csv", skiprows=1)
    table = pd.concat([table, table.assign(id="A2")], ignore_index=True)
    table.loc[3, "L2"] = -999.25
    assert [*analyse_survey(read_survey(table, to_built_in=1)).cannot_analyze] == ["A1"]
    with pytest.raises(InputError, match="1e\\+30"):
        analyse_survey(table, library=table[table["id"] == "A1"].replace(-999.25, 1e30))
    sites = pd.read_csv(data / "published_sites.csv").assign(pol_uncertainty=-999)
    assert "pol_uncertainty" not in read_metrics(sites)[0].values
