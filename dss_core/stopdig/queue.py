"""The undug anomalies of a list, in the order to dig them."""

import numpy as np

from dss_core.stopdig.dig_list import DigList


class DigQueue:
    """First what is *owed*, whatever a model says of the tail; then *onward*, down the list.

    Owed are the unresolved holes, which come first; the undug training and cannot-analyze
    anomalies; the gaps; and any known seed.
    """

    def __init__(self, digs: DigList) -> None:
        self.digs, self.stop_point = digs, digs.stop_point
        undug, passed = ~digs.dug, np.arange(len(digs)) < self.stop_point
        is_unresolved = digs.is_unresolved
        is_owed = is_unresolved | (undug & (passed | digs.seed))
        self.owed = np.flatnonzero(is_owed)[np.argsort(~is_unresolved[is_owed], kind="stable")]
        self.onward = np.flatnonzero(undug & ~is_owed)
        self.entries = np.append(self.owed, self.onward)

        # The ROC's false positive axis counts the ranked non-TOI. It leaves out what is owed, and
        # takes in what lies onward, which is clutter if the further digs find no TOI.
        self.is_clutter = digs.ranked & ~digs.toi & ~is_owed
        self.clutter_within = np.append(0, np.cumsum(self.is_clutter))  # each length of the list

        # Digging must reach the last known TOI, and the end of its tie.
        last_known_toi = np.flatnonzero(digs.toi | (digs.seed & undug))[-1:]
        self.length_to_last_toi = int(digs.tie_around(last_known_toi)[1].max(initial=0))
        self.n_skipped = int(np.searchsorted(self.onward, self.length_to_last_toi))

    @property
    def owes_a_dig(self) -> bool:
        """Whether a training dig, a cannot-analyze anomaly or a known seed is still undug."""
        digs = self.digs
        return bool(np.any(~digs.dug & (~digs.ranked | digs.seed)))

    def length_with_clutter(self, n_clutter: int) -> int:
        """The shortest length of the list that holds this much clutter, with its last tie whole."""
        return self.whole_tie(int(np.searchsorted(self.clutter_within, n_clutter)))

    def whole_tie(self, length: int) -> int:
        """This length, extended to the end of a tie that it would split."""
        if not length or not self.digs.ranked[length - 1]:
            return length
        return int(self.digs.tie_around(np.array([length - 1]))[1][0])

    def length_after(self, further_digs: int) -> int:
        """The length that digging has passed after this many entries of the queue."""
        n_onward = further_digs - len(self.owed)
        return int(self.onward[n_onward - 1]) + 1 if n_onward > 0 else self.stop_point

    def digs_through(self, length: int) -> int:
        """How many entries of the queue it takes to leave nothing undug in this length."""
        return len(self.owed) + int(np.searchsorted(self.onward, length))

    def length_with_clean_run(self, n_clean: int, after: int) -> int:
        """The length at which `n_clean` clean digs follow the length `after`, at best."""
        could_be_clean = np.flatnonzero((self.digs.clean | ~self.digs.dug)[after:])
        if n_clean > len(could_be_clean):
            return len(self.digs)
        return self.whole_tie(after + int(could_be_clean[n_clean - 1]) + 1) if n_clean else after
