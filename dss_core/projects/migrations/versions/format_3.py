"""Format 3: sign-ins are kept on the server, and a project can be archived.

Its new entries and fields have defaults, so the older entries stand as they are.
"""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "3", "2"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.String, primary_key=True),
        sa.Column("user", sa.String, sa.ForeignKey("users.id"), nullable=False),
        sa.Column("expires", sa.Float, nullable=False),
    )
    op.add_column("projects", sa.Column("archived", sa.Boolean, nullable=False, server_default="0"))
