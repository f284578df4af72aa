"""Blocks as wrapped text and aligned tables. Charts are left out."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from dss_core.display.blocks import Answer, Block, Listing

_WIDTH = 100


def as_text(blocks: Iterable[Block | None]) -> str:
    parts = [_lines(block) for block in blocks if isinstance(block, Answer | Listing)]
    return "\n".join("".join(f"{line}\n" for line in lines if line) for lines in parts)


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(_inert(text), _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _lines(block: Answer | Listing) -> Iterator[str]:
    yield wrapped(block.title)
    if isinstance(block, Listing):
        yield wrapped(block.caption, "  ")
        yield from _table(block)
        return
    figures = [
        f"{figure.label}: {figure.value}" + (f" ({figure.note})" if figure.note else "")
        for figure in block.figures
    ]
    for paragraph in (block.text, *figures, *block.warnings, *block.notes):
        yield wrapped(paragraph, "  ")


def _table(listing: Listing) -> Iterator[str]:
    """In Markdown's layout, which also reads well as it is."""
    if not listing.rows:
        return
    lines = [[_inert(cell) for cell in line] for line in (listing.header, *listing.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = (cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        yield f"| {' | '.join(cells)} |"


def _inert(text: object) -> str:
    """Control characters in a user's text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))
