"""The report of a stop-dig assessment."""

from collections.abc import Sequence
from dataclasses import replace

from dss_core.display.blocks import Block, Listing, Sections
from dss_core.display.document import document
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.show import checklist, reading, settings, summary, wording
from dss_core.stopdig.show.charts import charts
from dss_core.stopdig.show.usability import Usability

TITLE = "Stop-dig assessment"
_MOST_NEXT_DIGS = 400

_METHODS = (
    "The verdict averages over many ROC curves, each weighted by how well it explains where the "
    "TOI found so far lay in the ranking. Undug anomalies are treated as unknown. The weights "
    "were chosen on simulated sites so that the stated confidence holds site by site; the "
    "command uxo-dss calibrate measures that.",
    "Where the list was ranked together with synthetic seeds, the curves come from those instead: "
    "munitions buried, in software, in the site's own soundings. The finds can then show that "
    "real munitions are harder to rank than the seeds, but never that they are easier. The seeds "
    "count only once real items have confirmed them, and a hole that does not explain its "
    "sounding counts as undug.",
    "Test 1 and Test 2 follow SERDP MR-2226, Appendix A. They assume that everything undug is "
    "clutter, and leave TOI behind more often than they state, so they are shown but do not "
    "decide.",
    "The bound from random digs is exact hypergeometric sampling. It needs no model, and only "
    "drawn anomalies count.",
)
_LIMITS = (
    wording.SCOPE,
    "The ranking is taken to have been fixed before digging, and each dig's result to be right.",
    "The confidence is not met at sites with heavy-tailed scores or a few outlying TOI, which "
    "look like other sites until such a TOI is dug. A munition type that ranks like clutter "
    "cannot be seen from a ranking at all.",
    "The checklist's numbers and the quality limits are project settings. They are not regulation.",
)


def stop_dig_report(
    file: DigFile,
    digs: DigList,
    result: Assessment,
    *,
    synthetic: bool = False,
    like_mine: Sequence[Block] = (),
) -> bytes:
    status = "Not submitted for review."
    if result.claim.n_dug < file.digs.dug.sum():
        status = f"Replay of the list after {result.claim.n_dug:,} digs. {status}"
    parts = sections(
        file, digs, result, opening=[status, summary.answer(result)], like_mine=like_mine
    )
    return document(TITLE, file.source.name, parts, synthetic=synthetic)


def sections(
    file: DigFile,
    digs: DigList,
    result: Assessment,
    *,
    opening: Sequence[Block | str | None],
    history: Sequence[Block | None] = (),
    like_mine: Sequence[Block] = (),
    of_the_ranking: Sequence[Block | None] = (),
) -> Sections:
    first_page = [
        *opening,
        checklist.listing(digs, result),
        wording.sampling(result.claim),
        summary.comparison(result),
    ]
    evidence = [
        *charts(file, digs, result).values(),
        summary.goals(result),
        summary.published(result),
        summary.sensitivity(result),
        summary.sampling(result),
    ]
    provenance = [
        *history,
        settings.listing(result.settings),
        reading.hashes(file),
        reading.effects(file),
        reading.listing(file),
    ]
    return [
        ("", first_page),
        ("Evidence", evidence),
        ("Data usability", [*Usability(file, digs, result).blocks(), *of_the_ranking]),
        *([("On simulated sites like this one", like_mine)] if like_mine else []),
        ("Methods", _METHODS),
        ("Assumptions and limits", _LIMITS),
        ("Provenance", provenance),
        ("", [_in_columns(summary.next_digs(digs, result, _MOST_NEXT_DIGS))]),
    ]


def _in_columns(listing: Listing | None, n: int = 4) -> Listing | None:
    """A long, narrow table as several side by side, read across."""
    if listing is None:
        return None
    cells, width = [cell for row in listing.rows for cell in row], n * len(listing.header)
    cells += [""] * (-len(cells) % width)
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    return replace(listing, header=[*listing.header] * n, rows=rows)
