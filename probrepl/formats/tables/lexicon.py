"""Number many short texts at once, making no string for one that was seen before.

A text's bytes are read as 64-bit words and looked up in a hash table, by array operations.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from probrepl.formats.tables.cells import code_type, encode
from probrepl.model.column import Array

LONGEST = 64  # bytes, of a text that is hashed
_HASHED = 2**18  # texts; any more are looked up one by one
_FEW = 100
_SLOT_BITS = 19
_MIXERS = np.full(16, 0x9E3779B97F4A7C15, np.uint64).cumprod().reshape(2, 8)  # for each hash and word


class Lexicon:
    """Gives each distinct text a code. `check` sees each new one, and may refuse it. Threads may share it."""

    def __init__(self, check: Callable[[bytes], object]) -> None:
        self._check = check
        self._code_of = {b"": 0}
        self._tables: dict[int, _HashTable] = {}  # by the number of words
        self._lock = threading.Lock()

    def texts(self) -> list[bytes]:
        return list(self._code_of)

    def codes(self, texts: Sequence[bytes]) -> Array:
        distinct, positions = encode(texts)
        code_of = self._code_of
        for text in distinct:
            if text not in code_of:
                self._check(text)
        with self._lock:
            codes = [code_of.setdefault(text, len(code_of)) for text in distinct]
        return np.array(codes, code_type(len(code_of)))[positions]

    def codes_at(self, data: bytes, starts: Array, lengths: Array) -> Array:
        """The codes of `data[start : start + length]`. The data must end in `LONGEST` spare bytes."""
        longest = int(lengths.max(initial=0))
        words = words_at(data, starts, lengths, next((n for n in (1, 2, 4) if longest <= 8 * n), 8))
        table = self._table(words.shape[1])
        codes, missed = table.find(words)
        if longest > LONGEST:
            long = (lengths > LONGEST).nonzero()[0]
            codes[long] = self.codes(slices(data, starts[long], lengths[long]))
            missed = missed[lengths[missed] <= LONGEST]
        for stride in (61, 7, 1):  # many misses are mostly repeats, so some are learnt and all tried again
            if len(missed) > _FEW * (stride - 1):
                some = missed[::stride]
                codes[some] = self.codes(as_bytes(words[some]).tolist())
                table.add(words[some], codes[some])
                if stride > 1:
                    codes[missed], again = table.find(words[missed])
                    missed = missed[again]
        return codes.astype(code_type(len(self._code_of)))

    def _table(self, size: int) -> _HashTable:
        with self._lock:
            return self._tables.get(size) or self._tables.setdefault(size, _HashTable(size))


class _HashTable:
    """Two slots may hold a text's code. The code's words are then compared, so a collision is only a miss."""

    def __init__(self, size: int) -> None:
        self.slots = np.zeros(2**_SLOT_BITS, np.uint32)  # a free one has the code of the empty text
        self.words = np.zeros((_HASHED, size), np.uint64)

    def find(self, words: Array) -> tuple[Array, Array]:
        """A code for each text, and the positions of those whose code is wrong."""
        codes, missed = self._probe(words, 0)
        if len(missed):
            codes[missed], again = self._probe(words[missed], 1)
            missed = missed[again]
        return codes, missed

    def _probe(self, words: Array, attempt: int) -> tuple[Array, Array]:
        codes = self.slots.take(_hash(words, attempt), mode="clip")
        differ = self.words.take(codes, 0, mode="clip") != words
        return codes, (differ.view(f"u{words.shape[1]}").ravel() != 0).nonzero()[0]

    def add(self, words: Array, codes: Array) -> None:
        """Fill the slots that are free. Common texts come first, and are never put out."""
        waiting = codes < _HASHED
        self.words[codes[waiting]] = words[waiting]  # before the slots, which other threads are reading
        for attempt in range(len(_MIXERS)):
            words, codes = words[waiting], codes[waiting]
            slots = _hash(words, attempt)
            free = self.slots[slots] == 0
            self.slots[slots[free]] = codes[free]
            waiting = self.slots[slots] != codes


def _hash(words: Array, attempt: int) -> Array:
    mixers = _MIXERS[attempt, : words.shape[1]]
    mixed: Array = words @ mixers if len(mixers) > 1 else words[:, 0] * mixers
    mixed >>= np.uint64(64 - _SLOT_BITS)
    return mixed.view(np.int64)


def words_at(data: bytes, starts: Array, lengths: Array, size: int) -> Array:
    """Each text's bytes as a row of `size` words, with zeros past its end."""
    windows: Array = np.ndarray(len(data) - 8 * size + 1, f"V{8 * size}", data, strides=(1,))
    are_dense = size == 1 and len(starts) > len(data) // 16  # `take` is quicker, but copies every window
    texts = windows.take(starts, mode="clip") if are_dense else windows[starts]
    words = texts.view(np.uint64).reshape(-1, size)
    words &= _masks(size).take(lengths, 0, mode="clip")
    return words


def as_bytes(words: Array) -> Array:
    return words.view(f"S{8 * words.shape[1]}").ravel()


def slices(data: bytes, starts: Array, lengths: Array) -> list[bytes]:
    return [data[start : start + length] for start, length in zip(starts.tolist(), lengths.tolist())]


@cache
def _masks(size: int) -> Array:
    """For each length, words in which just so many bytes are set."""
    return (np.tri(8 * size + 1, 8 * size, -1, np.uint8) * np.uint8(255)).view(np.uint64)
