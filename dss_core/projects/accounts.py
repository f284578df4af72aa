"""Who may sign in. While there are no accounts, nobody has to."""

import hashlib
import re
import secrets
import threading
import time
from dataclasses import dataclass
from functools import cache
from uuid import uuid4

import sqlalchemy as sa
from werkzeug.security import check_password_hash, generate_password_hash

from dss_core.errors import InputError
from dss_core.projects.database import members, projects, sessions, transaction, users

MIN_PASSWORD, SESSION_HOURS = 10, 12
_ATTEMPTS, _WINDOW_S = 5, 300


@dataclass(frozen=True)
class Actor:
    """Whoever is acting. With no account, the name is the one that they typed."""

    name: str
    user_id: str | None = None


def names() -> list[str]:
    with transaction() as connection:
        return list(connection.scalars(sa.select(users.c.name).order_by(users.c.name)))


def _hashed(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= 200:
        raise InputError(f"A password needs {MIN_PASSWORD} to 200 characters.")
    return generate_password_hash(password)


def user_id(connection: sa.Connection, name: str) -> str:
    found = connection.scalar(sa.select(users.c.id).where(users.c.name == name.strip().lower()))
    if found is None:
        raise InputError(f"There is no account '{name}'.")
    return str(found)


def add(name: str, password: str) -> None:
    """Projects that have no manager, as all do before the first account, get this one."""
    name, new_id = name.strip().lower(), uuid4().hex
    if not re.fullmatch(r"[\w.@-]{1,60}", name):
        raise InputError("A name has 1 to 60 letters, digits and the signs . @ _ -")
    hashed = _hashed(password)
    with transaction(write=True) as connection:
        if connection.scalar(sa.select(users.c.id).where(users.c.name == name)):
            raise InputError(f"There is already an account '{name}'.")
        connection.execute(users.insert().values(id=new_id, name=name, password_hash=hashed))
        for project in connection.scalars(
            sa.select(projects.c.id).where(projects.c.id.not_in(sa.select(members.c.project)))
        ).all():
            connection.execute(
                members.insert().values(project=project, user=new_id, role="manager")
            )


def set_password(name: str, password: str) -> None:
    """This also ends the account's sessions."""
    hashed = _hashed(password)
    with transaction(write=True) as connection:
        user = user_id(connection, name)
        connection.execute(users.update().where(users.c.id == user).values(password_hash=hashed))
        connection.execute(sessions.delete().where(sessions.c.user == user))


def disable(name: str) -> None:
    """The account stays, so that its name in the history cannot pass to someone else."""
    set_password(name, secrets.token_urlsafe(32))


def _hash_of(token: str) -> str:
    """Only this is stored, so a copy of the database signs nobody in."""
    return hashlib.sha256(token.encode()).hexdigest()


def _begin_session(user: str) -> str:
    token, now = secrets.token_urlsafe(32), time.time()
    with transaction(write=True) as connection:
        connection.execute(sessions.delete().where(sessions.c.expires < now))
        connection.execute(
            sessions.insert().values(
                token_hash=_hash_of(token), user=user, expires=now + 3600 * SESSION_HOURS
            )
        )
    return token


def resume(token: str) -> Actor | None:
    is_live = (sessions.c.token_hash == _hash_of(token)) & (sessions.c.expires > time.time())
    with transaction() as connection:
        query = users.select().join(sessions, sessions.c.user == users.c.id).where(is_live)
        row = connection.execute(query).first()
    return Actor(row.name, row.id) if row else None


def sign_out(token: str) -> None:
    with transaction(write=True) as connection:
        connection.execute(sessions.delete().where(sessions.c.token_hash == _hash_of(token)))


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_urlsafe())


class SignIn:
    """Checks passwords, allowing each name a few attempts in a window."""

    def __init__(self) -> None:
        self._attempts: dict[str, list[float]] = {}
        self._lock = threading.Lock()

    def __call__(self, name: str, password: str) -> str:
        """A new session's token. An unknown name is treated exactly like a wrong password."""
        name, now = name.strip().lower()[:60], time.monotonic()
        with self._lock:
            self._attempts = {
                key: times for key, times in self._attempts.items() if times[-1] > now - _WINDOW_S
            }
            if len(self._attempts.get(name, [])) >= _ATTEMPTS:
                raise InputError(f"Too many attempts. Wait {_WINDOW_S // 60} minutes.")
            self._attempts.setdefault(name, []).append(now)
        with transaction() as connection:
            row = connection.execute(users.select().where(users.c.name == name)).first()
        if (
            not check_password_hash(row.password_hash if row else _decoy_hash(), password[:201])
            or row is None
        ):
            raise InputError("The name or the password is wrong.")
        with self._lock:
            self._attempts.pop(name, None)
        return _begin_session(row.id)
