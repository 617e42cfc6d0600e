"""A term's value in many worlds at once. The worlds may be rows of a table, samples or a grid."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from probrepl.model import operators
from probrepl.model.operators import Operator, Undefined
from probrepl.model.term import Apply, Const, Is, Term, fold
from probrepl.model.variable import Kind, Value, Variable

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Worlds: TypeAlias = Callable[[Variable], Array]  # each variable's code in every world

_CONNECTIVES = {"∧": np.logical_and, "∨": np.logical_or, "xor": np.logical_xor, "↔": np.equal}


class Column(NamedTuple):
    """The distinct values of a term, and which of them it has in each world."""

    values: Sequence[Value]
    codes: Array

    def where_true(self) -> Array:
        return np.array([bool(value) for value in self.values], bool)[self.codes]

    def in_order(self, kind: Kind) -> Column:
        """The same column with its values as they are shown: true first, numbers ascending."""
        if kind not in (Kind.BOOLEAN, Kind.NUMBER):
            return self
        sign = -1 if kind is Kind.BOOLEAN else 1
        keys = [(1, 0) if isinstance(value, Undefined) else (0, sign * value) for value in self.values]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return Column([self.values[at] for at in order], np.argsort(order)[self.codes])


def grid(variables: Sequence[Variable]) -> Worlds:
    """Every combination of the variables, an axis each."""
    axes = np.indices([variable.size for variable in variables], sparse=True)
    return dict(zip(variables, axes)).__getitem__


def evaluate(term: Term, worlds: Worlds) -> Column:
    if isinstance(term, Variable):
        return Column(term.values, worlds(term))
    if isinstance(term, Const):
        return Column((term.value,), np.zeros((), np.intp))
    if isinstance(term, Is):
        return Column((True, False), np.logical_not(holds(term, worlds)).astype(np.uint8))
    return fold(term, lambda argument: evaluate(argument, worlds), combine)


def holds(proposition: Term, worlds: Worlds) -> Array:
    """In which worlds the proposition is true."""
    if isinstance(proposition, Is):
        codes = worlds(proposition.variable)
        if len(proposition.codes) == 1:
            return np.asarray(codes == min(proposition.codes))
        member = np.zeros(proposition.variable.size + 1, bool)  # the last code is an empty cell
        member[list(proposition.codes)] = True
        return member[codes]
    if isinstance(proposition, Apply) and not proposition.partial:
        parts = map(holds, proposition.arguments, repeat(worlds))
        if proposition.operator is operators.NOT:
            return ~next(parts)
        if connective := _CONNECTIVES.get(proposition.operator.symbol):
            return reduce(connective, parts)
    return evaluate(proposition, worlds).where_true()


def combine(operator: Operator, columns: Sequence[Column]) -> Column:
    """Apply the operator once to each combination of values that occurs."""
    combinations, position = distinct([column.codes for column in columns], [len(c.values) for c in columns])
    arguments = [[c.values[code] for code in codes.tolist()] for c, codes in zip(columns, combinations)]
    plain = not any(isinstance(value, Undefined) for column in columns for value in column.values)
    code_of: dict[Value, int] = {}
    results = map(operator.function if plain else operator.__call__, *arguments)
    codes = np.array([code_of.setdefault(result, len(code_of)) for result in results], np.intp)
    return Column(list(code_of), codes[position])


def distinct(codes: Sequence[Array], sizes: Sequence[int]) -> tuple[Sequence[Array], Array]:
    """The combinations of codes that occur, in order, and the position of each world's among them."""
    if math.prod(sizes) >= 2**62:  # too many for one key: number each half first
        half = len(codes) // 2
        left, left_at = distinct(codes[:half], sizes[:half])
        right, right_at = distinct(codes[half:], sizes[half:])
        (i, j), position = distinct([left_at, right_at], [len(left[0]), len(right[0])])
        return [*(column[i] for column in left), *(column[j] for column in right)], position
    key = np.asarray(codes[0], np.intp)
    for column, size in zip(codes[1:], sizes[1:]):
        key = np.asarray(key * size + column)
    if math.prod(sizes) <= 4 * key.size + 1000:
        occurs = np.zeros(math.prod(sizes), bool)
        occurs[key] = True
        keys, position = occurs.nonzero()[0], (occurs.cumsum() - 1)[key]
    else:
        keys, position = np.unique(key, return_inverse=True)
    combinations = []
    for size in sizes[:0:-1]:
        keys, last = np.divmod(keys, size)
        combinations.append(last)
    return [keys, *combinations[::-1]], position.reshape(key.shape)
