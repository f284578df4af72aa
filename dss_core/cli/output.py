"""Printing results: JSON, wrapped text, aligned tables and progress."""

import json
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import TypeVar

from dss_core.display.blocks import Answer, Block, Listing
from dss_core.forecast import warm_up
from dss_core.records import as_json_data

T = TypeVar("T")


def print_json(value: object) -> None:
    print(json.dumps(as_json_data(value), indent=2))


def print_blocks(blocks: Iterable[Block | None]) -> None:
    for block in blocks:
        if isinstance(block, Answer):
            say(block.title)
            figures = [
                f"{f.label}: {f.value}{f' ({f.note})' * bool(f.note)}" for f in block.figures
            ]
            for paragraph in (block.text, *figures, *block.warnings, *block.notes):
                say(paragraph, "  ")
            print()
        elif isinstance(block, Listing):
            say(block.title)
            say(block.caption, "  ")
            _print_table(block)
            print()


def say(text: str, indent: str = "") -> None:
    if text:
        print(textwrap.fill(_inert(text), 100, initial_indent=indent, subsequent_indent=indent))


def _inert(text: object) -> str:
    """Control characters in a user's text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def _print_table(listing: Listing) -> None:
    """In Markdown's layout, which also reads well as it is."""
    lines = [[_inert(cell) for cell in line] for line in (listing.header, *listing.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines if listing.rows else ():
        print("| " + " | ".join(cell.ljust(n) for cell, n in zip(line, widths, strict=True)) + " |")


def wait_for_kernels() -> None:
    if not warm_up.is_compiled():
        print(
            "Compiling the physics. This happens once, and takes about half a minute.",
            file=sys.stderr,
        )
        thread = warm_up.start()
        while thread.is_alive():
            thread.join(0.5)
            if sys.stderr.isatty():
                print(
                    f"\r{warm_up.progress():.0%}",
                    end="" if thread.is_alive() else "\n",
                    file=sys.stderr,
                )


def with_progress(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    shown = sys.stderr.isatty()
    for done, item in enumerate(items, 1):
        if shown:
            print(f"\r{label}: {done / total:.0%}", end="\n" * (done == total), file=sys.stderr)
        yield item
