"""Which of a unit's revisions follows which. Two copies of a project can each go their own way."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Lineage:
    """Revisions go by their entries' IDs."""

    parents: dict[str, tuple[str, ...]]  # of every revision, the oldest first
    withdrawn: frozenset[str]

    @property
    def heads(self) -> tuple[str, ...]:
        """The revisions that stand, and that no other follows. More than one is a conflict.

        Two copies can between them withdraw every revision; the last then stands.
        """
        standing = [each for each in self.parents if each not in self.withdrawn]
        followed = self.with_ancestors(parent for each in standing for parent in self.parents[each])
        return tuple(each for each in standing if each not in followed) or (*self.parents,)[-1:]

    def number(self, revision: str) -> int:
        return [*self.parents].index(revision) + 1

    def with_ancestors(self, revisions: Iterable[str]) -> set[str]:
        found, waiting = set(), list(revisions)
        while waiting:
            if (each := waiting.pop()) in self.parents and each not in found:
                found.add(each)
                waiting += self.parents[each]
        return found

    def common_base(self, head: str, others: Iterable[str]) -> str | None:
        """The latest revision from which both `head` and one of the others come."""
        shared = self.with_ancestors([head]) & self.with_ancestors(others)
        return next((each for each in reversed(self.parents) if each in shared), None)
