"""A table that fills most of its combinations, as an array with an axis for each column."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import combinations

import numpy as np

from probrepl.model.column import Array

_GROUP_CELLS = 8  # the most combinations of several axes in a group


class Cube:
    """Gives the marginal of any axes. Those on the way are kept, so later ones start from a small array."""

    def __init__(self, weights: Array, sizes: Sequence[int]) -> None:
        self.weights = weights
        axes = [axis for axis, size in enumerate(sizes) if size > 1]  # the others move no cell
        self._groups = tuple(_Group(own, weights.dtype) for own in _grouped([sizes[axis] for axis in axes]))
        places = ((group, (at,)) for group in self._groups for at in range(len(group.sizes)))
        self._place_of = dict(zip(axes, places))
        self._kept = {self._groups: weights}
        self._room = 2 * len(weights) + 2**16  # cells left for kept marginals

    def marginal(self, axes: Sequence[int]) -> Array:
        """The weight of each combination of these ascending axes, flat, with the last changing fastest."""
        wanted: dict[_Group, tuple[int, ...]] = {}
        for group, place in filter(None, map(self._place_of.get, axes)):
            wanted[group] = wanted.get(group, ()) + place
        weights = self._of_groups(tuple(wanted))
        for group, kept in wanted.items():  # each in turn moves from first to last, and is summed down
            weights = weights.reshape(group.cells, -1).T
            if len(kept) < len(group.sizes):
                weights = weights.dot(group.projections[kept])
        return weights.ravel()

    def _of_groups(self, groups: tuple[_Group, ...]) -> Array:
        if (weights := self._kept.get(groups)) is not None:
            return weights
        last = next(group for group in reversed(self._groups) if group not in groups)
        left = tuple(group for group in self._groups[: self._groups.index(last)] if group in groups)
        wider = self._of_groups((*left, last, *groups[len(left) :]))
        before = math.prod(group.cells for group in left)
        summed: Array = np.einsum("ijk->ik", wider.reshape(before, last.cells, -1)).ravel()
        if len(summed) <= self._room:
            self._kept[groups] = summed
            self._room -= len(summed)
        return summed


class _Group:
    """Neighbouring axes, which are summed out together."""

    def __init__(self, sizes: Sequence[int], dtype: np.dtype[np.generic]) -> None:
        self.sizes = sizes
        self.cells = math.prod(sizes)
        self._dtype = dtype

    @cached_property
    def projections(self) -> dict[tuple[int, ...], Array]:
        """For each choice of axes, the 0/1 matrix that takes the group's combinations to theirs."""
        axes = range(len(self.sizes))
        return {kept: self._projection(kept) for count in axes[1:] for kept in combinations(axes, count)}

    def _projection(self, kept: tuple[int, ...]) -> Array:
        parts = [
            np.eye(size, dtype=self._dtype) if at in kept else np.ones((size, 1), self._dtype)
            for at, size in enumerate(self.sizes)
        ]
        return reduce(np.kron, parts)


def _grouped(sizes: Sequence[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for size in sizes:
        if groups and math.prod(groups[-1]) * size <= _GROUP_CELLS:
            groups[-1].append(size)
        else:
            groups.append([size])
    return groups
