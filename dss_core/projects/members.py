"""Who has which role in a project."""

from typing import get_args

import sqlalchemy as sa

from dss_core.errors import InputError
from dss_core.projects import accounts, store
from dss_core.projects.accounts import Actor
from dss_core.projects.database import members, transaction, users
from dss_core.projects.history import Project, Role


def roles(project: Project) -> dict[str, Role]:
    """By the account's name."""
    with transaction() as connection:
        return roles_in(connection, project.id)


def roles_in(connection: sa.Connection, project_id: str) -> dict[str, Role]:
    query = sa.select(users.c.name, members.c.role).join(members, members.c.user == users.c.id)
    found = connection.execute(query.where(members.c.project == project_id).order_by(users.c.name))
    return {row.name: row.role for row in found}


def is_a_regulators_copy(by_name: dict[str, Role]) -> bool:
    """Nobody here works on the data, so the regulators import it and look after the project."""
    return {*by_name.values()} == {"regulator"}


def may_manage(project: Project, by_name: dict[str, Role]) -> bool:
    return project.role == "manager" or is_a_regulators_copy(by_name)


def set_role(actor: Actor, project_id: str, name: str, role: str | None) -> None:
    """None takes the member off the project."""
    if role is not None and role not in get_args(Role):
        raise InputError(f"The role is '{role}'; use manager, analyst or regulator.")
    with transaction(write=True) as connection:
        project = store.load(connection, actor, project_id)
        if not may_manage(project, roles_in(connection, project_id)):
            raise InputError("Only a manager of this project can change its members.")
        user, here = accounts.user_id(connection, name), members.c.project == project_id
        connection.execute(members.delete().where(here & (members.c.user == user)))
        if role:
            connection.execute(members.insert().values(project=project_id, user=user, role=role))
        after = roles_in(connection, project_id)
        if "manager" not in after.values() and not is_a_regulators_copy(after):
            raise InputError("A project needs a manager, unless all its members are regulators.")
