"""What all reports share."""

from datetime import UTC, datetime

from dss_core.display.blocks import Sections


def document(title: str, subject: str, sections: Sections, *, synthetic: bool = False) -> bytes:
    """A PDF. The first section is the summary, and has its page to itself."""
    from dss_core.display.pdf import render  # noqa: PLC0415  (matplotlib and Typst load slowly)

    subtitle = [*["SYNTHETIC DATA"] * synthetic, subject, f"Made {datetime.now(UTC):%Y-%m-%d}"]
    return render(title, " · ".join(subtitle), sections)
