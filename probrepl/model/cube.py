"""A table that fills most of its combinations, as an array with an axis for each column."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np

from probrepl.model.column import Array

_GROUP_CELLS = 8  # neighbouring axes are summed out together, up to so many combinations


class Cube:
    """Gives the marginal of any axes. Those on the way are kept, so later ones start from a small array."""

    def __init__(self, weights: Array, sizes: Sequence[int]) -> None:
        self.weights = weights
        self._sizes = tuple(sizes)
        self._groups = _groups(sizes)
        self._group_of = [group for group in self._groups for _ in group]
        self._kept = {tuple(self._groups): weights}
        self._room = 2 * len(weights) + 2**16  # cells left for kept marginals

    def marginal(self, axes: Sequence[int]) -> Array:
        """The weight of each combination of these ascending axes, flat, with the last changing fastest."""
        wanted: dict[range, tuple[int, ...]] = {}
        for axis in axes:
            group = self._group_of[axis]
            wanted[group] = (*wanted.get(group, ()), axis - group.start)
        weights = self._of_groups(tuple(wanted))
        for group, kept in wanted.items():  # each in turn is summed down, and moves from first to last
            sizes = self._sizes[group.start : group.stop]
            weights = weights.reshape(math.prod(sizes), -1).T
            if len(kept) < len(sizes):
                weights = weights.dot(_projection(sizes, kept, weights.dtype))
        return weights.ravel()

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
        if groups and math.prod(sizes[groups[-1].start : axis + 1]) <= _GROUP_CELLS:
            groups[-1] = range(groups[-1].start, axis + 1)
        else:
            groups.append(range(axis, axis + 1))
    return groups


@lru_cache(256)
def _projection(sizes: tuple[int, ...], kept: tuple[int, ...], dtype: np.dtype[np.generic]) -> Array:
    """The 0/1 matrix that takes the combinations of a group to those of the axes that are kept."""
    parts = [
        np.eye(size, dtype=dtype) if axis in kept else np.ones((size, 1), dtype)
        for axis, size in enumerate(sizes)
    ]
    return reduce(np.kron, parts)


def _sum_out(weights: Array, before: int, size: int) -> Array:
    """Sum over an axis of this size, which follows axes with `before` combinations."""
    slices = weights.reshape(before, size, -1)
    total: Array = np.einsum("ijk->ik", slices)
    return total.ravel()
