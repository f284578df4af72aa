import io

import pytest

from dss_core.projects import store
from dss_core.projects import units as projects
from dss_core.projects.accounts import Actor
from dss_core.runtime import uploads
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.uploaded import ListSpec


@pytest.fixture
def project():
    return store.create(Actor("Analyst"), "Range").id


@pytest.fixture
def save(project):
    """Save the example list, dug to a rank and then edited, as a revision of one unit."""

    def run(rank, edit=lambda text: text, actor=Actor("Analyst")):  # noqa: B008
        text = edit(example_dig_list(rank).content.decode())
        return projects.save_revision(
            actor,
            project,
            "North",
            ListSpec((uploads.store("list.csv", io.BytesIO(text.encode())),)),
        )

    return run
