"""Rows, the cube and bitmaps all give the sums that brute force does."""

import itertools
import random
from collections import Counter
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probrepl.inference import enumeration
from probrepl.model import operators
from probrepl.model.cube import Cube
from probrepl.model.table import Table
from probrepl.model.term import Apply, Is, variables_of
from probrepl.model.variable import Variable

MEANINGS = {
    operators.AND: lambda a, b: a and b,
    operators.OR: lambda a, b: a or b,
    operators.XOR: lambda a, b: a != b,
    operators.IMPLIES: lambda a, b: not a or b,
    operators.NOT: lambda a: not a,
    operators.PLUS: lambda a, b: a + b,
}


def value(term, world):
    if isinstance(term, Variable):
        return term.values[world[term]]
    if isinstance(term, Is):
        return world[term.variable] in term.codes
    return MEANINGS[term.operator](*(value(argument, world) for argument in term.arguments))


def proposition(chance, variables, depth):
    if not depth or chance.random() < 0.3:
        variable = chance.choice(variables)
        return Is(variable, frozenset(chance.sample(range(variable.size), chance.randint(0, 2))))
    operator = chance.choice(list(MEANINGS)[:5])
    return Apply(
        operator, [proposition(chance, variables, depth - 1) for _ in range(2 - (operator is operators.NOT))]
    )


@pytest.mark.parametrize("sizes", [(2, 3, 2, 2, 2, 3), (2, 3, 20, 8, 8, 5)], ids=["dense", "sparse"])
@pytest.mark.parametrize("weight", [None, 1, 10**30, 0.25])
@pytest.mark.parametrize("few_rows", [0, 10**6])
def test_against_brute_force(sizes, weight, few_rows):
    chance = random.Random(5)
    variables = [Variable(f"V{at}", [str(n + 2) for n in range(size)]) for at, size in enumerate(sizes)]
    worlds = [{v: chance.randrange(v.size + (v is variables[1])) for v in variables} for _ in range(333)]
    weights = [chance.randrange(4) * weight if weight else 1 for _ in worlds]
    columns = {v: np.array([world[v] for world in worlds], np.uint8) for v in variables}
    table = Table(columns, weight and np.array(weights), counted=True)
    for _ in range(25):
        kinds = [
            *variables,
            proposition(chance, variables, 1),
            Apply(operators.PLUS, chance.sample(variables, 2)),
        ]
        terms = chance.sample(kinds, chance.randint(0, 2))
        conditions = [proposition(chance, variables, 2) for _ in range(chance.randint(0, 2))]
        needed, expected = variables_of([*terms, *conditions]), Counter()
        for world, own in zip(worlds, weights):
            if own and all(world[v] < v.size for v in needed) and all(value(c, world) for c in conditions):
                expected[tuple(value(term, world) for term in terms)] += Fraction(own)
        with patch.object(enumeration, "_FEW_ROWS", few_rows):
            tally = enumeration.enumerate_joint(table, terms, conditions)
        found = tally.by_key()
        assert list(found) == sorted(found)
        assert {
            tuple(v.values[c] for v, c in zip(tally.variables, key)): w for key, w in found.items()
        } == expected


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(st.sampled_from([1, 2, 2, 3, 9]), min_size=1, max_size=6),
    st.sampled_from([1, 10**30]),
    st.data(),
)
def test_a_cube_gives_every_marginal(sizes, scale, data):
    worlds = list(itertools.product(*map(range, sizes)))
    weights = [scale * (at * at % 7) for at in range(len(worlds))]
    cube = Cube(np.array(weights, np.int64 if scale == 1 else object), sizes)
    for _ in range(3):
        axes = sorted(data.draw(st.sets(st.sampled_from(range(len(sizes))), min_size=1)))
        sums = Counter()
        for world, weight in zip(worlds, weights):
            sums[tuple(world[axis] for axis in axes)] += weight
        assert cube.marginal(axes).tolist() == [sums[key] for key in sorted(sums)]
