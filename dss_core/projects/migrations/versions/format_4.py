"""Format 4: a revision keeps its quality record, and a scenario may name the classifier.

Its new fields have defaults, so the tables and the older entries stand as they are.
"""

revision, down_revision = "4", "3"


def upgrade() -> None:
    """Only the format's number changes, so that an older version refuses what it cannot read."""
