"""CSV, TSV and aligned text. The top of a file settles how it is read; a long file goes on block by block."""

from __future__ import annotations

import io
from typing import BinaryIO

from probrepl.formats.source import Source
from probrepl.formats.tables.aligned import aligned_rows
from probrepl.formats.tables.heading import records_of
from probrepl.formats.tables.records import Records
from probrepl.formats.tables.separators import find_separator
from probrepl.formats.tables.splitting import line_count, split_rows
from probrepl.formats.tables.text_file import TextFile

_SAMPLE = 2**17  # characters in which the separator is looked for


def read_text(source: Source, keep_blank_rows: bool) -> Records:
    with _opened(source) as opened:
        file = TextFile(source, opened)
        head = file.head()
        separator = find_separator(source, head[:_SAMPLE])
        rows = (
            aligned_rows(head + file.rest()) if separator == " " else split_rows(source, head, separator, 1)
        )
        if file.is_read:
            return records_of(source, rows, separator, keep_blank_rows)
        from probrepl.formats.tables.blocks import read_blocks

        return read_blocks(file, 1 + line_count(head), rows, separator, keep_blank_rows)


def _opened(source: Source) -> BinaryIO:
    """The text as UTF-8. An ordinary file is never held whole, so it may have any length."""
    if "encoding" in source.options:
        return io.BytesIO(source.text().encode(errors="replace"))
    if source.inline is not None or source.path.suffix.lower() == ".gz" or not source.path.is_file():
        return io.BytesIO(source.data())
    return source.path.open("rb")
