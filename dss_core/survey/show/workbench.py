"""A classification as a whole: its answer, the survey's quality, the decisions and the report."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dss_core.display.blocks import Answer, Block, Listing, Marked, Sections
from dss_core.display.document import document
from dss_core.display.phrases import count, sentence
from dss_core.stopdig.settings import StopSettings
from dss_core.survey.formats.record import RankingRecord
from dss_core.survey.show import plots, ranking, site_analysis
from dss_core.survey.show import record as record_view
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.show.anomaly import AnomalyView


def blocks(
    analysis: SurveyAnalysis, record: RankingRecord, limits: StopSettings
) -> list[Block | None]:
    _, *of_the_ranking = analysis.ranking_blocks()
    return [
        answer(analysis),
        *of_the_ranking,
        quality(analysis, limits),
        decisions(analysis),
        record_view.library_versions(record),
    ]


def answer(analysis: SurveyAnalysis) -> Answer:
    ranked = ranking.answer(analysis.ranked, analysis.site.metrics)
    if analysis.scale_doubt and analysis.scale_doubt.n_elsewhere:
        ranked = replace(ranked, title="Check the library's scale before digging", tone="caution")
    return replace(ranked, warnings=[*analysis.all_warnings, *ranked.warnings])


def quality(analysis: SurveyAnalysis, limits: StopSettings) -> Listing | None:
    if (setup := analysis.setup) is None:
        return None
    why = analysis.measure_again_columns(limits)["why"]

    def to_measure(reason: str) -> Marked:
        n = sum(each == reason for each in why)
        return Marked(f"{n:,} to measure again", "caution") if n else Marked("None", "good")

    drift: str | Marked = "Unknown: the backgrounds have no times or places"
    if setup.drift is not None:
        is_steady = setup.drift <= limits.max_drift
        words = f"{'Steady' if is_steady else 'Drifting'}: {setup.drift:.2g} times its noise"
        drift = Marked(words, "good" if is_steady else "caution")
    n_faulty = sum(len(each.anomalies) for each in analysis.faults)
    checks = (
        Marked(f"{n_faulty:,} set aside", "caution") if n_faulty else Marked("No fault", "good")
    )
    rows: list[list[str | Marked]] = [
        ["Self-checks", checks],
        [f"Sources over {limits.max_offset_m:g} m off centre", to_measure("off centre")],
        [f"Other fits with a coherence under {limits.min_coherence:g}", to_measure("poor fit")],
        ["The background", drift],
        ["Flags measured more than once", f"{np.sum(analysis.flags.n_measurements > 1):,}"],
    ]
    return Listing(
        "Survey quality", ["Check", "Found"], rows, site_analysis.setup_note(setup), wide=True
    )


def decisions(analysis: SurveyAnalysis) -> Listing:
    ranked, ids = analysis.ranked, analysis.site.ids
    rank = ranked.rank
    rows = [
        [
            ids[at],
            f"{rank[at]:,}",
            sentence(
                ranking.override(ranked, at)
                or f"training dig: {ranking.reason(ranked, at, rank[at])}"
            ),
        ]
        for at in sorted({*ranked.training, *ranked.overrides}, key=rank.__getitem__)
    ]
    n_suggested = len(ranked.look_alikes)
    caption = "No training dig is suggested."
    if n_suggested:
        caption = f"{count(n_suggested, 'training dig')} suggested, which you may decline."
    return Listing(
        "Training digs and overrides", ["ID", "Rank", "What, and why"], rows, caption, wide=True
    )


def report(
    analysis: SurveyAnalysis,
    record: RankingRecord,
    limits: StopSettings,
    anomalies: Sequence[AnomalyView] = (),
) -> bytes:
    by_match = plots.groups(analysis, "match", None)
    charts = [
        draw(analysis, by_match, None) for draw in (plots.size_against_decay, plots.site_plot)
    ]
    sections: Sections = [
        ("", blocks(analysis, record, limits)[:-1]),
        ("The anomalies", [replace(each, caption="") for each in charts if each.series]),
        *(("", view.blocks()) for view in anomalies),
        ("Provenance", record_view.blocks(record)),
    ]
    name = analysis.site.metrics.site
    return document("Classification", name, sections, synthetic=analysis.synthetic)
