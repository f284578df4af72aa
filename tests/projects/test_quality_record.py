"""A project keeps the ranking's record, the register, the finds and the reasons."""

import io
import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from dss_core import InputError, Scenario, Target
from dss_core.cli import main
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.projects import exchange, mending, rankings, review, saving, store, units
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Revision, SavedScenario
from dss_core.projects.opening import open_review
from dss_core.projects.show.changes import save_question
from dss_core.projects.show.review import withdrawn_finds
from dss_core.projects.show.units import revisions
from dss_core.runtime import uploads
from dss_core.stopdig import uploaded
from dss_core.stopdig.formats.choices import Correction
from dss_core.stopdig.uploaded import ListSpec

ANALYST, COLLEAGUE = Actor("Analyst"), Actor("Colleague")
FORMAT_4, FORMAT_5 = (Path(__file__).parent / f"format_{n}" for n in (4, 5))
SITE = Scenario([Target("37mm", 8, (0.05, 0.2))], [Target("fragments", 32, (0.02, 0.2))])
HEAT = Correction("A warm afternoon", "Measured again")


def stored(name, text):
    return uploads.store(name, io.BytesIO(text.encode()))


def saying(spec, **said):
    return replace(spec, choices=replace(spec.choices, **said))


@pytest.fixture
def ranked(command, tmp_path):
    """A list with its record, and its IDs in order."""
    site, listed, record = (tmp_path / name for name in ("site.h5", "list.csv", "record.json"))
    write_soundings(SimulatedSite.of(SITE), site)
    command(
        *("classify", site, "--item", "37mm", "--ranking", "L123", "--threshold", 20),
        *("--dig-list", listed, "--record", record),
    )
    spec = ListSpec(
        files=(stored(listed.name, listed.read_text()),),
        ranking=stored(record.name, record.read_text()),
    )
    return spec, uploaded.dig_file(spec).digs.ids


def test_two_saves_from_one_revision_keep_each_ones_papers(project, ranked):
    spec, ids = ranked
    first = saving.save_revision(ANALYST, project, "North", spec)
    theirs = spec.with_results(stored("a.csv", f"id,result,item,depth (m)\n{ids[0]},UXO,105mm,.3"))
    theirs = replace(theirs, register=stored("seeds.csv", f"target_id,type\n{ids[2]},37mm"))
    theirs = saying(theirs, corrections={"drift": HEAT})
    saving.save_revision(COLLEAGUE, project, "North", theirs, began_from=first.id)

    mine = spec.with_results(stored("b.csv", f"id,result,item\n{ids[1]},UXO,81mm"))
    mine = saying(mine, excused_types={"81mm": "It was carried here."})
    joined = saving.save_revision(ANALYST, project, "North", mine, began_from=first.id).event

    assert (joined.register, joined.ranking) == (theirs.register, spec.ranking)
    assert joined.choices.corrections == {"drift": HEAT}
    assert joined.choices.excused_types == mine.choices.excused_types
    file = uploaded.dig_file(units.spec_of(store.open_project(ANALYST, project), joined))
    assert sorted(each.item for each in file.finds) == ["105mm", "81mm"]
    assert next(each.depth_m for each in file.finds if each.item == "105mm") == 0.3


@pytest.fixture
def begun(project):
    """Saves changes to one first revision, in which A1 is a 37mm and A2 a seed's anomaly."""
    rows = "".join(f"A{n},{n},{5 * n},0,{'37mm' * (n == 1)}\n" for n in range(1, 41))
    spec = ListSpec(
        files=(
            stored("list.csv", f"id,rank,easting,northing,ranked_library\n{rows}"),
            stored("first.csv", "id,result,item\nA1,UXO,37mm\nA2,UXO,"),
        ),
        register=stored("seeds.csv", "seed,type,easting,northing\nQC-1,Small ISO,10,0"),
    )
    first = saving.save_revision(ANALYST, project, "North", spec).id

    def save(changed, **more):
        entry = saving.save_revision(ANALYST, project, "North", changed, began_from=first, **more)
        return uploaded.dig_file(units.spec_of(store.open_project(ANALYST, project), entry.event))

    return spec, save


@pytest.mark.parametrize("row", ["A1,UXO,105mm", "A2,UXO,105mm", "QA-1,seed,"])
@pytest.mark.parametrize("order", [1, -1])
def test_what_withholds_a_stop_survives_a_join(begun, row, order):
    spec, save = begun
    texts = [f"id,result,item\n{row}", "id,result\nA9,frag"]
    alone = uploaded.dig_file(spec.with_results(stored("a.csv", texts[0]))).safeguards
    *_, joined = [save(spec.with_results(stored("a.csv", text))) for text in texts[::order]]
    assert alone.foreign_finds or len(alone.seeds) == 2
    assert (joined.safeguards.foreign_finds, alone.lost_in(joined.safeguards)) == (
        alone.foreign_finds,
        [],
    )


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("QC-1", "QC-2", "the seed QC-1"),
        ("ISO,10", "ISO,15", "the place of the seed QC-1"),
        ("ranked_library", "remark", "the list's library"),
    ],
)
def test_it_is_dropped_only_when_asked_and_the_history_says_so(begun, project, old, new, lost):
    spec, save = begun

    def edited(upload):
        return stored(upload.name, upload.source().text().replace(old, new))

    changed = replace(spec, files=(*map(edited, spec.files),), register=edited(spec.register))
    with pytest.raises(saving.SaveQuestion) as asked:
        save(changed)
    assert f"The record would lose {lost}." in save_question(asked.value)
    save(changed, consent=saving.Consent(tuple(each.id for each in asked.value.heads)))
    steps = units.unit_history(store.open_project(ANALYST, project), "North")
    assert steps[-1].needs_explaining
    assert f"DROPPED from the record: {lost}." in revisions(steps).rows[-1][-1]


def test_a_review_names_the_seed_that_a_withdrawal_took_away(begun, project):
    spec, save = begun
    register = spec.register.source().text() + "\nQA-7,37mm,60,30"
    save(replace(spec, register=stored("seeds.csv", register)))
    latest, _ = store.open_project(ANALYST, project).latest("North")
    mending.withdraw(ANALYST, project, latest.id, "The wrong register.")
    opened = store.open_project(ANALYST, project)
    submitted = review.Review(opened, latest, review.freeze(opened, "North"))
    assert "checks that this claim leaves out: the seed QA-7." in withdrawn_finds(submitted)


def test_ranking_again_keeps_results_that_were_typed_into_the_list():
    header = "id,rank,result,found_item,found_depth_m,ranked_library\n"
    dug = stored("a.csv", f"{header}A,1,UXO,105mm,0.3,37mm\nB,2,no find,,,\nC,3,,,,\nD,4,,,,")
    fresh = stored("b.csv", f"{header}D,1,,,,37mm\nC,2,,,,\nB,3,,,,\nA,4,,,,")
    spec = ListSpec((dug, stored("c.csv", "id,result\nC,frag")))
    file = uploaded.dig_file(spec.ranked_again(fresh, stored("record.json", "{}")))
    assert file.digs.results().tolist() == ["unknown", "clutter", "no contact", "TOI"]
    assert [(each.item, each.depth_m, each.is_foreign) for each in file.finds] == [
        ("105mm", 0.3, True)
    ]


def test_verify_repeats_a_ranking_from_its_soundings_and_no_others(
    project, ranked, tmp_path, capsys, refusal
):
    spec, _ = ranked
    saving.save_revision(ANALYST, project, "North", spec)
    with pytest.raises(InputError, match="a cause and a correction"):
        review.submit(ANALYST, project, "North")
    (first, _), *_ = store.open_project(ANALYST, project).of(Revision)
    excused = saying(spec, corrections={"coherence": HEAT, "offset": HEAT})
    saving.save_revision(ANALYST, project, "North", excused, began_from=first.id)
    review.submit(ANALYST, project, "North")
    (sent := tmp_path / "sent.zip").write_bytes(
        exchange.export(store.open_project(ANALYST, project))
    )

    assert main(["verify", str(sent), "--soundings", str(tmp_path / "site.h5"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rankings"] == {spec.ranking.sha256: True}
    write_soundings(SimulatedSite.of(SITE, seed=1), tmp_path / "other.h5")
    assert "No ranking in Range" in refusal("verify", sent, "--soundings", tmp_path / "other.h5")


@pytest.mark.parametrize("name", ["projects.db", "project.zip"])
def test_format_4_opens_whole(name, data_dir):
    """The fixtures were written by version 0.4.0, and are never written again."""
    if name == "projects.db":
        data_dir.mkdir()
        shutil.copy(FORMAT_4 / name, data_dir)
    else:
        exchange.import_project(ANALYST, name, FORMAT_4 / name)
    (project_id,) = store.names(ANALYST)
    opened = open_review(ANALYST, project_id)
    revision, today = opened.submission.revision, opened.recompute()
    # Method 4 took the undug anomalies before the analyst's stop for clutter.
    assert [each.figure for each in today.differences] == ["analyst_stop confidence"]
    assert revision.choices.corrections["drift"] == HEAT
    assert revision.choices.excused_types == {"105mm": "It was carried here."}
    assert today.verdict.seeds()["seed"].tolist() == ["QC-1"]
    assert today.verdict.finds()["depth_m"].tolist() == [0.3, 0.1]

    record = rankings.record_of(revision, partial(store.content, opened.project))
    decided = record.recipe.decisions
    assert rankings.is_record_of(record, today.verdict.digs)
    assert ([each.reason for each in decided.overrides], decided.threshold) == (["A crater"], 20)
    assert len(record.library) == len(decided.additions) + 1 == 2
    ((_, saved),) = opened.project.of(SavedScenario)
    assert saved.scenario.features == "classifier"


@pytest.mark.parametrize("name", ["projects.db", "project.zip"])
def test_format_5_opens_whole(name, data_dir):
    """The fixtures were written by version 0.5.0, and are never written again."""
    if name == "projects.db":
        data_dir.mkdir()
        shutil.copy(FORMAT_5 / name, data_dir)
    else:
        exchange.import_project(ANALYST, name, FORMAT_5 / name)
    (project_id,) = store.names(ANALYST)
    opened = open_review(ANALYST, project_id)
    claim, today = opened.submission.claim, opened.recompute()
    assert today.is_reproduced
    assert (claim.controls.lack, len(claim.unresolved)) == (None, 1)
    assert "holes" in claim.unmet
    assert today.verdict.holes()["explanation"].dropna().tolist() == ["Dug from the next hole"]

    record = rankings.record_of(opened.submission.revision, partial(store.content, opened.project))
    assert [each.what for each in record.recipe.repairs] == ["multiply all by -1"]
    assert {*record.head.likely} < {*record.head.to_dig}


def test_two_saves_keep_each_ones_explanations(project, ranked):
    spec, ids = ranked
    first = saving.save_revision(ANALYST, project, "North", spec)
    for who, name in ((COLLEAGUE, ids[0]), (ANALYST, ids[1])):
        said = saying(spec, explained_holes={name: "Dug from the next hole"})
        joined = saving.save_revision(who, project, "North", said, began_from=first.id).event
    assert {*joined.choices.explained_holes} == {*ids[:2]}
