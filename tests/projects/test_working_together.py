"""Two people, or two copies, and one project."""

import io
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dss_core import InputError
from dss_core.cli import main
from dss_core.projects import (
    accounts,
    changing_settings,
    exchange,
    members,
    mending,
    review,
    saving,
    store,
    units,
)
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Archived, Renamed
from dss_core.projects.opening import open_review
from dss_core.projects.rules import NeedsConfirming
from dss_core.projects.saving import Consent, SaveQuestion
from dss_core.projects.show import changes as questions
from dss_core.projects.show import review as view
from dss_core.projects.show.units import revisions
from dss_core.runtime import uploads
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.joining import join
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.uploaded import ListSpec

ANN, BEN, REGULATOR = Actor("Ann"), Actor("Ben"), Actor("Regulator")


def file(name, text):
    return uploads.store(name, io.BytesIO(text.encode()))


def listed(found={}, *, name="A{}", order=range(1, 601), header="id,rank,result"):  # noqa: B006
    """600 anomalies, dug to rank 100, of which the first 30 are TOI."""
    results = {n: "TOI" if n <= 30 else "clutter" for n in range(1, 101)} | found
    rows = [f"{name.format(n)},{rank},{results.get(n, '')}" for rank, n in enumerate(order, 1)]
    return ListSpec((file("list.csv", "\n".join([header, *rows])),))


def adding(spec, **results):
    rows = "".join(f"{name},{result}\n" for name, result in results.items())
    return spec.with_results(file("week.csv", f"id,result\n{rows}"))


def opened(project):
    return store.open_project(ANN, project)


def results(project):
    now = opened(project)
    digs = units.cached_reader(now)(now.latest("North")[1]).digs
    return dict(zip(digs.ids, digs.results().tolist(), strict=True))


@pytest.fixture
def north(project):
    """Saves to the unit, as someone who opened its first revision."""
    first = saving.save_revision(ANN, project, "North", listed()).id

    def save(who, spec, **options):
        return saving.save_revision(who, project, "North", spec, **{"began_from": first} | options)

    return save


@pytest.fixture
def copies(project, tmp_path, monkeypatch, data_dir):
    """Turns to another copy of the project, and merges the one that was in use into it."""

    def turn_to(name, *, merge=True, who=BEN):
        sent = tmp_path / "sent.zip"
        sent.write_bytes(exchange.export(store.open_project(ANN, project)))
        monkeypatch.setenv("UXO_DSS_DATA_DIR", str(tmp_path / name))
        return exchange.import_project(who, "sent", sent)[1] if merge else sent

    assert data_dir == tmp_path / "data"
    return turn_to


@pytest.mark.parametrize("whole_files", [False, True])
def test_two_saves_from_one_revision_keep_both_results(project, north, whole_files):
    if whole_files:
        mine, theirs = listed({101: "TOI", 103: "no contact"}), listed({102: "clutter"})
    else:
        mine, theirs = adding(listed(), A101="TOI", A103="no contact"), adding(listed(), A102="MD")
    north(ANN, mine)
    joined = north(BEN, theirs)
    assert [results(project)[f"A{n}"] for n in (101, 102, 103)] == ["TOI", "clutter", "no contact"]
    assert not units.unit_history(opened(project), "North")[-1].needs_explaining
    assert north(BEN, theirs) == joined


def test_people_saving_one_unit_at_once_lose_nothing(project, north):
    specs = [adding(listed(), **{f"A{n}": "TOI"}) for n in range(101, 105)]
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(lambda spec: north(BEN, spec).step, specs)) == [2, 3, 4, 5]
    assert [results(project)[f"A{n}"] for n in range(101, 105)] == ["TOI"] * 4


@pytest.mark.parametrize("name", ["{:04}", "={}", "1.{}"])
def test_joined_results_find_awkward_ids(project, name):
    first = saving.save_revision(ANN, project, "North", listed(name=name)).id
    for n in (110, 111):
        saving.save_revision(BEN, project, "North", listed({n: "TOI"}, name=name), began_from=first)
    assert [*results(project).values()].count("TOI") == 32
    assert results(project)[name.format(110)] == "TOI"


def test_a_list_with_no_ids_is_joined_by_rank(project):
    def ranks_only(found):
        return listed(found, name="", header="note,rank,result")

    first = saving.save_revision(ANN, project, "North", ranks_only({})).id
    for n in (110, 111):
        saving.save_revision(BEN, project, "North", ranks_only({n: "TOI"}), began_from=first)
    assert [*results(project).values()].count("TOI") == 32


def test_a_new_ranking_takes_the_results_saved_meanwhile(project, north):
    moved = [*range(1, 500), 600, *range(500, 600)]
    north(ANN, listed(order=moved))
    north(BEN, adding(listed(), A101="TOI"))
    assert ([*results(project)][499], results(project)["A101"]) == ("A600", "TOI")


@pytest.mark.parametrize(("mine_stands", "stands"), [((), "TOI"), (["A101"], "clutter")])
def test_results_that_disagree_are_asked_about(project, north, mine_stands, stands):
    theirs, mine = north(ANN, adding(listed(), A101="TOI")), adding(listed(), A101="MD", A102="MD")
    with pytest.raises(SaveQuestion) as asked:
        north(BEN, mine)
    assert [*map(questions.dispute, asked.value.clashes.disputes)] == [
        "A101: yours is clutter, and theirs is TOI"
    ]
    with pytest.raises(SaveQuestion):  # an answer holds only for the revisions that it was about
        north(BEN, mine, consent=Consent(("another",), mine_stands))
    north(BEN, mine, consent=Consent((theirs.id,), mine_stands))
    assert (results(project)["A101"], results(project)["A102"]) == (stands, "clutter")


def test_another_list_or_the_example_asks_first_and_no_dropped_toi_is_hidden(project, north):
    for other in (ListSpec(), listed(order=range(600, 0, -1)), listed(name="W{}")):
        with pytest.raises(SaveQuestion) as asked:
            north(BEN, other, began_from=None)
        assert "A29 and A30." in " ".join(questions.save_question(asked.value))
    north(BEN, other, consent=Consent(tuple(each.id for each in asked.value.heads)))
    told = revisions(units.unit_history(opened(project), "North")).rows[1][-1]
    assert told.startswith("TOI DROPPED: A1, A2") and "A29 and A30." in told


@given(*[st.lists(st.sampled_from([0, 1, 2]), min_size=6, max_size=6)] * 3)
def test_a_join_drops_no_saved_result_and_no_toi_unasked(base, saved, mine):
    blank = DigList.of([False] * 6)
    lists = [replace(blank, outcome=blank.outcome * 0 + each) for each in (base, saved, mine)]
    found = join(*lists)
    after = dict(zip(blank.ids, lists[2].results(), strict=True)) | found.results
    asked = {each.id for each in found.disputes}
    for name, theirs, ours in zip(blank.ids, saved, mine, strict=True):
        assert after[name] == "TOI" or theirs != 2
        assert after[name] != "unknown" or theirs == 0
        assert after[name] == "TOI" or name in asked or ours != 2


def test_merged_copies_join_their_results_and_agree(project, north, copies):
    copies("laptop")
    north(BEN, adding(listed(), A102="MD"))
    from_laptop = copies("data", merge=False)
    north(ANN, adding(listed(), A101="TOI"))
    kept = from_laptop.rename(from_laptop.with_name("laptop.zip"))
    copies("laptop")
    on_laptop = opened(project).latest("North")[0].id
    copies("data", merge=False)
    exchange.import_project(ANN, "laptop", kept)
    assert opened(project).latest("North")[0].id == on_laptop
    assert (results(project)["A101"], results(project)["A102"]) == ("TOI", "clutter")
    assert copies("laptop") == 0


def test_merged_copies_that_disagree_have_no_verdict_until_that_is_settled(project, north, copies):
    copies("laptop")
    north(BEN, adding(listed(), A101="MD"))
    sent = copies("data", merge=False)
    mine = north(ANN, adding(listed(), A101="TOI"))
    exchange.import_project(ANN, "sent", sent)
    assert review.unit_status(opened(project), "North") == "in conflict"
    with pytest.raises(InputError, match="disagree"):
        review.submit(ANN, project, "North")
    spec, began = adding(listed(), A101="TOI"), mine.id
    with pytest.raises(SaveQuestion) as asked:
        north(ANN, spec, began_from=began)
    heads = tuple(each.id for each in asked.value.heads)
    north(ANN, spec, began_from=began, consent=Consent(heads, ["A101"]))
    assert review.unit_status(opened(project), "North") == "not submitted"
    assert results(project)["A101"] == "TOI"


def test_conflicting_decisions_show_on_both_copies(project, north, copies):
    review.submit(ANN, project, "North")
    copies("laptop")
    open_review(REGULATOR, project).decide(REGULATOR, "accepted", "Fine.")
    sent = copies("data", merge=False)
    open_review(REGULATOR, project).decide(REGULATOR, "returned", "Dig on.")
    exchange.import_project(ANN, "sent", sent)
    here = review.unit_status(opened(project), "North")
    copies("laptop")
    assert here == review.unit_status(opened(project), "North") == "disputed"


def test_a_mistaken_save_can_be_withdrawn(project, north, copies, capsys):
    review.submit(ANN, project, "North")
    open_review(REGULATOR, project).decide(REGULATOR, "accepted", "Fine.")
    mistake = north(BEN, adding(listed(), A300="TOI")).id
    assert view.claims(open_review(ANN, project), [])[0].title == "North: Overtaken by a new TOI"
    sent = copies("data", merge=False)
    assert main(["verify", str(sent)]) == 0
    assert "OVERTAKEN by new TOI: A300" in " ".join(capsys.readouterr().out.split())

    with pytest.raises(InputError, match="reason"):
        mending.withdraw(BEN, project, mistake, " ")
    mending.withdraw(BEN, project, mistake, "West's results.")
    assert review.unit_status(opened(project), "North") == "accepted"
    assert results(project)["A300"] == "unknown"
    assert "A300" in view.claims(open_review(ANN, project), [])[0].warnings[0]
    assert "West's" in revisions(units.unit_history(opened(project), "North")).rows[1][-1]
    with pytest.raises(InputError, match="only revision"):
        mending.withdraw(BEN, project, opened(project).latest("North")[0].id, "All of it.")

    mending.restore(BEN, project, mistake, "It was ours after all.")
    assert review.unit_status(opened(project), "North") == "overtaken"


def test_a_withdrawn_revisions_results_do_not_come_back_with_a_save(project, north):
    wrong = listed(dict.fromkeys(range(101, 400), "clutter"))
    mistake = north(ANN, wrong).id
    mending.withdraw(ANN, project, mistake, "Predictions, not digs.")
    later = north(BEN, adding(wrong, A400="MD"), began_from=mistake).id
    assert 600 - [*results(project).values()].count("unknown") == 101
    north(BEN, adding(listed(), A401="TOI"))
    with pytest.raises(NeedsConfirming, match="Revision 4 builds on"):
        mending.withdraw(ANN, project, later, "Wrong too.")
    with pytest.raises(NeedsConfirming, match="drops these TOI: A401"):
        mending.restore(ANN, project, later, "That one was right.")


def test_a_toi_that_another_has_taken_back_is_asked_about(project, north):
    first = opened(project).latest("North")[0].id
    spec = adding(listed(), A101="TOI")
    mine = north(ANN, spec).id
    mending.restore(BEN, project, first, "A mistake.", confirmed=True)
    with pytest.raises(SaveQuestion):
        north(ANN, adding(spec, A102="MD"), began_from=mine)


def test_a_changed_list_is_not_overruled_unasked(project, north):
    north(ANN, listed(order=[*range(1, 500), 600, *range(500, 600)]))
    with pytest.raises(SaveQuestion, match="overrule") as asked:
        north(BEN, listed({101: "clutter"}), began_from=None)
    assert asked.value.clashes.rankings_clash
    with pytest.raises(SaveQuestion) as asked:
        north(BEN, listed(order=range(1, 901)), began_from=opened(project).latest("North")[0].id)
    assert asked.value.clashes.sizes == (600, 900)


def test_a_mark_on_a_planted_seed_is_joined(project, north):
    marked = listed().files[0].source().content.decode().replace("result", "result,seed")
    north(ANN, ListSpec((file("list.csv", marked.replace("A400,400,", "A400,400,,yes")),)))
    north(BEN, adding(listed(), A101="MD"))
    now = opened(project)
    digs = units.cached_reader(now)(now.latest("North")[1]).digs
    assert (digs.seed.sum(), digs.dug.sum()) == (1, 101)


def test_one_click_does_not_undo_an_acceptance(project, north):
    review.submit(ANN, project, "North")
    accepted = open_review(REGULATOR, project)
    accepted.decide(REGULATOR, "accepted", "Fine.")
    with pytest.raises(InputError, match="already accepted"):
        review.submit(ANN, project, "North", confirmed=True)
    with pytest.raises(NeedsConfirming):
        accepted.supply_seed(REGULATOR, "heron")
    north(ANN, adding(listed(), A101="MD"))
    with pytest.raises(NeedsConfirming):
        review.submit(ANN, project, "North")
    review.submit(ANN, project, "North", confirmed=True)
    assert review.unit_status(opened(project), "North") == "submitted"


def test_a_stale_form_changes_only_what_was_edited(project):
    def change(who, **wanted):
        changing_settings.change(who, project, shown=StopSettings(), wanted=StopSettings(**wanted))

    change(ANN, confidence=0.99)
    change(BEN, cost_per_dig=200)
    assert opened(project).settings == StopSettings(confidence=0.99, cost_per_dig=200)
    with pytest.raises(changing_settings.SettingsClash) as clash:
        change(BEN, confidence=0.9)
    assert "Ann (name as typed) changed “Confidence” to 0.99" in questions.setting_changed(
        clash.value.changes[0]
    )


def test_a_project_is_made_once_and_can_be_renamed_and_archived(project, north, copies):
    with pytest.raises(InputError, match="already a project"):
        store.create(ANN, " range")
    other = store.create(ANN, "Other").id
    store.append(ANN, project, Renamed("South"))
    assert store.last_worked_on(ANN) == project
    store.append(ANN, project, Archived(True))
    assert (store.names(ANN), store.last_worked_on(ANN)) == ({other: "Other"}, other)
    with pytest.raises(InputError, match="archived"):
        north(ANN, listed({101: "TOI"}))
    copies("laptop")
    assert store.names(ANN, archived=True) == {project: "South"}
    store.append(ANN, project, Archived(False))
    north(ANN, listed({101: "TOI"}))
    assert results(project)["A101"] == "TOI"


def sign_in(name):
    return accounts.SignIn()(name, "a long password")


def test_a_regulator_with_an_account_reviews_what_they_import(project, north, copies):
    review.submit(ANN, project, "North")
    first = copies("data", merge=False)
    first = first.rename(first.with_name("first.zip"))
    north(ANN, adding(listed(), A101="MD"))
    second = copies("office", merge=False)
    accounts.add("regulator", "a long password")
    who = accounts.resume(sign_in("regulator"))
    assert members.roles(exchange.import_project(who, "first", first)[0]) == {who.name: "regulator"}
    open_review(who, project).supply_seed(who, "heron")
    open_review(who, project).decide(who, "returned", "Dig the sample.")
    assert exchange.import_project(who, "second", second)[1] == 1


def test_a_session_ends_on_the_server(monkeypatch):
    accounts.add("ann", "a long password")
    first, second = sign_in("ann"), sign_in("ann")
    accounts.sign_out(first)
    assert (accounts.resume(first), accounts.resume(second).name) == (None, "ann")
    later = time.time() + 12.01 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert accounts.resume(second) is None
