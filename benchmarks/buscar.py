"""The verdict against buscarpy, a model-free stopping test from literature screening.

buscarpy tests for a share recovered, so both rules are replayed on that goal too.
"""

from bisect import bisect_left
from functools import partial

import numpy as np
from buscarpy import calculate_h0

from benchmarks.timing import report, seconds
from dss_core import Goal, assess_stop
from dss_core.stopdig.calibration import replay
from dss_core.stopdig.sites import SUITES

LISTS = 15  # for each standard site


def buscar(labels, share, dug):
    def may_stop(rank):
        seen = np.append(labels[:dug], np.zeros(rank - dug)).astype(int)
        return calculate_h0(seen, len(labels), recall_target=share) < 0.05

    return dug + bisect_left(range(dug, len(labels)), True, key=may_stop)


def verdict(labels, share, dug):
    return assess_stop(labels[:dug], len(labels), goal=Goal(min_recovered=share)).dig_to_rank


def run():
    rng = np.random.default_rng(3)
    lists = [site.draw(rng) for site in SUITES["standard"] for _ in range(LISTS)]
    ours, peer = (seconds(partial(rule, lists[0], 0.95, 200)) for rule in (verdict, buscar))
    report("Rank to dig to, 1,500 rows", ours, peer, "buscarpy")
    for share in (0.95, 1):
        dug, missed = {}, {}
        for rule in (verdict, buscar):
            digs = [replay(labels, partial(rule, labels, share)) for labels in lists]
            dug[rule] = 100 * np.mean(
                [n / len(labels) for n, labels in zip(digs, lists, strict=True)]
            )
            missed[rule] = sum(
                labels[:n].sum() < share * labels.sum()
                for n, labels in zip(digs, lists, strict=True)
            )
        task = f"Dug to recover {share:.0%} ({missed[verdict]} and {missed[buscar]} missed)"
        report(task, dug[verdict], dug[buscar], "buscarpy", "%")
