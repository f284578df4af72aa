"""Format 2: each file has its own meanings, and a submission holds an explicit claim."""

import json

import sqlalchemy as sa
from alembic import op

from dss_core.projects.upgrades import from_format_1

revision, down_revision = "2", "1"


def upgrade() -> None:
    connection = op.get_bind()
    op.execute("DROP TRIGGER entries_no_update")
    for row in connection.execute(sa.text("SELECT rowid, json FROM entries")).all():
        connection.execute(
            sa.text("UPDATE entries SET json = :json WHERE rowid = :rowid"),
            {"json": json.dumps(from_format_1(json.loads(row.json))), "rowid": row.rowid},
        )
    op.execute(
        "CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries "
        "BEGIN SELECT RAISE(ABORT, 'history is append-only'); END"
    )
