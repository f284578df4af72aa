"""Entries of older formats, as plain data, rewritten in the current one.

The database's migrations and the import of an older export both come through here, so that two
copies of one project still agree afterwards.
"""

from typing import Any

from dss_core.tables.reading import plain

Data = dict[str, Any]

_CHECKS_OF_FORMAT_1 = ("clean_digs", "validation", "seeds", "cannot_analyze", "gaps")


def upgraded(entry: Data, found_format: int) -> Data:
    for step in _STEPS[found_format - 1 :]:
        entry = step(entry)
    return entry


def from_format_1(entry: Data) -> Data:
    """Meanings move into each file's choices, and a submission's result becomes a claim."""
    event = dict(entry["event"])
    if event["kind"] == "revision":
        event = _revision(event)
    elif event["kind"] == "savedscenario":
        event["scenario"] = event["scenario"] | {"imperfections": "ideal"}
    elif event["kind"] == "submission":
        result = event.pop("result")
        event["revision"] = _revision(event["revision"])
        event["claim"] = _claim(result, event["settings"])
        event["format_1_result"] = result
    return entry | {"event": event}


def _revision(revision: Data) -> Data:
    choices = dict(revision["choices"])
    meanings = choices.pop("meanings", {})
    if "result" in meanings:
        empty = {
            value: "empty"
            for value, meaning in meanings["result"].items()
            if meaning == "clutter" and plain(value) in ("no contact", "no find")
        }
        meanings = meanings | {"result": meanings["result"] | empty}
    told = choices.get("files", [])
    choices["files"] = [
        (told[index] if index < len(told) else {})
        | {"meanings": meanings, "on_conflict": {"": "earlier"} if index else {}}
        for index in range(len(revision["files"]))
    ]
    return revision | {"choices": choices}


def _claim(result: Data, settings: Data) -> Data:
    """From the figures alone. Format 1 also stored sentences, which nothing vouches for."""
    counts, sample = result["counts"], result["validation"]
    copied = (
        "decision",
        "confidence_now",
        "dig_to_rank",
        "additional_digs",
        "n_anomalies",
        "n_dug",
        "n_toi",
    )
    statuses = [check["status"] for check in result["checklist"]]
    return {
        "method": 1,
        **{name: result[name] for name in copied},
        "goal": settings["goal"],
        "confidence_required": settings["confidence"],
        "cost_per_dig": settings["cost_per_dig"],
        "n_seeds": counts["seeds"],
        "n_gaps": counts["gaps"],
        "n_next_digs": len(result["next_digs"]),
        "stop_rank": counts["front_rank"],
        "deep_find_rank": counts["deep_find_rank"],
        "sample": sample
        and {
            "after_rank": sample["draw"]["after_rank"],
            "n_drawn": len(sample["sample"]),
            **{
                key: sample[key] for key in ("pool", "n_clean", "n_unknown", "toi_ids", "most_left")
            },
        },
        "checks": dict(zip(_CHECKS_OF_FORMAT_1, statuses, strict=True)),
    }


_STEPS = (from_format_1,)  # later formats read the entries of format 2 as they are
