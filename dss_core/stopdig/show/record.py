"""An assessment as plain data: what `--json` prints and a submission freezes."""

from dataclasses import asdict
from typing import Any

from dss_core import __version__
from dss_core.records import as_json_data
from dss_core.stopdig.assessment import Assessment, Published
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.show import wording


def record(file: DigFile, result: Assessment) -> dict[str, Any]:
    def published(entry: Published) -> dict[str, object]:
        test1, test2 = entry.ranks or (None, None)
        return {
            "fit": entry.tests.fit,
            "correlation": entry.tests.correlation,
            "withheld": entry.tests.withheld,
            "test1_rank": test1,
            "test2_rank": test2,
            "both_rank": entry.ranks and max(entry.ranks),
        }

    verdict, by_runs = result.verdict, published(result.by_runs)
    plan = asdict(verdict.plan) if verdict else {}
    details = ("with_seeds", "without_seeds", "with_outliers", "other_goals", "left")
    figures = {
        "n_anomalies": result.counts.anomalies,
        "n_dug": result.counts.dug,
        "n_toi": result.counts.toi,
        **{name: plan.get(name) for name in ("confidence_now", "dig_to_rank", "additional_digs")},
        "test1_rank": by_runs["test1_rank"],
        "test2_rank": by_runs["test2_rank"],
        "decision": result.decision,
        "title": wording.title(result),
        "summary": " ".join([wording.headline(result), *wording.warnings(result), wording.SCOPE]),
        "cost": verdict and result.cost(verdict.plan),
        **{name: getattr(verdict, name, None) for name in details},
        "counts": result.counts,
        "next_digs": [file.digs.ids[entry] for entry in result.next_digs],
        "published": {"runs": by_runs, "order_statistics": published(result.by_order_statistics)},
        "sample_sizes": [{"max_left": left, "digs": size} for left, size in result.sample_sizes],
        "validation": result.validation
        and {
            **asdict(result.validation),
            "sample": [file.digs.ids[e] for e in result.validation.sample],
        },
        "checklist": result.checklist,
        "notes": file.notes,
        "settings": result.settings,
        "version": __version__,
    }
    return dict(as_json_data(figures))
