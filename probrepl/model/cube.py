"""A table that fills most of its combinations, as an array with an axis for each column."""

from __future__ import annotations

import math
from collections.abc import Sequence

from probrepl.model.column import Array

_GROUP_CELLS = 8  # neighbouring axes are summed out together, up to so many combinations


class Cube:
    """Gives the marginal of any axes. Those on the way are kept, so later ones start from a small array."""

    def __init__(self, weights: Array, sizes: Sequence[int]) -> None:
        self.weights = weights
        self._sizes = sizes
        self._groups = _groups(sizes)
        self._group_of = [group for group in self._groups for _ in group]
        self._kept = {tuple(self._groups): weights}
        self._room = 2 * len(weights) + 2**16  # cells left for kept marginals

    def marginal(self, axes: Sequence[int]) -> Array:
        """The weight of each combination of these ascending axes, flat, with the last changing fastest."""
        groups = tuple(dict.fromkeys(self._group_of[axis] for axis in axes))
        weights, before = self._of_groups(groups), 1
        for axis in (axis for group in groups for axis in group):
            if axis in axes:
                before *= self._sizes[axis]
            else:
                weights = _sum_out(weights, before, self._sizes[axis])
        return weights

    def _of_groups(self, groups: tuple[range, ...]) -> Array:
        if groups in self._kept:
            return self._kept[groups]
        last = next(group for group in reversed(self._groups) if group not in groups)
        left = tuple(group for group in groups if group.start < last.start)
        wider = self._of_groups((*left, last, *groups[len(left) :]))
        weights = _sum_out(wider, math.prod(map(self._cells, left)), self._cells(last))
        if len(weights) <= self._room:
            self._kept[groups] = weights
            self._room -= len(weights)
        return weights

    def _cells(self, group: range) -> int:
        return math.prod(self._sizes[group.start : group.stop])


def _groups(sizes: Sequence[int]) -> list[range]:
    groups: list[range] = []
    for axis in range(len(sizes)):
        if groups and math.prod(sizes[groups[-1].start : axis + 1]) <= max(
            _GROUP_CELLS, sizes[groups[-1].start]
        ):
            groups[-1] = range(groups[-1].start, axis + 1)
        else:
            groups.append(range(axis, axis + 1))
    return groups


def _sum_out(weights: Array, before: int, size: int) -> Array:
    """Sum over an axis of this size, which follows axes with `before` combinations."""
    slices = weights.reshape(before, size, -1)
    total: Array = slices[:, 0] + slices[:, 1] if size == 2 else slices.sum(1)
    return total.ravel()
