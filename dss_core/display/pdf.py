"""From blocks to a PDF, through Typst."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import matplotlib
import msgspec
import typst

from dss_core import __version__
from dss_core.display import panels
from dss_core.display.blocks import Block, Chart, Panels, Sections
from dss_core.display.figures import svg


def render(title: str, subtitle: str, sections: Sections) -> bytes:
    document = {
        "title": title,
        "subtitle": subtitle,
        "footer": f"uxo-dss {__version__}. It has no accreditation or regulatory approval.",
        "sections": [
            {"title": heading, "items": _items(blocks)}
            for heading, blocks in sections
            if any(blocks)
        ],
    }
    template: Any = Path(__file__).with_name("report.typ").read_bytes()
    content: Any = typst.compile(
        template,
        font_paths=[str(Path(matplotlib.get_data_path(), "fonts", "ttf"))],
        sys_inputs={"document": msgspec.json.encode(document).decode()},
    )
    return bytes(content)


def _items(blocks: Sequence[Block | str | None]) -> list[object]:
    items: list[object] = []
    for are_charts, run in groupby(
        filter(None, blocks), key=lambda block: isinstance(block, Chart)
    ):
        if are_charts:
            charts = [
                {"title": c.title, "caption": c.caption, "svg": svg(c)}
                for c in run
                if isinstance(c, Chart)
            ]
            items.append({"kind": "charts", "charts": charts})
        else:
            items += map(_item, run)
    return items


def _item(block: Block | str) -> object:
    if isinstance(block, Panels):
        drawn = {"title": block.title, "caption": block.caption, "svg": panels.svg(block)}
        return {"kind": "panels", **drawn}
    return (
        block if isinstance(block, str) else {"kind": type(block).__name__.lower(), **vars(block)}
    )
