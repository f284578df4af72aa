import io

import pytest

from dss_core.projects import saving, store
from dss_core.projects.accounts import Actor
from dss_core.runtime import uploads
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.uploaded import ListSpec


@pytest.fixture
def project():
    return store.create(Actor("Analyst"), "Range").id


@pytest.fixture
def save(project):
    """Save the example list, dug to a rank and then edited, over whatever one unit holds."""

    def run(rank, edit=lambda text: text, actor=Actor("Analyst")):  # noqa: B008
        text = edit(example_dig_list(rank).content.decode())
        spec = ListSpec((uploads.store("list.csv", io.BytesIO(text.encode())),))
        heads = store.open_project(actor, project).lineage("North").heads
        consent = saving.Consent(heads, [line.split(",")[0] for line in text.splitlines()])
        return saving.save_revision(
            actor, project, "North", spec, began_from=next(iter(heads), None), consent=consent
        )

    return run
