"""Split a block of regular CSV with array operations.

Neighbouring columns with few values form a *run*, whose cells are looked up together as one text.
Whatever is irregular (a ragged row, a stray quote, a cell of several lines) is left to `splitting.py`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from probrepl.formats.tables.lexicon import LONGEST, Lexicon, as_bytes, slices, words_at
from probrepl.model.column import Array

_NEWLINE, _RETURN, _QUOTE = b'\n\r"'
_QUOTED = rb' *"((?:[^"]|"")*)" *'
_COMBINATIONS = 2**13  # of one run, which keeps its texts in the processor's cache
_RECURRENCES = 400  # of a run's text, that repay learning it


class Scan(NamedTuple):
    codes: Array  # a row for each run
    raw: Sequence[Array]  # the bytes of each other column

    @property
    def rows(self) -> int:
        return int(self.codes.shape[1])


class _Irregular(Exception):
    pass


def find_runs(sample: Sequence[Sequence[bytes]], coded: Sequence[int], rows: int) -> list[range]:
    """The coded columns in runs that are short and have few combinations, going by a sample of the rows."""
    runs: list[range] = []
    most, combinations, length = min(_COMBINATIONS, rows // _RECURRENCES), 1.0, 0
    for at in coded:
        values = {row[at] for row in sample}
        size = len(values) if 2 * len(values) < len(sample) else math.inf  # or the sample has missed many
        longest = max(map(len, values), default=0)
        combinations, length = combinations * size, length + 1 + longest
        if runs and runs[-1].stop == at and combinations <= most and length <= LONGEST:
            runs[-1] = range(runs[-1].start, at + 1)
        else:
            runs.append(range(at, at + 1))
            combinations, length = size, longest
    return runs


class Scanner:
    """Gives each distinct text of the runs one code. The columns in `raw` are copied instead."""

    def __init__(self, separator: str, runs: Sequence[range], raw: Sequence[int]) -> None:
        self.separator = separator.encode()
        self.runs = runs
        self.raw = raw
        self.width = sum(map(len, runs)) + len(raw)
        self.lexicon = Lexicon(check=lambda text: _QUOTE in text and self.split(text))
        lasts = np.array([*(run[-1] for run in runs), *raw])
        self._lasts = np.sort(lasts)  # the column in which each field, a run or a raw cell, ends
        self._fields = self._lasts.searchsorted(lasts)  # the runs' places among them, then the raw cells'
        self._cell = re.compile(rb'(?:%b|([^"%b]*))(?:(%b)|\Z)' % (_QUOTED, *[re.escape(self.separator)] * 2))

    def split(self, text: bytes) -> list[str]:
        """The cells of a run, without their quotes."""
        if b'"' not in text:
            return text.decode().split(self.separator.decode())
        cells, at = [], 0
        while cell := self._cell.match(text, at):
            cells.append((cell[1] or cell[2] or b"").replace(b'""', b'"').decode())
            if not cell[3]:
                return cells
            at = cell.end()
        raise _Irregular

    def of_rows(self, rows: Sequence[Sequence[str]]) -> Scan:
        """The scan of rows that are already split."""
        join, spelt = self.separator.decode().join, list(map(self._spelt, rows))
        texts = [join(row[run.start : run.stop]).encode() for run in self.runs for row in spelt]
        raw = [_packed([row[at].encode() for row in rows]) for at in self.raw]
        return Scan(self.lexicon.codes(texts).reshape(len(self.runs), len(rows)), raw)

    def _spelt(self, cells: Sequence[str]) -> Sequence[str]:
        """The cells of a row, in quotes if any needs them."""
        text = "".join(cells)
        if '"' in text or self.separator.decode() in text:
            return ['"' + cell.replace('"', '""') + '"' for cell in cells]
        return cells

    def scan(self, pieces: Sequence[bytes]) -> Scan | None:
        """The cells of a block of whole lines, which is these pieces joined; None if it is irregular."""
        data = b"".join([*pieces, b"\n"[pieces[-1].endswith(b"\n") :], bytes(LONGEST)])
        cut = len(self.runs)
        try:
            starts, lengths = self._bounds(data)
            codes = self.lexicon.codes_at(data, starts[:cut].ravel(), lengths[:cut].ravel())
            raw = [self._copied(data, *bounds) for bounds in zip(starts[cut:], lengths[cut:])]
        except _Irregular:
            return None
        return Scan(codes.reshape(cut, starts.shape[1]), raw)

    def _bounds(self, data: bytes) -> tuple[Array, Array]:
        """Where each run and each raw cell starts in each row, and its length."""
        chars = np.frombuffer(data, np.uint8, len(data) // 8 * 8)
        if chars.max() >= 128:
            data.decode()  # refuses what is not UTF-8
        ends = self._ends(chars, quoted=b'"' in data)
        starts = np.empty_like(ends)
        starts[0, 0], starts[0, 1:], starts[1:] = 0, ends[-1, :-1] + 1, ends[:-1] + 1
        if b"\r" in data:
            returns = chars[ends[-1] - 1] == _RETURN
            if np.count_nonzero(returns) != np.count_nonzero(chars == _RETURN):
                raise _Irregular
            ends[-1] -= returns
        ends -= starts
        return starts[self._fields], ends[self._fields]

    def _ends(self, chars: Array, quoted: bool) -> Array:
        """The place of the separator or newline after each field of each row."""
        newlines = chars == _NEWLINE
        is_mark = chars == ord(self.separator)
        is_mark |= newlines
        if quoted:
            is_mark &= _unquoted(chars)
        rows = int(np.count_nonzero(newlines))
        if np.count_nonzero(is_mark) != rows * self.width:
            raise _Irregular
        ends = _places(is_mark, (rows, self.width), self._lasts)
        if not newlines.take(ends[-1]).all():
            raise _Irregular
        return ends

    def _copied(self, data: bytes, starts: Array, lengths: Array) -> Array:
        longest = int(lengths.max())
        if longest <= LONGEST:
            raw = as_bytes(words_at(data, starts, lengths, max(1, (longest + 7) // 8)))
            if b'"' not in data or b'"' not in raw.tobytes():
                return raw
        return _packed([self.split(text)[0].encode() for text in slices(data, starts, lengths)])


def _places(is_mark: Array, shape: tuple[int, int], columns: Array) -> Array:
    """Some columns of `is_mark.nonzero()` in that shape, as rows. Marks far apart allow longer steps."""
    for step in (4, 2, 1):
        stretches = is_mark.view(f"<u{step}")
        has_mark = stretches != 0
        if np.count_nonzero(has_mark) == shape[0] * shape[1]:  # none has two
            break
    places: Array = has_mark.nonzero()[0].reshape(shape).T[columns]
    offsets = np.bitwise_count(stretches.take(places, mode="clip") - 1) >> 3
    places *= step
    places += offsets
    return places


def _unquoted(chars: Array) -> Array:
    """Which characters follow an even number of quotes. The count is kept by XOR, 64 characters at a time."""
    bits = np.packbits(chars == _QUOTE, bitorder="little")
    odd = np.concatenate([bits, np.zeros(-len(bits) % 8, np.uint8)]).view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << shift
    odd[1:] ^= -np.bitwise_xor.accumulate(odd[:-1] >> 63)
    return np.unpackbits(~odd.view(np.uint8), count=len(chars), bitorder="little").view(bool)


def _packed(texts: Sequence[bytes]) -> Array:
    """An array of the texts, at one width unless some are very long."""
    return np.array(texts, "S" if max(map(len, texts), default=0) <= LONGEST else object)
