"""The controls of the synthetic seeds, in words."""

from dss_core.display.blocks import Listing, Marked
from dss_core.display.phrases import count, sentence
from dss_core.errors import name_all, name_some
from dss_core.stopdig.controls import Controls
from dss_core.stopdig.dig_list import DigList

_MOST_ROWS = 300
_NOUNS = {
    "find": ("find", "finds"),
    "planted seed": ("planted seed", "planted seeds"),
    "known item": ("sounding over a known item", "soundings over known items"),
}


def statement(controls: Controls) -> str:
    """Of controls that confirm the seeds."""
    which = [f"{n:,} {_NOUNS[kind][n > 1]}" for kind, n in controls.by_kind.items()]
    return (
        f"The synthetic seeds are confirmed by {name_all(which)}, which the ranking had matched. "
        f"Of those, {controls.n_smallest:,} {'is' if controls.n_smallest == 1 else 'are'} of the "
        f"smallest size claimed{_in_brackets(controls)}."
    )


def what_is_lacking(controls: Controls) -> str:
    """Why the seeds are not confirmed, and what would confirm them."""
    n = controls.n_controls
    if controls.lack == "undersized":
        return (
            f"The real items that matched are only {controls.size:.0%} of the library's size, so "
            "the synthetic seeds are too easy. Correct the library or its units, or add a find to "
            "the library, and rank again."
        )
    if controls.lack == "most fail":
        return (
            "The ranking had matched under a third of the real items, so the synthetic seeds are "
            "not like them. Check the library, its units and the sensor, and rank again."
        )
    so_far = "No real item has confirmed the synthetic seeds yet."
    if n:
        why = "one more is needed, or its name"
        if not controls.n_smallest:
            why = "none is of the smallest size claimed"
        so_far = f"The ranking had matched {count(n, 'real item')}, but {why}."
    return (
        f"{so_far} It takes a munition of the smallest size{_in_brackets(controls)} that the "
        "ranking had matched: a find that the results name, a planted seed, or a sounding over a "
        "known item such as a verification strip."
    )


def listing(digs: DigList, controls: Controls | None) -> Listing | None:
    if controls is None:
        return None
    rows: list[list[str | Marked]] = [
        [
            each.id,
            sentence(each.kind),
            "" if each.entry is None else f"{digs.rank[each.entry]:,}",
            Marked("Yes", "good") if each.counts(controls.scale_doubt) else Marked("No", "caution"),
            "Yes" if each.is_smallest else "No",
            f"{each.match_size:.2f}" if each.match_size else "",
        ]
        for each in digs.real_items[:_MOST_ROWS]
    ]
    header = [
        "ID",
        "Real item",
        "Rank",
        "A control",
        "Of the smallest size",
        "Size over the library's",
    ]
    caption = what_is_lacking(controls) if controls.lack else statement(controls)
    return (
        Listing("Controls of the synthetic seeds", header, rows, caption, wide=True)
        if rows
        else None
    )


def _in_brackets(controls: Controls) -> str:
    types = name_some(controls.smallest_types).replace(" and ", " or ")
    return f" ({types})" if types else ""
