"""The report of a stop-dig assessment."""

from collections.abc import Sequence
from dataclasses import replace

from dss_core.display.blocks import Answer, Block, Listing
from dss_core.display.document import document
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.show import summary as view
from dss_core.stopdig.show import wording
from dss_core.stopdig.show.charts import charts

_MOST_NEXT_DIGS = 400

_METHODS = (
    "The verdict averages over many ROC curves, each weighted by how well it explains where the "
    "TOI found so far "
    "lay in the ranking. Undug anomalies are treated as unknown. The weights were chosen on "
    "simulated sites so that "
    "the stated confidence holds site by site; the command uxo-dss calibrate measures that.",
    "Test 1 and Test 2 follow SERDP MR-2226, Appendix A. They assume that everything undug is "
    "clutter, and leave TOI "
    "behind more often than they state, so they are shown but do not decide.",
    "The bound from random digs is exact hypergeometric sampling. It needs no model, and only "
    "drawn anomalies count.",
)
_LIMITS = (
    wording.SCOPE,
    "The ranking is taken to have been fixed before digging, and each dig's result to be right.",
    "The confidence is not met at sites with heavy-tailed scores or a few outlying TOI, which "
    "look like other sites "
    "until such a TOI is dug. A munition type that ranks like clutter cannot be seen from a "
    "ranking at all.",
    "The checklist's numbers are project settings. They are not regulation.",
)


def _in_columns(listing: Listing | None, n: int = 4) -> Listing | None:
    """A long, narrow table as several side by side, read across."""
    if listing is None:
        return None
    cells, width = [cell for row in listing.rows for cell in row], n * len(listing.header)
    cells += [""] * (-len(cells) % width)
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    return replace(listing, header=[*listing.header] * n, rows=rows)


def stop_dig_report(
    file: DigFile,
    digs: DigList,
    result: Assessment,
    files: Sequence[tuple[str, str]],
    *,
    synthetic: bool = False,
    subject: str = "",
    status: str = "Not submitted for review.",
    claim: Answer | None = None,
    history: Sequence[Block | None] = (),
) -> bytes:
    """`files` are names and SHA-256 hashes."""
    checks, sampling = view.evidence(result)
    replay = f"Replay of the list after {result.counts.dug:,} digs. " * bool(
        result.counts.dug < file.digs.dug.sum()
    )
    return document(
        "Stop-dig assessment",
        subject or files[0][0],
        [
            (
                "",
                [
                    replay + status,
                    claim or view.answer(result),
                    checks,
                    wording.sampling(result),
                    wording.comparison(result),
                ],
            ),
            (
                "Evidence",
                [
                    *charts(file, digs, result),
                    *view.model_tables(result),
                    view.sensitivity(result),
                    sampling,
                ],
            ),
            ("Methods", _METHODS),
            ("Assumptions and limits", _LIMITS),
            (
                "Provenance",
                [*history, view.settings(result.settings), view.hashes(files), view.reading(file)],
            ),
            ("", [_in_columns(view.next_digs(digs, result, _MOST_NEXT_DIGS))]),
        ],
        synthetic=synthetic,
    )
