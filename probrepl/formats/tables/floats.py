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
        floats[rows] = parse(raw[rows])

    try:
        by_stretches(fill, len(raw), _MANY // 2)
    except ValueError:
        return None
    low, high = FLOAT_RANGE
    ordinary = ((floats >= low) & (floats <= high)) | ((floats <= -low) & (floats >= -high))
    others = set(raw[~ordinary].tolist())
    return floats if all(parse_number(text.decode().strip()) == 0 for text in others) else None


def are_told_apart(raw: Array) -> bool:
    """Whether floats lose nothing: no two decimals of up to 15 digits have the same one."""
    return bool(np.strings.str_len(raw).max(initial=0) <= 15)


def _by_numpy(raw: Array) -> Array:
    if raw.tobytes().translate(None, b"0123456789.eE+- \0"):  # numpy would take 1_000
        raise ValueError("not plain decimals")
    with np.errstate(all="ignore"):
        return raw.astype(float)


def _by_arrow(raw: Array) -> Array:
    """Arrow sees the bytes where they are: each numeral as a string, and the zeros after it as a null."""
    import pyarrow

    if (raw.view(np.uint8) == ord(" ")).any():
        raw = np.strings.strip(raw)
    offsets = np.empty(2 * len(raw) + 1, np.int32)
    offsets[::2] = np.arange(0, raw.nbytes + 1, raw.itemsize)
    offsets[1::2] = offsets[:-1:2] + np.strings.str_len(raw)
    buffers = [pyarrow.py_buffer(part) for part in (bytes([0b01010101]) * len(raw), offsets, raw)]
    texts = pyarrow.Table.from_arrays(
        [pyarrow.Array.from_buffers(pyarrow.string(), 2 * len(raw), buffers)], ["x"]
    )
    # A reader casts without importing pyarrow.compute, which takes as long as a million numerals.
    [floats] = texts.to_reader().cast(pyarrow.schema({"x": pyarrow.float64()})).read_next_batch().columns
    return np.frombuffer(floats.buffers()[1], float, len(floats))[::2]
