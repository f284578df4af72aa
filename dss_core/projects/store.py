"""Reading and adding to projects. Every function checks the actor's role, and applies the rules."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

import msgspec
import sqlalchemy as sa

from dss_core.errors import InputError
from dss_core.projects.accounts import Actor
from dss_core.projects.database import entries, files, members, projects, transaction, users
from dss_core.projects.history import AnyEvent, Entry, Project, Renamed, Role, files_of, in_order
from dss_core.projects.rules import check_new, checked_text, is_same_name


def _visible(connection: sa.Connection, actor: Actor) -> sa.Select:
    if actor.user_id is None and not connection.scalar(sa.select(users.c.id).limit(1)):
        return sa.select(projects, sa.null().label("role"))
    own = (members.c.project == projects.c.id) & (members.c.user == actor.user_id)
    return sa.select(projects, members.c.role).join(members, own)


def names(actor: Actor, *, archived: bool = False) -> dict[str, str]:
    """Of the projects that the actor may open, by ID."""
    with transaction() as connection:
        wanted = _visible(connection, actor).where(projects.c.archived == archived)
        return {row.id: row.name for row in connection.execute(wanted.order_by(projects.c.name))}


def name_of(actor: Actor, project_id: str) -> str | None:
    """None unless the actor may open it."""
    with transaction() as connection:
        wanted = _visible(connection, actor).where(projects.c.id == project_id)
        row = connection.execute(wanted).first()
    return row.name if row else None


def last_worked_on(actor: Actor) -> str | None:
    """The ID of the project, not archived, that gained an entry last."""
    last_row = sa.func.max(sa.literal_column("entries.rowid", sa.Integer))
    last_entry = sa.select(last_row).where(entries.c.project == projects.c.id)
    with transaction() as connection:
        wanted = _visible(connection, actor).where(projects.c.archived.is_(False))
        row = connection.execute(wanted.order_by(last_entry.scalar_subquery().desc())).first()
    return row.id if row else None


def load(connection: sa.Connection, actor: Actor, project_id: str) -> Project:
    row = connection.execute(
        _visible(connection, actor).where(projects.c.id == str(project_id))
    ).first()
    if row is None:
        raise InputError("There is no such project, or you are not a member of it.")
    stored = connection.scalars(sa.select(entries.c.json).where(entries.c.project == row.id))
    history = in_order(msgspec.json.decode(text, type=Entry) for text in stored)
    return Project(row.id, row.name, history, row.role)


def open_project(actor: Actor, project_id: str) -> Project:
    with transaction() as connection:
        return load(connection, actor, project_id)


def content(project: Project, sha256: str) -> bytes:
    """A stored file, exactly as it was uploaded."""
    if sha256 in project.unsaved_files:
        return project.unsaved_files[sha256]
    with transaction() as connection:
        found = connection.scalar(
            sa.select(files.c.content).where(
                (files.c.project == project.id) & (files.c.sha256 == sha256)
            )
        )
    if found is None:
        raise InputError(f"{project.name} holds no file with the SHA-256 {sha256}.")
    return _checked(project, bytes(found), sha256)


def _checked(project: Project, content: bytes, sha256: str) -> bytes:
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"A file of {project.name} is damaged: its SHA-256 is not {sha256}.")
    return content


def found_project(
    connection: sa.Connection, actor: Actor, project_id: str, name: str, role: Role = "manager"
) -> Project:
    connection.execute(
        projects.insert().values(id=project_id, name=checked_text("A project's name", name))
    )
    if actor.user_id:
        connection.execute(
            members.insert().values(project=project_id, user=actor.user_id, role=role)
        )
    return load(connection, actor, project_id)


def create(actor: Actor, name: str) -> Project:
    with transaction(write=True) as connection:
        _check_name_is_free(connection, actor, name)
        return found_project(connection, actor, uuid4().hex, name)


def _check_name_is_free(
    connection: sa.Connection, actor: Actor, name: str, *, but_for: str | None = None
) -> None:
    for row in connection.execute(_visible(connection, actor)):
        if row.id != but_for and is_same_name(row.name, name or ""):
            raise InputError(f"There is already a project '{row.name}'. Choose another name.")


def insert(
    connection: sa.Connection, project: Project, new: list[Entry], read: Callable[[str], bytes]
) -> Project:
    """Store entries, and any of their files that the project lacks."""
    held = set(connection.scalars(sa.select(files.c.sha256).where(files.c.project == project.id)))
    for entry in new:
        for upload in files_of(entry.event):
            if upload.sha256 not in held:
                content = _checked(project, read(upload.sha256), upload.sha256)
                connection.execute(
                    files.insert().values(project=project.id, sha256=upload.sha256, content=content)
                )
                held.add(upload.sha256)
        connection.execute(
            entries.insert().values(
                project=project.id, id=entry.id, json=msgspec.json.encode(entry).decode()
            )
        )
    # The project's own row repeats what its history says, so that a list of projects is quick.
    after = replace(project, entries=in_order([*project.entries, *new]))
    name = [project.name, *(event.name for _, event in after.of(Renamed))][-1]
    own_row = projects.update().where(projects.c.id == project.id)
    connection.execute(own_row.values(name=name, archived=after.is_archived))
    return replace(after, name=name)


def append(
    actor: Actor, project_id: str, event: AnyEvent, contents: Mapping[str, bytes] = {}
) -> Entry:
    with transaction(write=True) as connection:
        project = load(connection, actor, project_id)
        entry = Entry(
            id=uuid4().hex,
            step=1 + max((entry.step for entry in project.entries), default=0),
            at=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC",
            author=checked_text("Your name", actor.name),
            signed_in=bool(actor.user_id),
            event=event,
        )
        check_new(project, entry)
        if isinstance(event, Renamed):
            _check_name_is_free(connection, actor, event.name, but_for=project.id)
        insert(connection, project, [entry], contents.__getitem__)
        return entry
