import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import dss_core
from dss_core import InputError, MeasuredItem, analyse_survey, read_survey
from dss_core.emi.library import built_in_items

TIME_MS = np.geomspace(0.1, 8, 21)
CURVES = built_in_items()["37mm"].curves(TIME_MS)
ARRAYS = {
    "id": ["007", "008", "009", "010"],
    "time_ms": TIME_MS,
    "polarizabilities": np.multiply.outer([0.3, 1, 0.8, np.nan], CURVES),
}


def test_public_names_load_only_when_used():
    assert [getattr(dss_core, name).__name__ for name in dss_core.__all__] == dss_core.__all__
    code = "import sys, dss_core; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "library",
    [
        {"mine": CURVES},
        [MeasuredItem("mine", TIME_MS, *CURVES)],
        [MeasuredItem("mine", TIME_MS, *(CURVES / 50), to_built_in=500)],
        pd.DataFrame(CURVES.T, columns=["L1", "L2", "L3"]).assign(item="mine", time_ms=TIME_MS),
    ],
)
def test_arrays_and_any_form_of_library_give_a_dig_list(library):
    digs = analyse_survey(read_survey(ARRAYS, to_built_in=10), library=library).dig_list()
    assert digs["target_id"].tolist() == ["010", "008", "009", "007"]
    assert digs["rank"].tolist() == [pd.NA, 1, 2, 3]
    assert digs["misfit"][1:].tolist() == pytest.approx(np.log([1, 0.8, 0.3]) ** 2, abs=1e-4)


def test_results_come_as_frames_that_can_be_read_again():
    analysis = analyse_survey(ARRAYS, library={"<b>mine</b>": CURVES})
    again = analyse_survey(analysis.polarizabilities(), library={"mine": CURVES})
    assert again.dig_list()["target_id"].tolist() == ["008", "009", "007"]
    assert analysis.metrics().loc["pol_reliability", "value"] == 40
    assert "No DDD without soundings" in analysis._repr_html_()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (CURVES, {}, "dict of named arrays"),
        ({"polarizabilities": [CURVES]}, {}, "must hold time_ms"),
        (ARRAYS | {"time_ms": TIME_MS[1:]}, {}, "20 gates"),
        (ARRAYS | {"time_ms": TIME_MS[::-1]}, {}, "must not repeat or fall"),
        (ARRAYS | {"id": list("AABC")}, {}, "'A' 2 times"),
        (ARRAYS | {"polarizabilities": [[1], [1, 2]]}, {}, "differ in length"),
        (ARRAYS, {"height_m": 0.2}, "do not apply"),
        ({"time_ms": TIME_MS, "data": CURVES}, {}, "transmitter, receiver, gate"),
        (pd.DataFrame({"zmos": [1.0], "msnr": [2.0]}), {}, "read_metrics"),
    ],
)
def test_bad_input_names_its_cause(source, options, message):
    with pytest.raises(InputError, match=message):
        read_survey(source, **options)
