"""Spreadsheets: xlsx and ods, and the older formats that calamine reads."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from probrepl.formats.source import Source
from probrepl.formats.tables.cells import text_of
from probrepl.formats.tables.heading import records_of
from probrepl.formats.tables.options import position
from probrepl.formats.tables.records import Records
from probrepl.formats.tables.sheet_xml import Merge, check_size, ods_merges
from probrepl.formats.tables.words import listing


def read_workbook(source: Source, keep_blank_rows: bool) -> Records:
    data = source.data()
    try:
        check_size(source, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _chosen_sheet(source, workbook)
        grid, merges = _grid(sheet), _merges(data, sheet, workbook.sheet_names.index(sheet.name))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise source.error(f"This is not a workbook that can be read ({error}).") from None
    rows = list(enumerate(grid, 1 + (sheet.start or (0, 0))[0]))
    records = records_of(source, rows, ",", keep_blank_rows).tidied(keep_blank_rows)
    if len(workbook.sheet_names) > 1 and "sheet" not in source.options:
        others = listing([name for name in workbook.sheet_names if name != sheet.name])
        records.notes.append(f"Only the sheet {sheet.name} is read. Add sheet=NAME for another: {others}.")
    if _fill_down(grid, sheet.start or (0, 0), merges, records.header_line):
        same_header = source._replace(options={**source.options, "header": str(records.header_line)})
        filled = records_of(same_header, rows, ",", keep_blank_rows).tidied(keep_blank_rows)
        records = replace(records, filled=replace(filled, source=source, notes=records.notes))
    return replace(records, remarks=(f"sheet {sheet.name}", *records.remarks))


def _merges(data: bytes, sheet: CalamineSheet, position: int) -> Sequence[Merge]:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return list(ods_merges(data, position))


def _fill_down(grid: list[list[str]], start: tuple[int, int], merges: Sequence[Merge], header: int) -> bool:
    """Repeat each cell that is merged down one column, below the header's line. Whether there was any."""
    changed = False
    for (top, left), (bottom, right) in merges:
        first, at = top - start[0], left - start[1]
        if left == right and top >= header and first < len(grid) and 0 <= at < len(grid[0]):
            for row in range(first + 1, min(bottom - start[0] + 1, len(grid))):
                if grid[row][at] or not grid[first][at]:
                    break
                grid[row][at], changed = grid[first][at], True
    return changed


def _chosen_sheet(source: Source, workbook: CalamineWorkbook) -> CalamineSheet:
    """The sheet that is asked for by name or number, or else the first that shows a table."""
    names, wanted = workbook.sheet_names, source.options.get("sheet")
    if wanted is not None:
        name_of = {str(number): name for number, name in enumerate(names, 1)} | dict(zip(names, names))
        name = name_of.get(wanted) or names[position(source, "sheet", names, "sheet")]
        return _sheet(workbook, name)
    shown = (about.name for about in workbook.sheets_metadata if about.visible == SheetVisibleEnum.Visible)
    narrow = []  # cover notes, or a table of one column
    for name in shown:
        sheet = _sheet(workbook, name)
        if min(sheet.height, sheet.width) > 1:
            return sheet
        narrow.append(sheet)
    if not narrow:
        raise source.error("There is no table here: no sheet is shown.")
    return max(narrow, key=lambda sheet: sheet.height)


def _sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _grid(sheet: CalamineSheet) -> list[list[str]]:
    rows: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    return [[_text(value) for value in row] for row in rows]


def _text(value: object) -> str:
    """A spreadsheet keeps 15 digits, and what lies past them is noise from its formulas."""
    return f"{value:.15g}" if isinstance(value, float) else text_of(getattr(value, "value", value))
