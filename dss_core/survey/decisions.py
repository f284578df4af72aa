"""What the analyst decides of a ranking, and the list that results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dss_core.errors import InputError, check_range, check_said
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.reordering import MOST_MOVED
from dss_core.survey.ranked_list import RankedList, proposed_stop

Action = Literal["move", "dig", "train", "do not train"]
LONGEST_NAME = 60


@dataclass(frozen=True)
class Addition:
    """An anomaly whose source joins the library.

    Parameters
    ----------
    id : the anomaly's.
    name : of the munition that it proved to be.
    """

    id: str
    name: str

    def __post_init__(self) -> None:
        check_said("The munition's name", self.name, LONGEST_NAME)


@dataclass(frozen=True)
class Override:
    """A change to one anomaly's place. It goes on the record with its reason.

    Parameters
    ----------
    id : the anomaly's.
    action : "move" it, mark it "dig" whatever its rank, "train" on it, or "do not train" on it.
    reason : needed, except to train.
    to_rank : where a move takes it.
    """

    id: str
    action: Action
    reason: str = ""
    to_rank: int | None = None

    def __post_init__(self) -> None:
        if self.action not in ("move", "dig", "train", "do not train"):
            raise InputError(
                f"The action is '{self.action}'; use move, dig, train or do not train."
            )
        if (self.action == "move") != (self.to_rank is not None):
            raise InputError("A move needs a rank, and nothing else takes one.", field="to_rank")
        if self.reason or self.action != "train":
            check_said("The reason", self.reason)


@dataclass(frozen=True)
class Decisions:
    """All that an analyst decides of a ranking.

    Parameters
    ----------
    additions : each makes a new version of the library, with which the site is ranked again.
    overrides : of which each anomaly has one at most. They apply in order.
    threshold : the last rank to mark "dig". Those after it are marked "do not dig".
    """

    additions: tuple[Addition, ...] = ()
    overrides: tuple[Override, ...] = ()
    threshold: int | None = None

    def with_override(self, override: Override) -> "Decisions":
        return replace(self, overrides=(*self.without_override(override.id).overrides, override))

    def without_override(self, name: str) -> "Decisions":
        return replace(self, overrides=tuple(each for each in self.overrides if each.id != name))

    def with_addition(self, addition: Addition) -> "Decisions":
        """An anomaly that is added again takes its new name."""
        return replace(self, additions=(*self.without_addition(addition.id).additions, addition))

    def without_addition(self, name: str) -> "Decisions":
        return replace(self, additions=tuple(each for each in self.additions if each.id != name))


NOTHING_DECIDED = Decisions()


def entry_names(additions: Sequence[Addition], taken: Sequence[str]) -> dict[str, Addition]:
    """Each addition by its name in the library. A second entry of a type bears its anomaly's ID."""
    named: dict[str, Addition] = {}
    for each in additions:
        name = " ".join(each.name.split())
        is_taken = name.casefold() in (other.casefold() for other in (*taken, *named))
        named[f"{name} ({each.id})" if is_taken else name] = each
    return named


def anomaly_of(ids: IdIndex, name: str) -> int:
    if (place := int(ids.places_of([name.strip()])[0])) < 0:
        raise InputError(f"No anomaly has the ID '{name}'.", field="id")
    return place


def decided(ranked: RankedList, ids: list[str], decisions: Decisions) -> RankedList:
    """The list with its overrides and threshold. The additions bear on the ranking itself."""
    index, order, training = IdIndex(ids), ranked.order.tolist(), {*ranked.look_alikes}
    overrides: dict[int, tuple[str, str, int]] = {}
    for each in decisions.overrides:
        anomaly = anomaly_of(index, each.id)
        if problem := ranked.problems[anomaly]:
            raise InputError(f"{each.id} has no rank, and must be dug already: {problem}.")
        place = order.index(anomaly)
        overrides[anomaly] = each.action, " ".join(each.reason.split()), place + 1
        if each.to_rank is not None:
            check_range("The rank", each.to_rank, 1, len(order))
            order.insert(each.to_rank - 1, order.pop(place))
        elif each.action == "do not train":
            training.discard(anomaly)
        else:
            training.add(anomaly)
    n_moves = sum(action == "move" for action, *_ in overrides.values())
    if ranked.seeds and n_moves > MOST_MOVED * len(order):
        raise InputError(
            f"The synthetic seeds describe a list only while at most {MOST_MOVED:.0%} of it is "
            f"moved, which here is {int(MOST_MOVED * len(order)):,} anomalies. Mark others “dig”."
        )
    if decisions.threshold is not None:
        check_range("The threshold", decisions.threshold, 1, len(order))
    seeds = ranked.seeds
    if seeds and n_moves:
        seeds = replace(seeds, stop_rank=proposed_stop(seeds.share[order]))
    return replace(
        ranked,
        seeds=seeds,
        order=np.array(order, np.int64),
        training=sorted(training),
        overrides=overrides,
        threshold=decisions.threshold,
    )
