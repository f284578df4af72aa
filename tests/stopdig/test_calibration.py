"""A short, seeded version of the table in docs/calibration.md."""

import numpy as np
import pytest

from dss_core import Goal
from dss_core.stopdig.calibration import Trial, chunks, first_stop, replay, replay_chunk, total
from dss_core.stopdig.sites import MIXED, SUITES, Site


def calibrate(site, trial, lists):
    return total(map(replay_chunk, chunks([site], trial, lists, seed=5)))


@pytest.mark.parametrize(
    "site", [*SUITES["standard"], *SUITES["further"][::3], *SUITES["field"], MIXED], ids=str
)
def test_the_verdict_misses_no_more_than_it_states(site):
    trial, n = Trial((0.9, 0.95, 0.99), ("verdict",)), 200
    risk = 1 - np.array(trial.confidences)
    assert np.all(
        calibrate(site, trial, n).misses[0] / n <= risk + 3 * np.sqrt(risk * (1 - risk) / n)
    )


@pytest.mark.parametrize("goal", [Goal(2), Goal(min_recovered=0.95)], ids=str)
def test_other_goals_hold_and_cost_less(goal):
    site, n = Site(100, 1400, 2.6, 0.5), 200
    easier, hardest = (
        calibrate(site, Trial(rules=("verdict",), goal=g), n) for g in (goal, Goal())
    )
    assert easier.misses.item() / n <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / n)
    assert easier.digs.item() < 0.8 * hardest.digs.item()


def test_the_200_dig_rule_misses_as_an_independent_prototype_found():
    """It gave 33% and 603 digs over 300 lists."""
    tally = calibrate(Site(100, 1400, 3, 1), Trial(rules=("past200",)), 600)
    assert tally.misses.item() / 600 == pytest.approx(
        0.33, abs=3 * np.sqrt(0.22 / 600 + 0.22 / 300)
    )
    assert tally.digs.item() / 600 == pytest.approx(603, rel=0.06)


def test_the_protocol_asks_again_only_after_a_find():
    labels = np.isin(np.arange(1, 401), [1, 2, 52, 120, 300])
    asked = []
    assert first_stop(labels) == 102
    assert replay(labels, lambda dug: asked.append(dug) or dug + 30) == 162
    assert asked == [102, 132]
    assert replay(labels, lambda dug: None) == 400


def test_real_lists(command, ranked_lists):
    lists = sorted(ranked_lists.glob("*.csv"))
    verdict, both = command("calibrate", *lists, "--rule", "verdict", "--rule", "both")["results"][
        -2:
    ]
    assert (verdict["lists"], verdict["misses"] <= 1) == (19, True)
    assert both["misses"] >= 9
