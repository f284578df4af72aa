"""A stop-dig assessment as an answer and tables."""

from collections.abc import Sequence

from dss_core.display.blocks import Answer, Figure, Listing, Marked, Tone
from dss_core.display.phrases import percent, sentence
from dss_core.stopdig.assessment import Assessment, Published, reasons_to_dig
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.formats.vocabulary import MEANINGS, ROLES
from dss_core.stopdig.sampling import ValidationDraw
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show import wording

_CHECK_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "not applicable": "neutral"}


def answer(result: Assessment) -> Answer:
    counts, figures = result.counts, []
    if result.verdict:
        plan = result.verdict.plan
        figures = [
            Figure("Confidence now", percent(plan.confidence_now), f"that {plan.goal}"),
            Figure("More digs", f"{plan.additional_digs:,}", f"costing {result.cost(plan):,.0f}"),
            Figure("Dig to rank", f"{plan.dig_to_rank:,}", f"now at rank {counts.front_rank:,}"),
        ]
    seeds = f", {counts.seeds:,} of them seeds" * bool(counts.seeds)
    figures.append(
        Figure(
            "TOI found",
            f"{counts.toi:,}",
            f"in {counts.dug:,} of {counts.anomalies:,} anomalies{seeds}",
        )
    )
    tone: Tone = "neutral" if result.verdict is None else "caution"
    if counts.deep_find_rank is not None:
        tone = "bad"
    elif result.decision == "stop" and not result.n_failing and counts.dug < counts.anomalies:
        tone = "good"
    notes = [*wording.sensitivity(result), wording.SCOPE]
    return Answer(
        wording.title(result),
        wording.headline(result),
        tone,
        figures,
        wording.warnings(result),
        notes,
    )


def next_digs(digs: DigList, result: Assessment, most: int) -> Listing | None:
    entries = result.next_digs
    if not len(entries):
        return None
    rows = [
        [digs.ids[entry], str(digs.rank[entry]) if digs.ranked[entry] else "", reason]
        for entry, reason in zip(entries[:most], reasons_to_dig(digs, result), strict=False)
    ]
    caption = f"The first {most:,} of {len(entries):,}." if len(entries) > most else ""
    return Listing("Next digs", ["ID", "Rank", "Why"], rows, caption)


def model_tables(result: Assessment) -> list[Listing]:
    published = Listing(
        "The published tests",
        ["Binormal fit", "a", "b", "Correlation", "Test 1 rank", "Test 2 rank"],
        [_published_row(entry) for entry in (result.by_runs, result.by_order_statistics)],
        f"{wording.comparison(result)} They come from SERDP MR-2226 and do not give the verdict.",
    )
    if result.verdict is None:
        return [published]
    goals = Listing(
        "What each goal costs",
        ["Goal", "Confidence now", "More digs", "Cost"],
        [
            [
                sentence(plan.goal),
                percent(plan.confidence_now),
                f"{plan.additional_digs:,}",
                f"{result.cost(plan):,.0f}",
            ]
            for plan in (result.verdict.plan, *result.verdict.other_goals)
        ],
        f"To reach {percent(result.settings.confidence)} confidence, at "
        f"{result.settings.cost_per_dig:,g} a dig, if no further TOI turns up. Yours comes first.",
    )
    return [goals, published]


def evidence(result: Assessment) -> list[Listing]:
    checks = Listing(
        "Checklist",
        ["Result", "Check", "Evidence"],
        [
            [Marked(sentence(c.status), _CHECK_TONES[c.status]), c.title, c.evidence]
            for c in result.checklist
        ],
        "The numbers are project settings, not regulation.",
    )
    sampling = Listing(
        "Random sampling, with no model",
        ["To show at most this many TOI left", "Clean random digs", "Cost"],
        [
            [f"{left:,}", f"{size:,}", f"{size * result.settings.cost_per_dig:,.0f}"]
            for left, size in result.sample_sizes
        ],
        wording.sampling(result),
    )
    return [checks, sampling]


def reading(file: DigFile) -> Listing:
    layout, rows = file.layout, []
    for index, part in enumerate(layout.files):
        name = part.name + f", sheet {part.sheet}" * bool(part.sheet)
        rows += [
            [name, f"column '{header}'", ROLES[role], ""]
            for role, header in part.columns.items()
            if header
        ]
        rows += [
            [
                name,
                f"value '{value.value}'",
                MEANINGS[value.role][str(value.meaning)],
                f"{value.count:,}",
            ]
            for value in layout.values
            if value.file == index
        ]
    notes = [f"A {layout.toi_score} score is TOI-like."] * layout.ordered_by_score + file.notes
    return Listing(
        "What was read", ["File", "Found", "Read as", "Rows"], rows, " ".join(notes), wide=True
    )


def _published_row(entry: Published) -> list[str]:
    fit = entry.tests.fit
    if not fit.exists:
        return [f"By {fit.method}", "no fit", "no fit", "", "withheld", "withheld"]
    a, b, covariance = fit.estimate()
    spread_a, spread_b = covariance.diagonal() ** 0.5
    ranks = [f"{rank:,}" for rank in entry.ranks] if entry.ranks else ["withheld"] * 2
    return [
        f"By {fit.method}",
        f"{a:.2f} ± {spread_a:.2f}",
        f"{b:.2f} ± {spread_b:.2f}",
        f"{entry.tests.correlation:.3f}",
        *ranks,
    ]


def settings(chosen: StopSettings) -> Listing:
    def show(value: object) -> str:
        if isinstance(value, ValidationDraw):
            return f"seed “{value.seed}”, {value.size:,} from after rank {value.after_rank:,}"
        return (
            "none" if value is None else f"{value:,g}" if isinstance(value, float) else str(value)
        )

    usual = StopSettings()
    rows: list[list[str | Marked]] = []
    for name, default in vars(usual).items():
        value = getattr(chosen, name)
        differs = value != default and name != "validation"
        rows.append(
            [
                sentence(name.replace("_", " ")),
                Marked(f"{show(value)} (changed)", "caution") if differs else show(value),
                show(default),
            ]
        )
    return Listing("Settings", ["Setting", "Used", "Default"], rows)


def hashes(files: Sequence[tuple[str, str]]) -> Listing:
    return Listing("Input files", ["File", "SHA-256"], files, wide=True)


def sensitivity(result: Assessment) -> Listing | None:
    if (verdict := result.verdict) is None:
        return None
    cases = {
        "As claimed": verdict.plan,
        "If 1 to 3% of the TOI are outliers": verdict.with_outliers,
        "Counting seeds": verdict.without_seeds and verdict.with_seeds,
        "Without seeds": verdict.without_seeds,
    }
    rows = [
        [case, percent(plan.confidence_now), f"{plan.additional_digs:,}"]
        for case, plan in cases.items()
        if plan
    ]
    return Listing("Sensitivity to the assumptions", ["Case", "Confidence", "More digs"], rows)
