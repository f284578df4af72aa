from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dss_core import Imperfections, InputError
from dss_core.emi.formats import read_library, read_noise
from dss_core.emi.library import built_in_items
from dss_core.emi.sensors import find_sensor
from dss_core.forecast.formats.scenarios import load_scenario, read_scenario, write_scenario
from dss_core.forecast.presets import EXAMPLE, PRESETS
from dss_core.forecast.site_model import site_model
from dss_core.survey.ddd import NEEDED
from dss_core.survey.formats.metrics import read_metrics
from dss_core.survey.formats.polarizabilities import read_polarizabilities
from dss_core.tables.reading import Source
from dss_core.tables.writing import to_csv
from pages.scenario.draft import Draft

TEXT = write_scenario(replace(EXAMPLE, channels=(1, 29)))
CLASSES = """
toi = [{{ item = "mine", count = 5, depth_m = 0.2 }}]
clutter = [{{ item = "{}", scale = 0.5, count = 50, depth_m = 0.2 }}]
"""


def read(text):
    return read_scenario(Source("file", text if isinstance(text, bytes) else text.encode()))


@pytest.mark.parametrize(
    "scenario", [*PRESETS.values(), replace(EXAMPLE, sensor=find_sensor("MPV"))]
)
def test_toml_and_form_keep_a_scenario_whole(scenario):
    assert read(write_scenario(scenario).replace("\n", "\r\n").encode("utf-8-sig")) == scenario
    through_form = Draft.of(scenario).scenario()
    assert Draft.of(through_form) == Draft.of(scenario)
    assert np.array_equal(
        site_model(through_form).typical_scene().locations_m,
        site_model(scenario).typical_scene().locations_m,
    )


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("count = 60", "count = 0", "toi.0.count"),
        ('"81mm"', '"82mm"', "toi.1.item"),
        ("share = 0.2", "share = 20", "neighbours.share"),
        ("offset_m = 0.1", "offset_m = nan", "offset_m"),
        ("offset_m = 0.1", "ofset_m = 0.1", ""),
        ("soil = 2", "soil = -1", "imperfections.soil"),
        ("29,", "43,", "channels"),
        ('noise = "typical"', 'noise = "loud"', "noise"),
    ],
)
def test_impossible_values_are_refused_by_field(old, new, field):
    with pytest.raises(InputError) as error:
        read(TEXT.replace(old, new))
    assert error.value.field == field


@pytest.mark.parametrize(
    ("version", "differences"),
    [
        (1, {"features": "L123", "channels": (1, 29), "imperfections": "ideal"}),
        (2, {"features": "L123", "channels": (1, 29)}),
        (3, {}),
    ],
)
def test_a_saved_scenario_of_each_format_opens_whole(version, differences):
    saved = load_scenario(Path(__file__).parent / f"format_{version}/scenario.toml")
    assert saved == replace(EXAMPLE, **differences)


def test_the_form_keeps_the_imperfections():
    for imperfections in ("ideal", Imperfections(soil=5)):
        draft = Draft.of(replace(EXAMPLE, imperfections=imperfections))
        assert draft.scenario().imperfections == imperfections
    assert draft.with_survey("ideal").scenario().imperfections == "ideal"
    assert draft.with_survey("ideal").with_survey("field-like") == draft


def test_a_newer_format_and_an_uploads_file_names_are_refused():
    with pytest.raises(InputError, match="format 4"):
        read(TEXT.replace("format = 3", "format = 4"))
    with pytest.raises(InputError, match="names the file"):
        read(TEXT.replace('"MetalMapper"', '"other.toml"'))


def test_units_are_never_mixed_silently(tmp_path):
    time_ms = find_sensor("MetalMapper").time_ms
    curves = 1e3 * built_in_items()["37mm"].curves(time_ms)
    (tmp_path / "mine.csv").write_bytes(
        to_csv({"Time (µs)": 1e3 * time_ms} | dict(zip(("L1", "L2", "L3"), curves, strict=True)))
    )
    (tmp_path / "noise.csv").write_bytes(
        to_csv({"time_ms": [0.1, 10], "std": [2 * 0.1**-0.5, 2 * 10**-0.5]})
    )

    def load(clutter, *tables):
        (tmp_path / "s.toml").write_text(
            CLASSES.format(clutter) + '[[library]]\nfile = "mine.csv"\n' + "\n".join(tables)
        )
        return load_scenario(tmp_path / "s.toml")

    for tables in ([], ['[noise]\nfile = "noise.csv"']):
        with pytest.raises(InputError, match="Units would be mixed"):
            load("20mm", *tables)
    converted, all_own = (
        load("20mm", "to_built_in = 1e-3"),
        load("mine", '[noise]\nfile = "noise.csv"'),
    )
    assert site_model(converted).library == pytest.approx(site_model(all_own).library)
    assert read(write_scenario(all_own)) == all_own


@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.binary(max_size=20))
def test_any_bytes_give_a_scenario_or_our_own_error(start, length, noise):
    table = b"time_ms,L1,L2,L3\n0.1,3,2,1\n1,1,0.5,0.1\n"
    for reader, sample in ((read_scenario, TEXT.encode()), (read_library, table)):
        at = start % len(sample)
        try:
            assert reader(Source("file", sample[:at] + noise + sample[at + length :]))
        except InputError as error:
            assert str(error)


@given(st.integers(0, 10**4), st.integers(0, 30), st.binary(max_size=20))
def test_any_bytes_give_site_data_or_our_own_error(start, length, noise):
    metrics = to_csv({name: [1.5, 2] for name in NEEDED})
    curves = b"id,time_ms,L1,L2,L3\n" + b"".join(
        b"%d,1%d,3,2,1\n" % row for row in np.ndindex(3, 8)
    )
    for reader, sample in (
        (read_metrics, metrics),
        (read_polarizabilities, curves),
        (read_noise, b"time_ms,std\n1,2\n2,1\n"),
    ):
        at = start % len(sample)
        try:
            assert reader(Source("file", sample[:at] + noise + sample[at + length :]))
        except InputError as error:
            assert str(error)
