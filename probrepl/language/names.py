"""Find the variable or value that a name means: exactly, or else loosely if that leaves one match."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from probrepl.errors import UnknownName
from probrepl.model.numbers import parse_number
from probrepl.model.term import Term
from probrepl.model.timeline import step_name
from probrepl.model.variable import TRUTH_WORDS, Kind, Variable, loose, signed

Owners = dict[str, tuple[tuple[Variable, int], ...]]
_FEW = 4  # owners of one value are remembered: enough to show that it is ambiguous


class Names:
    """The variables that a statement may mention."""

    def __init__(self, variables: Iterable[Variable] = ()) -> None:
        self.exact: dict[str, Variable] = {}
        self._loose: dict[str, tuple[Variable, ...]] = {}
        self.processes: Mapping[str, Callable[[int], Variable | None]] = {}  # the steps of each, by name
        self.meant: dict[str, Term] = {}  # by each inexact spelling that has been looked up
        self._add(variables)

    def _add(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            self.exact[variable.name] = variable
            key = loose(variable.name)
            self._loose[key] = (*self._loose.get(key, ()), variable)

    def plus(self, variables: Sequence[Variable]) -> Names:
        """These names and some new ones, without indexing the old ones again."""
        names = Names()
        names.exact, names._loose = self.exact.copy(), self._loose.copy()
        names.processes = self.processes
        names._add(variables)
        if "_owners" in vars(self):
            names._owners = _index_values(self._owners.copy(), variables)
        return names

    @cached_property
    def _owners(self) -> Owners:
        return _index_values({}, self.exact.values())

    def variable(self, name: str) -> Variable | None:
        if found := self.exact.get(name):
            return found
        matches = self._loose.get(loose(name), ())
        if len(matches) > 1:  # `rain` is the event of `Rain`, though `RAIN` exists too
            matches = tuple(v for v in matches if v.name[1:] == name[1:]) or matches
        if len(matches) > 1:
            raise UnknownName(f"{name} could be {either([v.name for v in matches])}. Type it exactly.")
        family, _, index = name.rpartition("_")
        if not matches and family and index.isdecimal() and len(index) < 20:  # Rain_3 is Rain[3]
            return self.member(family, int(index))
        return matches[0] if matches else None

    def process(self, name: str) -> str | None:
        """The name of the process, such as `Rain` of `Rain[t]`, that this one means."""
        if name in self.processes:
            return name
        return next((process for process in self.processes if loose(process) == loose(name)), None)

    def member(self, family: str, index: int) -> Variable | None:
        """A variable such as `Coin[3]`."""
        if process := self.process(family):
            return self.processes[process](index)
        return self.variable(f"{family}[{index}]")

    def unknown_member(self, family: str, index: int) -> UnknownName:
        if process := self.process(family):
            return UnknownName(f"{process} starts after step {step_name(index)}.")
        members = [name for name in self.exact if loose(name).startswith(loose(family) + "[")]
        if members and len(members) > 1:
            return UnknownName(
                f"No {family}[{step_name(index)}]: the family runs from {members[0]} to {members[-1]}."
            )
        return self.unknown(f"{family}[{step_name(index)}]")

    def owners(self, value: str) -> list[tuple[Variable, int]]:
        """The variables that have this value, each with its code. Exact matches hide loose ones."""
        found = self._owners.get(loose(value), ())
        return [(v, code) for v, code in found if v.labels[code] == value] or list(found)

    def unknown(self, name: str) -> UnknownName:
        members = (known for known in self.exact if loose(known).startswith(loose(name) + "["))
        if member := (f"{process}[1]" if (process := self.process(name)) else next(members, None)):
            return UnknownName(f"{name} needs an index, as in {member}.")
        if 1 < len(name) < 5 and all(map(self.variable, name)):
            return UnknownName(
                f"Nothing is called {name}. Write {' * '.join(name)}, or {' and '.join(name)}."
            )
        if not self.exact and not self.processes:
            return UnknownName(
                f"Nothing is called {name}, as nothing is loaded. Try :load dentist, or :samples."
            )
        variables = [*self.exact, *(f"{process}[t]" for process in self.processes)]
        values = [v.labels[code] for owners in self._owners.values() for v, code in owners[:1]]
        hint = suggestion(name, [*variables, *values[:10_000]]) or f" The variables are {some(variables)}."
        return UnknownName(f"No variable or value is called {name}.{hint}")


def _index_values(owners: Owners, variables: Iterable[Variable]) -> Owners:
    for variable in variables:
        labels = variable.labels
        if variable.size > 2 and all(parse_number(labels[end]) is not None for end in (0, -1)):
            continue
        for code, label in enumerate(labels):
            if variable.size == 2 and variable.kind is Kind.BOOLEAN and variable.values[code]:
                label = signed(label)[1]  # of +c and -c, the name is c
            found = owners.get(key := loose(label), ())
            if len(found) < _FEW:
                owners[key] = (*found, (variable, code))
    return owners


def find_value(variable: Variable, spelling: str) -> int | None:
    """The code of the variable's value that is spelt so."""
    if spelling in variable.labels:
        return variable.labels.index(spelling)
    if variable.kind is Kind.BOOLEAN and (truth := _truth(variable, spelling)) is not None:
        return variable.code_of.get(truth)
    number = parse_number(spelling)
    if variable.kind is not Kind.WORD:
        return None if number is None else variable.code_of.get(number)
    if number is not None:
        matches = [code for code, label in enumerate(variable.labels) if parse_number(label) == number]
    else:
        key = loose(spelling)
        matches = [code for code, label in enumerate(variable.labels) if loose(label) == key]
    if len(matches) > 1:
        choices = either([variable.labels[code] for code in matches])
        raise UnknownName(f"{spelling} could be {variable.name}'s value {choices}. Type it exactly.")
    return matches[0] if matches else None


def _truth(variable: Variable, spelling: str) -> bool | None:
    if spelling.casefold() in TRUTH_WORDS:
        return TRUTH_WORDS[spelling.casefold()]
    sign, stem = signed(spelling)
    own = [loose(signed(label)[1]) for label in variable.labels]
    if spelling[:1] in ("+", "-", "¬"):  # +c is true of Cavity
        own += [loose(variable.name), loose(variable.name)[:1]]
    return sign if loose(stem) in own else None


def unknown_value(variable: Variable, spelling: str) -> UnknownName:
    hint = suggestion(spelling, variable.labels[:10_000])
    return UnknownName(
        f"{variable.name} has no value {spelling}.{hint} Its values are {some(variable.labels)}."
    )


def suggestion(name: str, candidates: Iterable[str]) -> str:
    """A sentence that offers the nearest candidates, or nothing if none is near."""
    from difflib import get_close_matches

    spellings = {loose(candidate): candidate for candidate in reversed(list(candidates))}
    nearest = get_close_matches(loose(name)[:100], spellings, n=3, cutoff=0.65)
    return f" Did you mean {either([spellings[key] for key in nearest])}?" if nearest else ""


def either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def some(words: Sequence[str], most: int = 12) -> str:
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more
