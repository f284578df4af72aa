"""The fewest rows that must have moved, for one order to become another."""

from bisect import bisect_right

import numpy as np

from dss_core.arrays import Bools, Ints

MOST_MOVED = 0.05  # of a ranking, for its synthetic seeds still to describe it


def out_of_order(values: Ints) -> Bools:
    """All but a longest subsequence that never falls, which is found by patience sorting."""
    is_moved = np.full(len(values), np.any(np.diff(values) < 0))
    if not is_moved.any():
        return is_moved
    lowest_ends: list[int] = []  # of a subsequence of each length
    lengths = []  # of the longest that ends at each value, less one
    for value in values.tolist():
        lengths.append(place := bisect_right(lowest_ends, value))
        lowest_ends[place : place + 1] = [value]
    wanted = len(lowest_ends) - 1
    for index in reversed(range(len(values))):
        if lengths[index] == wanted:
            is_moved[index], wanted = False, wanted - 1
    return is_moved
