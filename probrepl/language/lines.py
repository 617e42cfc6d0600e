"""Group the lines of a script into statements: an open bracket or fence continues the line."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

from probrepl import limits

FENCE = "```"
_BATCH = 400
_INERT = r""""(?:[^"\\]|\\.)*"|`[^`]+`|(?<![\w)\]`])'[^']*'"""  # quoted text
_BRACKET = re.compile(rf"([][(){{}}⟨⟩])|{_INERT}|#.*")
_CLOSERS = str.maketrans("", "", ")]}⟩")


class Continuation:
    """Follows one statement line by line, and knows whether it is finished."""

    def __init__(self) -> None:
        self.depth = 0
        self.fenced = False
        self.command: bool | None = None

    def goes_on_after(self, line: str) -> bool:
        if self.command is None:
            self.command = line.lstrip().startswith(":")
        if self.fenced:
            if not line.startswith(FENCE):
                return True
            line = line.removeprefix(FENCE)
        self.fenced = line.rstrip().endswith(FENCE) and "#" not in re.sub(_INERT, "", line.rstrip()[:-3])
        if not self.command:
            brackets = "".join(_BRACKET.findall(line))
            self.depth += 2 * len(brackets.translate(_CLOSERS)) - len(brackets)
        return self.fenced or 0 < self.depth <= limits.NESTING

    def is_cut_off_by(self, line: str) -> bool:
        return not self.fenced and line.lstrip().startswith(":")


def is_unfinished(text: str) -> bool:
    """Whether the last statement of the text still has a bracket or a fence open."""
    statement, unfinished = Continuation(), False
    for line in text.split("\n"):
        unfinished = statement.goes_on_after(line)
        statement = statement if unfinished else Continuation()
    return unfinished


def statements(arrivals: Iterable[Sequence[str]]) -> Iterator[list[tuple[int, str]]]:
    """Statements with the numbers of their first lines, in batches. None is kept waiting for more lines.

    A bracket that is never closed spoils only its own line: the lines after it are read again.
    """
    numbers, waiting = count(1), deque[tuple[int, str]]()
    statement, taken, batch = Continuation(), list[tuple[int, str]](), list[tuple[int, str]]()
    for lines in chain(arrivals, [None]):
        waiting += [(next(numbers), line.rstrip("\r\n")) for line in lines or ()]
        while waiting or (taken and lines is None):
            is_cut = taken and (not waiting or statement.is_cut_off_by(waiting[0][1]))
            if not is_cut:
                taken.append(waiting.popleft())
                if statement.goes_on_after(taken[-1][1]):
                    continue
            if is_spoilt := is_cut or statement.depth > limits.NESTING:
                waiting.extendleft(reversed(taken[1:]))
            batch.append(taken[0] if is_spoilt else (taken[0][0], "\n".join([line for _, line in taken])))
            statement, taken = Continuation(), []
            if is_spoilt or len(batch) == _BATCH:
                yield batch
                batch = []
        yield batch
        batch = []
