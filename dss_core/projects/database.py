"""The SQLite database in the data folder. It makes and migrates itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from dss_core.errors import InputError
from dss_core.runtime.folders import data_folder

FORMAT = 5  # of the database and of exports; each has a migration with this as its revision

_schema = sa.MetaData()


def _table(name: str, *columns: str) -> sa.Table:
    """Types, keys and triggers are in the migrations."""
    return sa.Table(name, _schema, *map(sa.Column, columns))


users = _table("users", "id", "name", "password_hash")
sessions = _table("sessions", "token_hash", "user", "expires")
projects = _table("projects", "id", "name", "archived")
members = _table("members", "project", "user", "role")
files = _table("files", "project", "sha256", "content")
entries = _table("entries", "project", "id", "json")


def database_path() -> Path:
    return data_folder() / "projects.db"


@contextmanager
def transaction(*, write: bool = False) -> Iterator[sa.Connection]:
    """All or nothing. A writer takes the lock first, so what it reads stays true."""
    path = database_path()
    try:
        with _begin(_engine(path), write) as connection:
            yield connection
    except sa.exc.DBAPIError as error:
        raise InputError(
            f"The projects in {path} cannot be {'saved' if write else 'read'}: {error.orig}. "
            "Nothing was changed."
        ) from error


@contextmanager
def _begin(engine: sa.Engine, write: bool) -> Iterator[sa.Connection]:
    with engine.connect() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
        yield connection
        connection.commit()


@cache
def _engine(path: Path) -> sa.Engine:
    # The driver's own transactions are off, since they leave out schema changes and reads.
    options = {"timeout": 60, "isolation_level": None}
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)), connect_args=options, poolclass=sa.NullPool
    )
    with _begin(engine, write=False) as connection:
        found = _format(connection)
    if found > FORMAT:
        raise InputError(
            f"{path} has format {found}, from a newer uxo-dss; this one reads up to {FORMAT}. "
            "It was left untouched."
        )
    if found < FORMAT:
        from alembic import command, config  # noqa: PLC0415  (slow to import, and rarely needed)

        with _begin(engine, write=True) as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option(
                "script_location", str(Path(__file__).parent / "migrations").replace("%", "%%")
            )
            command.upgrade(settings, str(FORMAT))
        path.chmod(0o600)
    return engine


def _format(connection: sa.Connection) -> int:
    if not sa.inspect(connection).has_table("alembic_version"):
        return 0
    return int(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or 0)
