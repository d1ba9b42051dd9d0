"""What pandas's frames and series need: their numbers as one array, and their dates in order."""

import ctypes as c
from typing import Any

import numpy as np

from ._errors import InvalidError
from ._native import library

LEAST_DATE = 1000  # Years, a spreadsheet's serial numbers and Unix times are all above this.


def is_frame(x: Any) -> bool:
    return hasattr(x, "iloc")


def numbers_of(frame: Any) -> Any:
    """For a frame whose columns NumPy has no one type for, such as those that may hold NA."""
    table = (frame if frame.ndim == 2 else frame.to_frame()).infer_objects()
    for name, dtype in table.dtypes.items():
        if dtype.kind not in "biuf":
            raise InvalidError(
                f"the column {name!r} holds {dtype}, and not real numbers: "
                "drop it, convert it, or make it the index"
            )
    return table.to_numpy("float64", na_value=np.nan).reshape(frame.shape)


def is_out_of_order(labels: Any) -> bool:
    """Whether one level of an index holds dates, and they are not oldest first."""
    if hasattr(labels, "day"):
        return not labels.is_monotonic_increasing
    if labels.dtype.kind in "iuf":
        if labels.is_monotonic_increasing:
            return False
        # With no name, falling numbers may be those of the rows of a frame that was reversed.
        if labels.name is not None and labels.is_monotonic_decreasing:
            return bool(labels[-1] > LEAST_DATE)
    texts = [str(label).encode(errors="replace") for label in labels]
    test = library().dates_are_out_of_order
    test.restype = c.c_bool
    return bool(test((c.c_char_p * len(texts))(*texts), c.c_int64(len(texts))))


def must_be_oldest_first(frame: Any) -> None:
    for level in range(frame.index.nlevels):
        if is_out_of_order(frame.index.get_level_values(level)):
            raise InvalidError(
                "the dates are not oldest first: call .sort_index(), after pandas.to_datetime if "
                "they are text; or .to_numpy() to take the rows as they are"
            )
