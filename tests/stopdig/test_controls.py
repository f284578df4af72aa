"""Synthetic seeds count only once real items have confirmed them."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dss_core import ValidationDraw, analyse_survey, assess_list, read_dig_list
from dss_core.stopdig.formats.evidence import evidence_columns

N = 400
ITEMS = ["37mm", "60mm", "ISO Small"]


def listed(*matches):
    """A list whose first rows match plainly, each as (munition, size)."""
    ids, rest = [f"A{i}" for i in range(N)], [None] * (N - len(matches))
    share = np.append(np.linspace(1, 0.3, len(matches)), np.geomspace(0.01, 1e-6, len(rest)))
    return pd.DataFrame(
        {
            "id": ids,
            "rank": range(1, N + 1),
            "best_match": [kind for kind, _ in matches] + ["37mm"] * len(rest),
            "match_size": [size for _, size in matches] + rest,
            "ranked_library": ["37mm | 60mm"] + [None] * (N - 1),
            "ranked_smallest": ["37mm | ISO Small"] + [None] * (N - 1),
        }
        | evidence_columns(ids, share, "seeds")
    )


def dug(table, *found, to_rank=250, **options):
    """The first rows held these items, where "" is a TOI with no name and None is clutter."""
    items = [*found, *[None] * (to_rank - len(found))]
    results = ["clutter" if item is None else "TOI" for item in items]
    rows = pd.DataFrame({"id": table["id"][:to_rank], "result": results, "item": items})
    return assess_list(read_dig_list(table, rows), clean_digs=0, validation_digs=0, **options)


SMALL, LARGE, NO_MATCH = ("37mm", 1.0), ("60mm", 1.0), ("37mm", None)


@pytest.mark.parametrize(
    ("matches", "found", "lack"),
    [
        ([SMALL, LARGE], ["", ""], None),
        ([SMALL], ["Projectile, 37mm, HE"], None),
        ([SMALL], [""], "too few"),
        ([SMALL, SMALL], [None, None], "too few"),
        ([SMALL, SMALL], ["60mm", "60mm"], "too few"),  # matched by a library that is too large
        ([LARGE, LARGE], ["60mm", "60mm"], "none of the smallest"),
        ([SMALL, SMALL, *[NO_MATCH] * 5], [""] * 7, "most fail"),
        ([("37mm", 0.6)] * 4, ["37mm"] * 4, "undersized"),
        ([SMALL, *[("60mm", 0.72)] * 30], [""] * 31, None),
        ([SMALL, *[("60mm", 0.5)] * 30], [""] * 31, "undersized"),
        ([("37mm", 1.6)] * 4, ["37mm"] * 4, None),
    ],
)
def test_what_confirms_the_seeds(matches, found, lack):
    verdict = dug(listed(*matches), *found)
    assert verdict.assessment.claim.controls.lack == lack
    assert verdict.may_stop == verdict.to_dict()["may_stop"] == (lack is None)
    if lack:
        assert (verdict.confidence_now, verdict.dig_to_rank) == (0, N)
        assert verdict.to_dict()["unmet"] == ["controls"]
        assert len(verdict.next_digs())
        assert all(plan["confidence_now"] == 0 for plan in verdict.to_dict()["other_goals"])


def test_the_answer_says_what_would_confirm_them_and_then_what_did():
    assert "smallest size (37mm or ISO Small)" in " ".join(str(dug(listed(LARGE), "")).split())
    assert "confirmed by 2 finds" in dug(listed(SMALL, LARGE), "", "").to_dict()["summary"]


def test_before_any_digging_the_stop_point_is_a_proposal():
    verdict = assess_list(listed(SMALL, LARGE))
    assert (verdict.decision, verdict.confidence_now) == ("continue", 0)
    assert 2 <= verdict.dig_to_rank == len(verdict.next_digs()) < N


def test_with_every_anomaly_dug_nothing_needs_confirming():
    assert dug(listed(LARGE), "60mm", to_rank=N).may_stop


def test_a_replay_knows_only_the_controls_that_were_dug_by_then():
    verdict = dug(listed(LARGE, LARGE, SMALL), "", "", "", as_of=2)
    assert verdict.assessment.claim.controls.n_controls == 2


def test_where_the_scale_is_in_doubt_only_named_items_count():
    table = listed(SMALL, SMALL)
    table.loc[0, "ranked_scale_doubt"] = "Only 2 objects match."
    assert not dug(table, "", "").may_stop
    assert dug(table, "37mm", "").may_stop


def test_a_unit_with_no_munition_finishes_on_its_planted_seeds(data):
    folder = data / "site_files/three_units"
    table, truth = pd.read_csv(folder / "SU3_list.csv"), pd.read_csv(folder / "truth.csv")
    rows = truth[truth["target_id"].isin(table["target_id"][:330])][["target_id", "result"]]
    verdict = assess_list(read_dig_list(table, rows.replace("TOI", "seed")))
    assert verdict.decision == "stop"
    assert verdict.assessment.claim.controls.by_kind == {"planted seed": 6}


def test_a_list_from_version_0_4_still_allows_its_stop(data, command):
    folder = data / "site_files/one_unit"
    for results in ("results.csv", "results-plain.csv"):
        printed = command(
            *("stop-dig", folder / "list.csv", "--results", folder / results),
            *("--seeds", folder / "seeds.csv", "--clean-digs", 20, "--validation-digs", 0),
        )
        assert printed["may_stop"]


def test_a_library_that_is_too_large_allows_no_stop(data):
    folder = data / "site_files/one_unit"
    table = analyse_survey(folder / "site.h5", library=folder / "library.bad.csv").dig_list()
    truth = pd.read_csv(folder / "truth.csv").set_index("target_id")[["result"]]
    for n_dug in (2, 10, 40, 120):
        verdict = assess_list(read_dig_list(table, truth.loc[table["target_id"][:n_dug]]))
        assert verdict.decision != "stop"
        assert (
            "Nothing on this site matches the library at its scale" in verdict.to_dict()["summary"]
        )
    assert "0.07" in verdict.to_dict()["summary"]  # near 1 / 4π


@given(st.integers(5, 390), st.integers(1, 400), st.booleans())
@settings(max_examples=25)
def test_a_clean_dig_never_removes_a_verdict_or_a_stop(to_rank, size, has_seeds):
    table = listed(*[SMALL] * 5) if has_seeds else listed(*[SMALL] * 5)[["id", "rank"]]
    table = table.assign(
        result=[*["TOI"] * 5, *["clutter"] * (to_rank - 5), *[None] * (N - to_rank)]
    )
    draw = ValidationDraw("heron", to_rank, size)
    before = assess_list(table, validation=draw)
    further = [before.digs.ids[entry] for entry in before.assessment.validation.sample]
    table.loc[table["id"].isin(further), "result"] = "clutter"
    after = assess_list(table, validation=draw)
    order = ["no verdict", "continue", "stop"]
    assert order.index(after.decision) >= order.index(before.decision)
    if has_seeds:  # whose check shows that the file is whole, however far it is dug
        table.loc[to_rank, "result"] = "clutter"
        assert order.index(assess_list(table, validation=draw).decision) >= order.index(
            after.decision
        )


def test_the_first_rank_is_no_control_if_every_seed_ranks_ahead_of_it():
    table = listed(NO_MATCH)
    share = np.append(1, np.geomspace(0.01, 1e-6, N - 1))
    assert not dug(
        table.assign(**evidence_columns(table["id"].tolist(), share, "seeds")), "37mm"
    ).may_stop


def test_a_strip_cannot_outvote_undersized_finds():
    table = listed(*[("37mm", 0.6)] * 4)
    table.loc[0, "ranked_known_items"] = json.dumps(
        [["IVS", "ISO Small", "ISO Small", 1, 0.5]] * 10
    )
    assert dug(table, *["37mm"] * 4).assessment.claim.controls.lack == "undersized"


@pytest.mark.parametrize("column", ["match_size", "ranked_library", "ranked_smallest", "depth_m"])
def test_the_seeds_do_not_outlive_a_column_that_could_withhold_the_stop(column):
    table = listed(SMALL, SMALL).assign(depth_m=0.2)
    beside = table.astype(object).where(table.notna(), None).to_dict("list")
    share = table["synthetic_ppb"].to_numpy() / 1e9
    table = table.assign(**evidence_columns(beside["id"], share, "seeds", beside))
    assert assess_list(table).assessment.claim.synthetic
    assert "columns have been removed" in assess_list(table.drop(columns=column)).file.notes[-1]
