"""Format 5: a claim states its controls and unresolved holes, and a revision its explanations.

The new fields have defaults, so the tables and the older entries stand as they are.
"""

revision, down_revision = "5", "4"


def upgrade() -> None:
    """Only the format's number changes, so that an older version refuses what it cannot read."""
