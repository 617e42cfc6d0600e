"""Inference by enumeration: add up the rows of a joint table in which the conditions hold."""

import math
from collections.abc import Sequence

import numpy as np

from probrepl.model.bitmaps import count, is_logical
from probrepl.model.column import Array, Column, Worlds, evaluate, holds
from probrepl.model.factor import Factor
from probrepl.model.numbers import Number
from probrepl.model.table import Table, add_up
from probrepl.model.tally import Tally
from probrepl.model.term import Term, conjunction, equals, known, variables_of
from probrepl.model.variable import Computed, Kind, Variable

_FEW_ROWS = 2048  # are quickest to go through one by one
_FEW_COMBINATIONS = 100  # are quickest to count one by one


def enumerate_joint(table: Table, terms: Sequence[Term], conditions: Sequence[Term]) -> Tally:
    """The weight of each combination of the terms. Rows that lack a cell that is needed are left out."""
    needed = variables_of([*terms, *conditions])
    filled = [known(variable) for variable in needed if table.has_gaps(variable)]
    if table.rows > _FEW_ROWS and all(map(table.columns.__contains__, needed)):
        if marginal := table.marginal(needed):
            return _by_rows(marginal, terms, filled, conditions, table.unit)
        if table.weights is None and all(map(is_logical, conditions)) and _are_few(terms):
            return _by_bitmaps(table, terms, [*filled, *conditions])
    return _by_rows(table, terms, filled, conditions, table.unit)


def _by_rows(
    table: Table, terms: Sequence[Term], filled: Sequence[Term], conditions: Sequence[Term], unit: Number
) -> Tally:
    rows = _narrowed(table, _narrowed(table, None, filled), conditions)
    worlds = _worlds(table, rows)
    size = table.rows if rows is None else len(rows)
    weights = (
        np.ones(size, np.int64) if table.weights is None else table.weights[_ALL if rows is None else rows]
    )
    columns = [_column(term, worlds, size) for term in terms]
    variables = tuple(_variable(term, column) for term, column in zip(terms, columns))
    codes, sums = add_up([column.codes for column in columns], [v.size for v in variables], weights)
    return Tally(variables, codes, sums, unit)


_ALL = slice(None)


def _worlds(table: Table, rows: Array | None) -> Worlds:
    return table.codes if rows is None else lambda variable: table.codes(variable)[rows]


def _narrowed(table: Table, rows: Array | None, conditions: Sequence[Term]) -> Array | None:
    """Those of the rows in which the conditions hold. None stands for all the rows."""
    if not conditions:
        return rows
    worlds = _worlds(table, rows)
    mask = holds(conditions[0], worlds)
    for condition in conditions[1:]:
        mask = mask & holds(condition, worlds)
    if not mask.ndim:  # the conditions mention no column
        return rows if mask else np.zeros(0, np.intp)
    return mask.nonzero()[0] if rows is None else rows[mask]


def _column(term: Term, worlds: Worlds, size: int) -> Column:
    if isinstance(term, Variable):
        return Column((), worlds(term))
    if is_logical(term):
        return Column((True, False), np.logical_not(holds(term, worlds)).view(np.uint8))
    column = evaluate(term, worlds).in_order(term.kind)
    return Column(column.values, np.broadcast_to(column.codes, size))


def _variable(term: Term, column: Column) -> Variable:
    return term if isinstance(term, Variable) else Computed("", column.values, term.kind)


def _are_few(terms: Sequence[Term]) -> bool:
    sizes = [
        term.size if isinstance(term, Variable) else 2 if is_logical(term) else math.inf for term in terms
    ]
    return math.prod(sizes) <= _FEW_COMBINATIONS


def _by_bitmaps(table: Table, terms: Sequence[Term], conditions: Sequence[Term]) -> Tally:
    bitmaps = table.bitmaps
    variables, values = [], []
    for term in terms:
        if isinstance(term, Variable):
            variables.append(term)
            values.append([bitmaps.of(equals(term, code)) for code in range(term.size - 1)])
        else:
            variables.append(Computed("", (True, False), Kind.BOOLEAN))
            values.append([bitmaps.of(term)])
    counts = _counts(bitmaps.of(conjunction(conditions)) if conditions else bitmaps.all, values)
    return Tally.of(Factor.of(variables, counts, table.total))


def _counts(within: Array, values: Sequence[Sequence[Array]]) -> Array:
    """How many of the rows have each combination of values. Each term's last value takes what is left."""
    if not values:
        return np.array(count(within))
    parts = [_counts(within & bits, values[1:]) for bits in values[0]]
    return np.array([*parts, _counts(within, values[1:]) - sum(parts)])
