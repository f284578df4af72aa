"""The verdict as a PDF."""

from dss_core.stopdig import uploaded as core
from pages._ui.widgets import download
from pages.stop_dig import calibration
from pages.stop_dig.verdict import REQUEST


@download("stop-pdf", REQUEST.state)
def download_report(data: object) -> tuple[str, bytes]:
    request = REQUEST.need(data)
    return "stop-dig.pdf", core.verdict(request).report(
        synthetic=request.spec.is_synthetic, like_mine=calibration.finished_check(request)
    )
