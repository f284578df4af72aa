"""The report of a site's difficulty."""

from collections.abc import Sequence

from dss_core.display.blocks import Sections
from dss_core.display.document import document
from dss_core.survey.ddd import SiteMetrics
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import site_analysis
from dss_core.survey.site import SiteAnalysis

_METHOD = (
    "The degree of difficulty follows SERDP MR-2226, section 3. Its formula was recovered from "
    "the report's table. "
    "Several of its metrics are described there but not defined, so a DDD from soundings uses "
    "our definitions, scaled "
    "to the published values, and is an estimate with a range."
)


def difficulty_report(
    sites: Sequence[SiteMetrics], analysis: SiteAnalysis | None, *, synthetic: bool
) -> bytes:
    published = view.among_published(sites)
    details = (
        [site_analysis.channels(analysis), site_analysis.cannot_analyze(analysis)]
        if analysis
        else []
    )
    sections: Sections = [
        ("", [view.answer(sites[0]), *published[:3]]),
        ("Details", [*published[3:], *details]),
        ("Method", [_METHOD]),
    ]
    return document("Site difficulty", sites[0].site, sections, synthetic=synthetic)
