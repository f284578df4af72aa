"""A shared server, seen by a signed-out user, an outsider and a regulator."""

import io
import json
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect
from serving import serving, tab, upload

from dss_core import InputError
from dss_core.projects import accounts, members, review, saving, store
from dss_core.projects.history import Decision, Submission
from dss_core.runtime import uploads
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.uploaded import ListSpec

PASSWORD, SECRET_ID = "correct horse battery", "CLASSIFIED-"


@pytest.fixture
def site(data_dir):
    people = {}
    for name in ("analyst", "regulator", "outsider"):
        accounts.add(name, PASSWORD)
        people[name] = accounts.resume(accounts.SignIn()(name, PASSWORD))
    project = store.create(people["analyst"], "Hidden range").id
    store.create(people["outsider"], "Other range")
    members.set_role(people["analyst"], project, "regulator", "regulator")
    content = example_dig_list(300).content.replace(b"EX-", SECRET_ID.encode())
    saving.save_revision(
        people["analyst"],
        project,
        "Hidden unit",
        ListSpec((uploads.store("list.csv", io.BytesIO(content)),)),
    )
    review.submit(people["analyst"], project, "Hidden unit")
    with serving(data_dir) as address:
        yield address, project, people


def session_of(address, name, password=PASSWORD):
    session = requests.Session()
    session.trust_env = False
    session.reply = session.post(
        f"{address}/sign-in", {"name": name, "password": password}, allow_redirects=False
    )
    return session


def test_signed_out_users_reach_nothing(site):
    address, _, _ = site
    member, stranger = session_of(address, "analyst"), session_of(address, "analyst", "wrong")
    assert (member.reply.status_code, stranger.reply.status_code) == (302, 401)
    assert {"HttpOnly", "SameSite=Lax"} <= set(member.reply.headers["Set-Cookie"].split("; "))
    for path in ("/", "/projects", "/review?id=1", "/anything"):
        assert urlsplit(stranger.get(address + path).url).path == "/sign-in"
    for path in ("/_dash-layout", "/_dash-dependencies", "/_reload-hash"):
        assert stranger.get(address + path).status_code == 401
    assert stranger.post(f"{address}/upload", b"x").status_code == 401
    callbacks = member.get(f"{address}/_dash-dependencies").json()
    assert len(callbacks) > 60
    for each in callbacks:
        assert stranger.post(f"{address}/_dash-update-component", json=each).status_code == 401

    accounts.set_password("analyst", "another long password")
    assert member.get(f"{address}/_dash-layout").status_code == 401
    replies = [session_of(address, "regulator", "wrong").reply.text for _ in range(5)]
    assert "is wrong" in replies[-1]
    assert "Too many attempts" in session_of(address, "regulator").reply.text


def test_a_members_requests_give_an_outsider_nothing(site, open_page, tmp_path):
    """Record all that a member's browser sends, then send it again as someone else."""
    address, project, people = site
    page, sent = open_page(address), []
    page.on(
        "request",
        lambda request: "_dash-update-component" in request.url and sent.append(request.post_data),
    )
    page.goto("/projects")
    page.get_by_label("Name").fill("analyst")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#project-overview")).to_contain_text("Hidden unit")
    for name, control in (
        ("Settings", "#settings-save"),
        ("Name and members", "#member-set"),
        ("One survey unit", "#unit-submit"),
    ):
        tab(page, name)
        page.click(control)
    with page.expect_download():
        page.click("#project-export")
    page.click("#unit-open")
    tab(page, "Anomalies")
    expect(page.locator("#anomaly-grid")).to_contain_text(SECRET_ID)
    for control in ("#stop-next-csv", "#stop-pdf", "#anomaly-csv"):
        with page.expect_download():
            page.click(control)
    (tmp_path / "more.csv").write_text(f"id,result\n{SECRET_ID}0001,frag\n")
    upload(page, "results-upload", tmp_path / "more.csv")
    expect(page.locator("#dig-files")).to_contain_text("more.csv")
    page.get_by_role("button", name="Save to a project").click()
    page.click("#stop-to-project")
    expect(page.locator("#stop-saved")).to_contain_text("Saved")
    tab(page, "Sites like mine")
    page.click("#like-mine-start")
    expect(page.locator("#like-mine-results")).to_contain_text("Stated against achieved")
    page.click("#like-mine-cancel")
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.locator("#review-accepted")).to_be_disabled()
    page.click("#review-recompute")
    expect(page.locator("#review-recomputed")).to_contain_text("reproduced")
    for control in ("#review-pdf", "#review-export"):
        with page.expect_download():
            page.click(control)
    copied = {each["name"]: each["value"] for each in page.context.cookies()}
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0
    thief = session_of(address, "nobody")
    assert thief.get(f"{address}/_dash-layout", cookies=copied).status_code == 401

    def replay(name, bodies):
        session = session_of(address, name)
        return "".join(
            session.post(f"{address}/_dash-update-component", json=json.loads(body)).text
            for body in bodies
        )

    before = store.open_project(people["analyst"], project).entries
    told = replay("outsider", sent)
    for leak in (
        SECRET_ID,
        "Hidden range",
        "Hidden unit",
        '"base64"',
        "Stated against",
        "in 320 of",
    ):
        assert leak not in told
    assert "cannot do that" in replay("regulator", sent)
    acceptance = next(body for body in sent if "review-recompute.n_clicks" in body)
    assert "Hidden" not in replay("outsider", [acceptance])
    assert store.open_project(people["analyst"], project).entries == before


def test_roles(site):
    _, project, people = site
    submission = store.open_project(people["analyst"], project).of(Submission)[0][0].id
    for name, message in (("analyst", "cannot do that"), ("outsider", "not a member")):
        with pytest.raises(InputError, match=message):
            store.append(people[name], project, Decision(submission, "accepted", "Fine."))
    with pytest.raises(InputError, match="Only a manager"):
        members.set_role(people["regulator"], project, "regulator", "manager")
    members.set_role(people["analyst"], project, "outsider", "manager")
    members.set_role(people["analyst"], project, "analyst", "regulator")
    with pytest.raises(InputError, match="made this submission"):
        store.append(people["analyst"], project, Decision(submission, "accepted", "Fine."))
    assert store.names(accounts.Actor("no account")) == {}


def test_behind_a_proxy(data_dir, refusal):
    assert "users add" in refusal("serve", "--public-url", "https://uxo.example")
    accounts.add("analyst", PASSWORD)
    with (
        serving(data_dir, "--public-url", "https://uxo.example:443") as address,
        requests.Session() as session,
    ):
        session.trust_env = False
        headers = {"Host": "uxo.example", "Origin": "https://uxo.example"}
        form = {"name": "analyst", "password": PASSWORD}
        reply = session.post(
            f"{address}/sign-in?next=//other.example", form, headers=headers, allow_redirects=False
        )
        assert (reply.headers["Location"], "Secure" in reply.headers["Set-Cookie"]) == ("/", True)
        assert session.get(address, headers={"Host": "other.example"}).status_code == 403
