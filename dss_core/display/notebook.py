"""Blocks as HTML, and the mixin by which a result shows itself in a notebook or a terminal."""

from collections.abc import Iterable, Sequence
from html import escape

from dss_core.display.blocks import Answer, Block, Listing
from dss_core.display.text import as_text


class Shown:
    """A result that prints as its command does, and that a notebook shows as HTML."""

    def blocks(self) -> Sequence[Block | None]:
        """The answer and its tables."""
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self.blocks())

    def _repr_html_(self) -> str:
        return "".join(map(_html, self.blocks()))


def _html(block: Block | None) -> str:
    if isinstance(block, Answer):
        figures = [(figure.label, figure.value, figure.note) for figure in block.figures]
        return (
            _tags("h3", [block.title])
            + _tags("p", [block.text, *block.warnings])
            + _table((), figures)
            + _tags("p", block.notes)
        )
    if isinstance(block, Listing):
        heading = _tags("h4", [block.title]) + _tags("p", [block.caption])
        return heading + _table(block.header, block.rows)
    return ""


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(f"<tr>{_tags('td', row)}</tr>" for row in rows)
    return f"<table><tr>{_tags('th', header)}</tr>{body}</table>"


def _tags(name: str, texts: Iterable[object]) -> str:
    # A notebook would set text between dollar signs as mathematics, unless its class says not to.
    return "".join(
        f'<{name} class="tex2jax_ignore mathjax_ignore">{escape(str(text))}</{name}>'
        for text in texts
    )
