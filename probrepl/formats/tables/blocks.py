"""The body of a long text file, read in blocks on several threads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from probrepl.formats.tables.cells import Cells, RawCells, code_type, side_by_side
from probrepl.formats.tables.heading import Row, find_heading, rectangular, without_footnotes
from probrepl.formats.tables.numerals import is_numeral
from probrepl.formats.tables.records import Records
from probrepl.formats.tables.scanner import Scan, Scanner, find_runs
from probrepl.formats.tables.splitting import line_count, split_rows
from probrepl.formats.tables.text_file import TextFile
from probrepl.formats.tables.threads import in_threads
from probrepl.model.column import Array

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_TAIL_BYTES = 4096


def read_blocks(
    file: TextFile, line: int, rows: Sequence[Row], separator: str, keep_blank_rows: bool
) -> Records:
    """`rows` are the head of the file, and the rest starts at `line`."""
    source = file.source
    heading = find_heading(source, rows, separator)
    width = len(heading.names)
    top = rectangular(source, heading.body, width, keep_blank_rows)
    body, notes = _begun(file, top, separator, width), list[str]()
    np.empty(2**24, np.uint8)  # once so much is freed, glibc reuses memory and stops mapping each array
    scans = in_threads(lambda block: (*block, body.scanner.scan(block.pieces)), file.blocks())
    for pieces, last, scan in scans:
        if scan and not (last and _may_have_footnotes(b"".join(pieces), separator, width)):
            body.add(scan, np.arange(line, line + scan.rows, dtype=np.uint32))
            line += scan.rows
            continue
        text = b"".join(pieces).decode()
        rows = split_rows(source, text, separator, line)
        rows, notes = without_footnotes(rows, width) if last else (rows, notes)
        body.add_rows(rectangular(source, rows, width, keep_blank_rows))
        line += line_count(text)
    records = heading.records(source, body.columns(), body.lines.array, separator)
    records.notes.extend(notes)
    return records


def _begun(file: TextFile, top: Sequence[Row], separator: str, width: int) -> _Body:
    """The top rows, with a scanner and room that suit the rest."""
    lines = file.sample()
    sample = [cells for line in lines if len(cells := line.split(separator.encode())) == width]
    expected = file.size * len(lines) // (1 + sum(max(len(line) + 1, width) for line in lines))
    raw = [at for at in range(width) if _all_differ(top[:200], at)]
    runs = find_runs(sample, sorted(set(range(width)).difference(raw)), expected)
    body = _Body(Scanner(separator, runs, raw), room=len(top) + int(1.2 * expected))
    body.add_rows(top)
    return body


def _all_differ(rows: Sequence[Row], at: int) -> bool:
    """Whether a column has numbers that seldom repeat, so that a list of them would not help."""
    texts = [cells[at].strip() for _, cells in rows]
    return 2 * len(set(texts)) > len(texts) > 20 and all(map(is_numeral, texts[:20]))


def _may_have_footnotes(block: bytes, separator: str, width: int) -> bool:
    """Whether a line near the end has only its first cell."""
    mark = re.escape(separator.encode())
    lone = re.compile(rb'(?:"[^"]*"|[^%b]*)[\s%b]*' % (mark, mark))
    return width > 1 and any(
        b" " in line and lone.fullmatch(line) for line in block[-_TAIL_BYTES:].splitlines()[1:]
    )


class _Growing:
    """An array that is added to, and widens its type when it must. Memory never written to costs nothing."""

    def __init__(self, room: int, dtype: DTypeLike) -> None:
        self._array: Array = np.empty(room, dtype)
        self._size = 0

    def extend(self, part: Array, dtype: DTypeLike) -> None:
        start, end = self._size, self._size + len(part)
        wider = np.promote_types(self._array.dtype, dtype)
        if end > len(self._array) or wider != self._array.dtype:
            so_far = self.array
            self._array = np.empty(2 * end if end > len(self._array) else len(self._array), wider)
            self._array[:start] = so_far
        self._array[start:end], self._size = part, end

    @property
    def array(self) -> Array:
        return self._array[: self._size]


class _Body:
    """The rows read so far."""

    def __init__(self, scanner: Scanner, room: int) -> None:
        self.scanner = scanner
        self.codes = [_Growing(room, np.uint8) for _ in scanner.runs]
        self.raw = [_Growing(room, "S1") for _ in scanner.raw]
        self.lines = _Growing(room, np.uint32)

    def add(self, scan: Scan, lines: Array) -> None:
        self.lines.extend(lines, np.uint32)
        for column, raw in zip(self.raw, scan.raw):
            column.extend(raw, raw.dtype)
        for run, codes, highest in zip(self.codes, scan.codes, scan.codes.max(1, initial=0).tolist()):
            run.extend(codes, code_type(highest))

    def add_rows(self, rows: Sequence[Row]) -> None:
        self.add(self.scanner.of_rows([cells for _, cells in rows]), np.array([line for line, _ in rows]))

    def columns(self) -> list[Cells]:
        """Each run's codes are dropped as its columns are made, so that the table is never held twice."""
        scanner, texts, columns = self.scanner, self.scanner.lexicon.texts(), dict[int, Cells]()
        for run in reversed(scanner.runs):
            cells = side_by_side(self.codes.pop().array, lambda code: scanner.split(texts[code]))
            columns.update(zip(run, cells))
        for at, raw in zip(scanner.raw, [column.array for column in self.raw]):
            are_long = raw.dtype == object
            columns[at] = Cells.of([text.decode().strip() for text in raw]) if are_long else RawCells(raw)
        return [columns[at] for at in sorted(columns)]
