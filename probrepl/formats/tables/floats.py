"""Many plain decimals at once, from bytes to floats."""

import numpy as np

from probrepl.formats.tables.threads import by_stretches
from probrepl.model.column import Array
from probrepl.model.numbers import parse_number

FLOAT_RANGE = (1e-290, 1e290)  # leaves room for sums
_MANY = 2**17  # numerals, past which importing pyarrow pays for itself


def plain_floats(raw: Array) -> Array | None:
    """The values of byte strings such as `0.25` and `1e-7`; None if any is another text or out of range."""
    floats, parse = np.empty(len(raw)), _by_numpy if len(raw) <= _MANY else _by_arrow

    def fill(rows: slice) -> None:
        if raw[rows].tobytes().translate(None, b"0123456789.eE+- \0"):
            raise ValueError("not plain decimals")
        floats[rows] = parse(raw[rows])

    try:
        by_stretches(fill, len(raw), _MANY // 2)
    except ValueError:
        return None
    low, high = FLOAT_RANGE
    extremes = raw[((floats < low) & (floats > -low)) | (floats > high) | (floats < -high)]
    return None if any(parse_number(text.decode().strip()) for text in set(extremes.tolist())) else floats


def are_told_apart(raw: Array) -> bool:
    """Whether floats lose nothing: no two decimals of up to 15 digits have the same one."""
    return bool(np.strings.str_len(raw).max(initial=0) <= 15)


def _by_numpy(raw: Array) -> Array:
    with np.errstate(all="ignore"):
        return raw.astype(float)


def _by_arrow(raw: Array) -> Array:
    import pyarrow
    from pyarrow import csv

    lines = np.full((len(raw), raw.itemsize + 1), ord("\n"), np.uint8)
    lines[:, :-1] = (raw.view(np.uint8) | ord(" ")).reshape(len(raw), -1)  # changes only zeros, and E
    table = csv.read_csv(
        pyarrow.py_buffer(lines.data),
        csv.ReadOptions(column_names=["x"], use_threads=False),
        convert_options=csv.ConvertOptions(column_types={"x": pyarrow.float64()}, null_values=[]),
        memory_pool=pyarrow.system_memory_pool(),
    )
    return np.concatenate([np.from_dlpack(chunk) for chunk in table["x"].chunks])
