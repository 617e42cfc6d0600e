"""What calamine does not tell about a workbook: its size before it is loaded, and merged cells in ods."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator

from probrepl.errors import TooLarge
from probrepl.formats.source import TEXT_BYTES, Source

_CELLS = 20_000_000  # in the rectangle around what a sheet holds
_PACKING = 200
_REFERENCE = re.compile(rb"""<(?:\w+:)?c\s[^>]{0,200}?\br=["']([A-Za-z]{1,8})(\d{1,12})""")
_ODS_ELEMENT = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)")
_REPEATS = re.compile(rb"""-repeated\s*=\s*["'](\d{1,18})""")
_SPANNED = re.compile(rb"""number-(rows|columns)-spanned\s*=\s*["'](\d{1,18})""")

Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell and its last, from 0


def check_size(source: Source, data: bytes) -> None:
    """Refuse a workbook that would swell past memory: a sheet is held as one rectangle."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limit = min(TEXT_BYTES, max(50_000_000, _PACKING * len(data)))
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise TooLarge(f"{source.path.name} unpacks to more than the limit of {limit // 10**6:,} MB.")
        for member in archive.infolist():
            xml = archive.read(member)
            if (_ods_area(xml) if member.filename == "content.xml" else _xlsx_area(xml)) > _CELLS:
                raise TooLarge(
                    f"A sheet of {source.path.name} spans more than the limit of {_CELLS:,} cells."
                )


def _xlsx_area(xml: bytes) -> int:
    references = _REFERENCE.findall(xml)
    width = max(map(_column_number, {letters for letters, _ in references}), default=0)
    return width * max((int(row) for _, row in references), default=0)


def _column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return 26 * _column_number(letters[:-1]) + letters[-1] % 32 if letters else 0


def _ods_area(xml: bytes) -> int:
    """Empty rows and cells after the last value cost nothing."""
    area, widths = 0, dict[int, int]()
    for sheet, row, column, _ in _ods_values(xml):
        widths[sheet] = max(widths.get(sheet, 0), column + 1)
        area = max(area, widths[sheet] * (row + 1))
    return area


def ods_merges(data: bytes, sheet: int) -> Iterator[Merge]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        xml = archive.read("content.xml")
    for own_sheet, row, column, attributes in _ods_values(xml) if b"-spanned" in xml else ():
        if own_sheet == sheet and (spans := dict(_SPANNED.findall(attributes))):
            height, width = (int(spans.get(side, 1)) for side in (b"rows", b"columns"))
            yield (row, column), (row + height - 1, column + width - 1)


def _ods_values(xml: bytes) -> Iterator[tuple[int, int, int, bytes]]:
    """The sheet, row, column and attributes of each filled cell. One that repeats is at its last place."""
    sheet = row = column = -1
    for element, attributes in _ODS_ELEMENT.findall(xml):
        repeats = int(match[1]) if (match := _REPEATS.search(attributes)) else 1
        if not element:
            sheet, row = sheet + 1, -1
        elif element == b"-row":
            row, column = row + repeats, -1
        else:
            column += repeats
            if b"value" in attributes:
                yield sheet, row, column, attributes
