"""Separated text to rows, by the csv module. This is the rule; `scanner.py` is a short cut through it."""

import csv
import io
from collections.abc import Sequence

from probrepl.formats.source import Source
from probrepl.formats.tables.aligned import is_rule
from probrepl.formats.tables.heading import Row


def split_rows(source: Source, text: str, separator: str, first_line: int) -> list[Row]:
    lines = list(io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, done = [], 0
    try:
        for cells in reader:
            if reader.line_num > done + 1 or (cells and cells[-1].endswith(("\n", "\r"))):
                _check_quotes(source, lines[done : reader.line_num], separator, first_line + done)
            if separator != "|" or not is_rule(lines[done]):
                rows.append((first_line + done, cells))
            done = reader.line_num
    except csv.Error:
        cause = f"A cell is longer than {csv.field_size_limit():,} characters, or its quote is never closed."
        raise source.error(cause, first_line + done) from None
    return rows


def _check_quotes(source: Source, lines: Sequence[str], separator: str, line: int) -> None:
    """A cell may span lines, but a stray quote must not swallow the rows after it."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise source.error(
            "A quote that opens on this line is not closed at the end of a cell.", line
        ) from None


def line_count(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
