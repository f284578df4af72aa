"""A project's settings, when several people change them."""

from dataclasses import dataclass, fields
from itertools import pairwise

from dss_core.errors import InputError
from dss_core.projects import rules, store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Entry, Project, Settings
from dss_core.stopdig.settings import StopSettings


@dataclass(frozen=True)
class Change:
    entry: Entry
    name: str  # of the field in StopSettings
    before: object
    after: object


class SettingsClash(InputError):
    def __init__(self, changes: list[Change]) -> None:
        super().__init__("Someone else has changed the same settings. Nothing was saved.")
        self.changes = changes


def changes(project: Project) -> list[Change]:
    """The oldest first."""
    return [
        Change(entry, name, getattr(before, name), getattr(after, name))
        for (entry, _), (before, after) in zip(
            project.of(Settings), pairwise(project.all_settings), strict=True
        )
        for name in _differing(before, after)
    ]


def change(actor: Actor, project_id: str, *, shown: StopSettings, wanted: StopSettings) -> None:
    """Change only the settings in which `wanted` differs from those that the user was `shown`."""
    project = store.open_project(actor, project_id)
    rules.check_may_add(project, Settings)
    still_to_change = _differing(project.settings, wanted)
    mine = [name for name in _differing(shown, wanted) if name in still_to_change]
    if clashing := [name for name in _differing(shown, project.settings) if name in mine]:
        last = {each.name: each for each in changes(project)}
        raise SettingsClash([last[name] for name in clashing if name in last])
    if mine:
        store.append(actor, project_id, Settings(wanted, changed=tuple(mine)))


def _differing(first: StopSettings, second: StopSettings) -> list[str]:
    names = [each.name for each in fields(StopSettings)]
    return [name for name in names if getattr(first, name) != getattr(second, name)]
