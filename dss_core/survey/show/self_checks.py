"""What the self-checks found, and what the analyst has repaired, in words."""

from collections.abc import Sequence

from dss_core.display.blocks import Listing
from dss_core.display.phrases import count, sentence
from dss_core.errors import name_some
from dss_core.stopdig.controls import KnownItem
from dss_core.survey.library_scale import ScaleDoubt
from dss_core.survey.repairs import Repair
from dss_core.survey.self_checks import AnomalyFault

_WORTH_A_WARNING = 4  # anomalies; the table names every fault


def _how_many(each: AnomalyFault) -> str:
    n = len(each.anomalies)
    return f"{n:,} {'anomaly' if n == 1 else 'anomalies'}"


def warning(each: AnomalyFault) -> str:
    return (
        f"At {_how_many(each)}, {each.fault.what}. They cannot be analysed: dig them, measure "
        f"them again{', or make the repair' if each.fault.repair else ''}."
    )


def warnings(faults: Sequence[AnomalyFault], doubt: ScaleDoubt | None) -> list[str]:
    of_faults = [warning(each) for each in faults if len(each.anomalies) >= _WORTH_A_WARNING]
    return [*of_faults, *([on_the_scale(doubt)] if doubt else [])]


def on_the_scale(doubt: ScaleDoubt) -> str:
    verb = "matches" if doubt.n_plain < 2 else "match"
    which = f"Only {count(doubt.n_plain, 'object')}" if doubt.n_plain else "Nothing"
    text = f"{which} on this site {verb} the library at its scale."
    if not doubt.n_elsewhere:
        return f"{text} Either there are no munitions, or the library or its units are wrong."
    return (
        f"{text} {doubt.n_elsewhere:,} have its shapes at {doubt.scale:.2g} times its size. Check "
        "the library's units and the factor to the built-in ones."
    )


def in_one_cell(faults: Sequence[AnomalyFault], repairs: Sequence[Repair]) -> str:
    """It travels with the dig list, so that the verdict's report can state it."""
    found = [f"{sentence(each.fault.what)}: {_how_many(each)} to be dug." for each in faults]
    made = [f"Repaired on the analyst's word: {each.what} ({each.reason})." for each in repairs]
    return " ".join([*(found or ["No fault was found."]), *made])


def listing(faults: Sequence[AnomalyFault], ids: list[str]) -> Listing | None:
    rows = [
        [
            sentence(each.fault.what),
            name_some([ids[at] for at in each.anomalies]) or "None: all were measured again",
            each.fault.repair or "",
        ]
        for each in faults
    ]
    caption = (
        "These anomalies are not ranked, and the dig list names them all. Soundings are numbered "
        "in the order of recording. Make a repair only if the field log bears it out."
    )
    header = ["Fault", "Anomalies", "Repair that would undo it"]
    return (
        Listing("Faults that the self-checks found", header, rows, caption, wide=True)
        if rows
        else None
    )


def known_items(items: Sequence[KnownItem]) -> Listing | None:
    rows = [
        [
            each.id,
            each.item,
            f"{each.best_match}, at {each.match_size:g} of its size" if each.match_size else "None",
            f"{each.share:.0%}",
        ]
        for each in items
    ]
    header = ["ID", "Known to be", "Plain match", "Ranks ahead of this share of the seeds"]
    caption = "They are controls of the synthetic seeds, and are not on the dig list."
    return Listing("Soundings over known items", header, rows, caption, wide=True) if rows else None
