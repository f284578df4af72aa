import csv

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from dss_core.survey.ddd import FalseAlarmModel, category, drivers, published_sites


def test_published_values_and_categories(command, data):
    path = data / "published_sites.csv"
    rows = list(csv.DictReader(path.read_text().splitlines()))
    sites = command("difficulty", path)["sites"]
    assert len(sites) == 14
    for row, site in zip(rows, sites, strict=True):
        assert (site["site"], site["category"]) == (row["site"], category(float(row["ddd"])))
        assert site["ddd"] == pytest.approx(float(row["ddd"]), rel=0.03)
    assert [category(ddd) for ddd in (0.9, 1.5, 21)] == [
        "Easy",
        "Minimally challenging",
        "Impossible",
    ]


def test_bad_metrics_name_their_cell(refusal, data, tmp_path):
    path = tmp_path / "sites.csv"
    path.write_text((data / "published_sites.csv").read_text().replace("36.81", "368"))
    assert "row 2: column 'pol_reliability'" in refusal("difficulty", path)
    path.write_text("site,zmos\na,1\n")
    assert "no column for msnr" in refusal("difficulty", path)


def test_false_alarm_model_against_scipy():
    model = FalseAlarmModel.from_published()
    line = stats.linregress(model.log_ddd, model.log_odds)
    assert (len(model.log_ddd), round(line.rvalue, 2)) == (9, 0.84)
    scatter = line.stderr**2 * np.sum((model.log_ddd - model.log_ddd.mean()) ** 2)
    margin = stats.t.ppf(0.95, 7) * np.sqrt(line.intercept_stderr**2 + scatter)
    assert model.predict(1.0) == pytest.approx(
        expit(line.intercept + np.array([0, -margin, margin]))
    )


def test_drivers_multiply_to_the_ratio_of_two_sites():
    easy, *_, hard = (site.metrics for site in published_sites())
    product = [np.prod([factor for _, factor in drivers(site)]) for site in (easy, hard)]
    assert product[1] / product[0] == pytest.approx(hard.ddd / easy.ddd)
