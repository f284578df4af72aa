"""The checklist in words."""

from dss_core.display.blocks import Listing, Marked, Tone
from dss_core.display.phrases import count, sentence
from dss_core.errors import name_some
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.checklist import Check, CheckName, Finding, Status
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.settings import StopSettings

_TONES: dict[Status, Tone] = {"pass": "good", "fail": "bad", "not applicable": "neutral"}
_CLEAN_RUN = "{count:,} clean digs in rank order follow the last TOI, at rank {rank:,}."
_EVIDENCE = {
    Finding.NOT_REQUIRED: "None are required.",
    Finding.NONE_MARKED: "The list marks none.",
    Finding.NO_TOI: "No ranked TOI has been found.",
    Finding.CLEAN_RUN: _CLEAN_RUN,
    Finding.LIST_ENDS: f"{_CLEAN_RUN} The list ends there.",
    Finding.LIST_MAY_GO_ON: f"{_CLEAN_RUN} The file ends there, but may not be the whole list.",
    Finding.ALL_DUG: "Every anomaly is dug.",
    Finding.NOT_DRAWN: "No validation sample has been drawn.",
    Finding.SAMPLE: "{count:,} of the {n_entries:,} drawn are dug and clean.",
    Finding.SAMPLE_HAS_TOI: "The sample found TOI: {entries}. Dig on, then draw a new one.",
    Finding.SAMPLE_SKIPS_RANKS: "The sample skips undug ranks up to {rank:,}.",
    Finding.NO_STOP_POINT: (
        "The analyst's stop point is not given. Mark the list's rows “dig” and “do not dig”, "
        "or set the stop rank."
    ),
    Finding.SEEDS_IN_TIME: "{count:,} of {count:,} at or before rank {rank:,}.",
    Finding.SEEDS_LATE: "Seeds after rank {rank:,}: {entries}.",
    Finding.SEEDS_LATE_BEFORE: (
        "After digging began, these seeds lay past the stop point of the time: {entries}. "
        "Moving the stop point or the seed does not undo that."
    ),
    Finding.SEEDS_LOST: "Seeds not recovered: {entries}.",
    Finding.SEEDS_UNDETECTED: "Seeds not detected: {names}.",
    Finding.TYPES_KNOWN: "No find names a type that the library lacks, or each has a reason.",
    Finding.TYPES_FOREIGN: "Not in the library: {names}. Add it and rank again, or give a reason.",
    Finding.GROUP_DUG: "{count:,} of {count:,} dug.",
    Finding.NO_RESULT: "No result for {entries}.",
    Finding.NO_GAPS: "Every anomaly up to rank {rank:,} has a result.",
}


def titles(settings: StopSettings) -> dict[CheckName, str]:
    return {
        "clean_digs": f"{settings.clean_digs:,} clean digs past the last TOI",
        "validation": f"{settings.validation_digs:,} clean random validation digs",
        "seeds": "Every seed ranked before the analyst's stop point",
        "cannot_analyze": "Every cannot-analyze anomaly dug",
        "gaps": "No gaps before the stop point",
        "library": "Every munition type found is in the library",
    }


def rows(digs: DigList, result: Assessment) -> list[dict[str, str]]:
    title = titles(result.settings)
    return [
        {"title": title[name], "status": check.status, "evidence": _evidence(digs, check)}
        for name, check in result.checklist.items()
    ]


def listing(digs: DigList, result: Assessment) -> Listing:
    return Listing(
        "Checklist",
        ["Result", "Check", "Evidence"],
        [
            [marked(check.status), row["title"], row["evidence"]]
            for check, row in zip(result.checklist.values(), rows(digs, result), strict=True)
        ],
        "The numbers are project settings, not regulation.",
    )


def marked(status: Status) -> Marked:
    return Marked(sentence(status), _TONES[status])


def _evidence(digs: DigList, check: Check) -> str:
    names = [
        f"{digs.ids[entry]} (rank {digs.rank[entry]:,})" if digs.ranked[entry] else digs.ids[entry]
        for entry in check.entries[:5]
    ]
    names += [""] * (len(check.entries) - len(names))  # only their number is shown
    text = _EVIDENCE[check.finding].format(
        count=check.count,
        rank=check.rank,
        entries=name_some(names),
        n_entries=len(check.entries),
        names=name_some(check.names, 12),
    )
    if check.n_empty:
        text += f" That leaves out {count(check.n_empty, 'empty hole')}."
    return text
