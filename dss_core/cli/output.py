"""Printing results: JSON, wrapped text, aligned tables and progress."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from dss_core.display.blocks import Block
from dss_core.display.text import as_text, wrapped
from dss_core.forecast import warm_up
from dss_core.records import as_json_data
from dss_core.runtime.executor import Runner, run_tasks

T = TypeVar("T")


def print_json(value: object) -> None:
    print(json.dumps(as_json_data(value), indent=2))


def print_blocks(blocks: Iterable[Block | None]) -> None:
    print(as_text(blocks))


def say(text: str, indent: str = "") -> None:
    print(wrapped(text, indent))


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


def showing_progress(label: str) -> Runner:
    return lambda function, tasks: with_progress(run_tasks(function, tasks), len(tasks), label)
