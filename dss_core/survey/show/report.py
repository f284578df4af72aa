"""The report of a site's difficulty."""

from collections.abc import Sequence

from dss_core.display.blocks import Answer, Block, Sections
from dss_core.display.document import document
from dss_core.survey.ddd import SiteMetrics
from dss_core.survey.show import difficulty as view

_METHOD = (
    "The degree of difficulty follows SERDP MR-2226, section 3. Its formula was recovered from "
    "the report's table. Several of its metrics are described there but not defined, so a DDD "
    "from soundings uses our definitions, scaled to the published values, and is an estimate "
    "with a range."
)


def difficulty_report(
    sites: Sequence[SiteMetrics],
    *,
    answer: Answer | None = None,
    details: Sequence[Block | None] = (),
    synthetic: bool = False,
) -> bytes:
    """Of the first site. A survey brings its own answer and details; ready metrics have neither."""
    sections: Sections = [
        ("", [answer or view.answer(sites[0]), *view.placing(sites)]),
        ("Details", [*view.published_values(sites), *details]),
        ("Method", [_METHOD]),
    ]
    return document("Site difficulty", sites[0].site, sections, synthetic=synthetic)
