"""An assessment as plain data: what `--json` prints."""

from dataclasses import asdict
from typing import Any

import numpy as np

from dss_core import __version__
from dss_core.records import as_json_data
from dss_core.stopdig.assessment import Assessment, Published
from dss_core.stopdig.dig_list import DigList, Group
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.show import checklist, wording
from dss_core.stopdig.show.usability import Usability

_OF_THE_CLAIM = (
    "n_anomalies",
    "n_dug",
    "n_toi",
    "confidence_now",
    "dig_to_rank",
    "additional_digs",
    "decision",
    "unmet",
    "controls",
    "doubts",
    "analyst_stop",
    "synthetic",
    "foreign_types",
    "method",
)
_OF_THE_VERDICT = (
    "with_seeds",
    "without_seeds",
    "with_outliers",
    "by_ranks",
    "other_goals",
    "left",
)


def record(file: DigFile, digs: DigList, result: Assessment) -> dict[str, Any]:
    claim, verdict, by_runs = result.claim, result.verdict, _published(result.by_runs)
    validation, usability = None, Usability(file, digs, result)
    if result.validation:
        sample = [digs.ids[entry] for entry in result.validation.sample]
        validation = asdict(result.validation) | {"sample": sample}
    figures = {
        **{name: getattr(claim, name) for name in _OF_THE_CLAIM},
        "may_stop": claim.is_met,
        "test1_rank": by_runs["test1_rank"],
        "test2_rank": by_runs["test2_rank"],
        "title": wording.title(claim),
        "summary": wording.summary(claim),
        "digs_left": claim.n_digs_left,
        "cost": result.cost(verdict.plan) if verdict else None,
        **{name: getattr(verdict, name, None) for name in _OF_THE_VERDICT},
        "counts": {
            "anomalies": claim.n_anomalies,
            "dug": claim.n_dug,
            "toi": claim.n_toi,
            "seeds": claim.n_seeds,
            "empty": claim.n_empty,
            "training": int(np.sum(digs.group == Group.TRAINING)),
            "cannot_analyze": int(np.sum(digs.group == Group.CANNOT_ANALYZE)),
            "gaps": claim.n_gaps,
            "front_rank": claim.stop_rank,
            "deep_find_rank": claim.deep_find_rank,
        },
        "next_digs": [digs.ids[entry] for entry in result.next_digs],
        "published": {"runs": by_runs, "order_statistics": _published(result.by_order_statistics)},
        "sample_sizes": [{"max_left": left, "digs": size} for left, size in result.sample_sizes],
        "validation": validation,
        "checklist": checklist.rows(digs, result),
        "objectives": usability.objectives,
        "seeds": usability.seed_rows(),
        "finds": usability.find_rows(),
        "holes": usability.hole_rows(),
        "notes": file.notes,
        "reading": {
            "whole_list": claim.whole_list,
            "stated_anomalies": claim.stated_anomalies,
            "not_used": [
                {"file": part.name, "columns": part.unused_columns, "sheets": part.unused_sheets}
                for part in file.layout.files
            ],
            "results": file.effects,
        },
        "settings": result.settings,
        "version": __version__,
    }
    return dict(as_json_data(figures))


def _published(entry: Published) -> dict[str, object]:
    test1, test2 = entry.ranks or (None, None)
    return {
        "fit": entry.tests.fit,
        "correlation": entry.tests.correlation,
        "withheld": entry.tests.withheld,
        "test1_rank": test1,
        "test2_rank": test2,
        "both_rank": max(entry.ranks) if entry.ranks else None,
    }
