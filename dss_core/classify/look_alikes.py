"""Groups of objects that are alike and axisymmetric. Clutter is seldom both; munitions are."""

import numpy as np
from scipy.spatial import KDTree

from dss_core.arrays import Bools, Ints
from dss_core.classify.likelihood import soft_log
from dss_core.classify.sources import Sources

_CLEAR_SIGNAL = 60
_MOST_ASYMMETRY, _LEAST_ELONGATION = 0.2, 0.4  # ln L2 less ln L3, and ln L1 less ln L2
_ALIKE = 0.12  # the RMS difference of ln L
_LEAST_MEMBERS, _MOST_GROUPS = 4, 8


def look_alike_groups(sources: Sources, among: Bools) -> list[Ints]:
    """The largest groups among these anomalies. Each begins with its most typical member."""
    logs = soft_log(sources.of_main(sources.curves), sources.of_main(sources.std))
    first, second, third = np.moveaxis(logs[:, :, :3].mean(axis=2), 1, 0)  # of the early windows
    is_rod = (np.abs(second - third) < _MOST_ASYMMETRY) & (first - second > _LEAST_ELONGATION)
    rods = np.flatnonzero(among & is_rod & (sources.of_main(sources.clearness) > _CLEAR_SIGNAL))
    if len(rods) < _LEAST_MEMBERS:
        return []
    shapes = np.column_stack([logs[rods, 0, :5], logs[rods, 1:, :3].mean(axis=1)])
    near = KDTree(shapes).query_ball_point(shapes, _ALIKE * np.sqrt(shapes.shape[1]))

    groups: list[Ints] = []
    taken: set[int] = set()
    for centre in sorted(range(len(rods)), key=lambda each: -len(near[each])):
        others = [each for each in near[centre] if each not in taken and each != centre]
        if centre not in taken and len(others) + 1 >= _LEAST_MEMBERS:
            groups.append(rods[[centre, *others]])
            taken.update(near[centre])
    return groups[:_MOST_GROUPS]
