"""Which of the three layouts a file has."""

from probrepl.formats.tables.crosstab import Crosstab
from probrepl.formats.tables.long import read_long
from probrepl.formats.tables.observations import check_no_weights, read_observations
from probrepl.formats.tables.recognition import as_crosstab
from probrepl.formats.tables.records import Records
from probrepl.formats.tables.row_numbers import without_row_numbers
from probrepl.formats.tables.shape import Shape, find_shape
from probrepl.formats.tables.weight_column import named_weights
from probrepl.model.table import Table


def read_layout(records: Records) -> tuple[Table, str]:
    """The table, and a phrase that says how it was read."""
    if not records.rows:
        raise records.source.error("The table has a header but no rows.", records.header_line)
    layout = records.source.options.get("layout")
    if layout == "crosstab":
        shape = find_shape(records, least_columns=1) or Shape(1, 1, False)
        if shape.side == len(records.header):
            raise records.source.error("A crosstab needs labels down its side and numbers beside them.")
        return Crosstab(records, shape).read()
    if not layout and (crosstab := as_crosstab(records)):
        return crosstab.read()
    records = without_row_numbers(records)
    if layout == "long" or (not layout and named_weights(records)):
        return read_long(records)
    if records.filled:  # a merged cell is true of each case, but a merged weight would count twice
        records = without_row_numbers(records.filled)
    if not layout:
        check_no_weights(records)
    return read_observations(records)
