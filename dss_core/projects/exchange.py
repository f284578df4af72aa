"""A whole project as one ZIP file: project.json, and each stored file under its SHA-256."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import msgspec
import sqlalchemy as sa
from msgspec import structs

from dss_core.errors import InputError
from dss_core.projects import members, rules, saving, store
from dss_core.projects.accounts import Actor
from dss_core.projects.database import FORMAT, projects, transaction
from dss_core.projects.history import (
    Decision,
    Entry,
    Project,
    Renamed,
    Revision,
    Role,
    Seed,
    Settings,
    Submission,
    Withdrawal,
    files_of,
    in_order,
)
from dss_core.projects.upgrades import upgraded
from dss_core.stopdig.settings import StopSettings
from dss_core.tables.reading import MAX_BYTES
from dss_core.tables.workbooks import ZIP_ERRORS

_INDEX = "project.json"
_MAX_INDEX_BYTES, _MAX_UNPACKED_BYTES = 100_000_000, 2_000_000_000


class _Header(msgspec.Struct):
    format: int


class _Index(_Header):
    id: str
    name: str
    entries: list[Entry]


def export_name(project: Project) -> str:
    return f"{project.name}.uxodss.zip"


def export(project: Project) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            _INDEX,
            msgspec.json.format(
                msgspec.json.encode(_Index(FORMAT, project.id, project.name, project.entries))
            ),
        )
        for sha256 in project.hashes:
            archive.writestr(f"files/{sha256}", store.content(project, sha256))
    return content.getvalue()


@dataclass(frozen=True)
class Export:
    name: str
    project: Project
    archive: "_Archive"

    def content(self, sha256: str) -> bytes:
        content = _unpack(self.name, self.archive, f"files/{sha256}", MAX_BYTES)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise InputError(
                f"{self.name} has been altered: a file in it no longer has the SHA-256 {sha256}."
            )
        return content


class _Archive(zipfile.ZipFile):
    @cached_property
    def parts(self) -> dict[str, zipfile.ZipInfo]:
        """By their paths from the index. Zipping an export again may put them in a folder."""
        by_path = {each.filename.replace("\\", "/"): each for each in self.infolist()}
        roots = [path.removesuffix(_INDEX) for path in by_path if path.split("/")[-1] == _INDEX]
        if len(roots) != 1:
            raise ValueError(f"it holds {len(roots)} files named {_INDEX}, and needs one")
        return {path.removeprefix(roots[0]): each for path, each in by_path.items()}


def _unpack(name: str, archive: _Archive, part: str, most_bytes: int) -> bytes:
    try:
        info = archive.parts[part]
        if info.file_size <= most_bytes and info.compress_type in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            with archive.open(info) as stream:
                return stream.read(info.file_size)  # a bounded read, whatever the data unpack to
    except ZIP_ERRORS as error:
        raise InputError(f"{name} is not a complete project file ({error}).") from error
    raise InputError(
        f"{name} holds a part that unpacks to more than {most_bytes // 10**6} MB, "
        "or is packed in another way."
    )


@contextmanager
def open_export(name: str, path: Path) -> Iterator[Export]:
    try:
        archive = _Archive(path)
    except ZIP_ERRORS as error:
        raise InputError(f"{name} is not a complete project file ({error}).") from error
    with archive:
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to more than {_MAX_UNPACKED_BYTES // 10**9} GB, "
                "which is the limit."
            )
        index = _read_index(name, _unpack(name, archive, _INDEX, _MAX_INDEX_BYTES))
        project = Project(index.id, index.name, in_order(index.entries))
        _check(name, project)
        yield Export(name, project, archive)


def _read_index(name: str, text: bytes) -> _Index:
    try:
        found = msgspec.json.decode(text, type=_Header).format
        if not 1 <= found <= FORMAT:
            raise InputError(
                f"{name} has format {found}, and this uxo-dss reads formats 1 to {FORMAT}. "
                "Upgrade it."
            )
        data = msgspec.json.decode(text)
        data["entries"] = [upgraded(entry, found) for entry in data["entries"]]
        return msgspec.convert(data, _Index)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{name} is not a valid project file: {error!r}.") from error


def _check(name: str, project: Project) -> None:
    ids = [project.id, *(entry.id for entry in project.entries)]
    if len(set(ids)) < len(ids) or not all(re.fullmatch("[0-9a-f]{32}", each) for each in ids):
        raise InputError(f"{name} is not a valid project file: its IDs are malformed or repeat.")
    for entry in project.entries:
        rules.check_not_own(project, entry)
        event = entry.event
        if not _is_well_formed(project, entry):
            raise InputError(
                f"{name} is not a valid project file: its entry of {entry.at} is malformed."
            )
        if (
            isinstance(event, Submission)
            and project.find(Revision, event.revision_id)[1] != event.revision
        ):
            raise InputError(
                f"{name} has been altered: a submission differs from the revision that it names."
            )


def _is_well_formed(project: Project, entry: Entry) -> bool:
    match entry.event:
        case Revision(unit=unit, files=files, parents=parents):
            earlier = {each.id for each, _ in project.revisions(unit) if each.step < entry.step}
            return bool(files) and {*(parents or ())} <= earlier
        case Withdrawal(revision_id=revision_id):
            return any(each.id == revision_id for each, _ in project.of(Revision))
        case Settings(changed=changed):
            return {*(changed or ())} <= {each.name for each in fields(StopSettings)}
        case Renamed(name=new_name):
            return 0 < len(new_name) <= rules.MAX_NAME
    return True


def import_project(actor: Actor, name: str, path: Path) -> tuple[Project, int]:
    """Add the project, or merge it into our copy. Returns it, and how many entries were new."""
    with open_export(name, path) as theirs, transaction(write=True) as connection:
        project_id = theirs.project.id
        if connection.scalar(sa.select(projects.c.id).where(projects.c.id == project_id)):
            ours = store.load(connection, actor, project_id)
        else:
            role = _role_of_importer(actor, theirs.project)
            ours = store.found_project(connection, actor, project_id, theirs.project.name, role)
        new = _new_entries(actor, ours, theirs)
        _check_roles(name, ours, members.roles_in(connection, project_id), new)
        merged = store.insert(connection, ours, new, theirs.content)
    for entry, contents in saving.joins_after_a_merge(merged):
        with transaction(write=True) as connection:
            merged = store.load(connection, actor, project_id)
            if all(each.id != entry.id for each in merged.entries):
                merged = store.insert(connection, merged, [entry], contents.__getitem__)
    return merged, len(new)


def _role_of_importer(actor: Actor, project: Project) -> Role:
    """Someone who is sent a submission, and has done none of the work, is there to review it."""
    workers = {entry.author for entry in project.entries if files_of(entry.event)}
    has_worked = any(rules.is_same_name(actor.name, each) for each in workers)
    return "regulator" if project.of(Submission) and not has_worked else "manager"


def _new_entries(actor: Actor, ours: Project, theirs: Export) -> list[Entry]:
    known, new = {entry.id: entry for entry in ours.entries}, []
    for entry in theirs.project.entries:
        if entry.id not in known:
            importer = rules.checked_text("Your name", actor.name)
            new.append(structs.replace(entry, imported_by=importer))
        elif structs.replace(entry, imported_by=known[entry.id].imported_by) != known[entry.id]:
            raise InputError(
                f"{theirs.name} tells the history differently: its entry of {entry.at} is not "
                "ours. Nothing was imported."
            )
    return new


def _check_roles(name: str, ours: Project, roles: dict[str, Role], new: list[Entry]) -> None:
    if members.is_a_regulators_copy(roles):
        return
    if ours.role == "regulator":
        raise InputError("A regulator cannot merge data into a project that others work on here.")
    if "regulator" in roles.values() and any(isinstance(e.event, Seed | Decision) for e in new):
        raise InputError(
            f"{name} holds a reviewer's key or decision. This project's regulator has an "
            "account here, and must sign in to give those."
        )
