"""The built-in operation fit."""

import ctypes as c
from numbers import Integral
from typing import Any, Literal, NamedTuple

from ._arrays import NUMPY, Kind, dtype_name
from ._errors import InvalidError
from ._native import FilePath, library
from ._operands import as_array, common_type, returns_callers_kind
from ._plans import Layout, Output, Shape, case_text, plan_for

SHORTEST_WINDOW = 10


class Fit(NamedTuple):
    """Each is shaped (windows, columns), or (windows,) for one series."""

    mu: Any
    omega: Any
    alpha: Any
    beta: Any
    loglik: Any
    status: Any  # 0 is ok, 1 on the boundary, and 2 a constant window


def lay_out(dtype: str, options: tuple[int | None, int], series: Shape) -> Layout:
    (columns, rows), (window, step) = series, options
    window = rows if window is None else window
    if not SHORTEST_WINDOW <= window <= rows or step < 1 or columns < 1:
        raise InvalidError(
            f"fit needs a window of {SHORTEST_WINDOW} rows or more, and a step of 1 or more; but the "
            f"series has {rows} rows of {columns} columns, the window is {window} and the step {step}"
        )
    fits = ((rows - window) // step + 1, columns)
    outputs = [Output((*fits, 5), dtype, (*fits, 5)), Output((*fits, 2), "int32", (*fits, 2))]
    return Layout([series], outputs)


def refuse_unfit(kind: Kind, columns: Any, may_be_prices: bool) -> None:
    on_host = kind.to_numpy(columns)
    if not NUMPY.xp.isfinite(on_host).all():
        column, row = NUMPY.xp.argwhere(~NUMPY.xp.isfinite(on_host))[0]
        raise InvalidError(
            f"row {row} of column {column} is {on_host[column, row]}: drop or fill it"
        )
    test = library().looks_like_prices
    test.restype, test.argtypes = c.c_bool, [c.c_void_p, c.c_int64]
    first, rows = NUMPY.pointer(on_host), on_host.shape[1]
    for column in range(len(on_host) if may_be_prices else 0):
        if test(first + column * on_host.strides[0], rows):
            raise InvalidError(
                f"column {column} looks like prices, not returns: it stays above zero, and each "
                "value is near the last. Give returns='log' to fit the returns of prices, or "
                "returns='unchecked' to fit the values as they are"
            )


@returns_callers_kind
def fit(
    series: Any,
    *,
    window: int | None = None,
    step: int = 1,
    returns: Literal["given", "log", "unchecked"] = "given",
    cross: Literal["none", "market"] = "none",
    table: FilePath | None = None,
) -> Fit:
    """A GARCH(1,1) fit, in float64, of each column of (rows, columns) in each moving window.

    The oldest row comes first. By default there is one window, of all the rows. returns="log" fits
    100 times the log differences of prices. returns="unchecked" skips the tests for prices and for
    NaN, which read the series on the host.
    """
    kind, values = as_array(series)
    if returns not in ("given", "log", "unchecked"):
        raise InvalidError(f"returns is {returns!r}: it must be 'given', 'log' or 'unchecked'")
    if values.ndim not in (1, 2) or "complex" in common_type(dtype_name(values.dtype)):
        raise InvalidError(
            f"fit takes real numbers shaped (rows,) or (rows, columns), not {dtype_name(values.dtype)} "
            f"shaped {tuple(values.shape)}"
        )
    if not isinstance(step, Integral) or not isinstance(window, (Integral, type(None))):
        raise InvalidError(
            f"window and step are whole numbers of rows, not {window!r} and {step!r}"
        )
    if cross == "market" and (values.ndim == 1 or values.shape[1] == 1):
        raise InvalidError("cross='market' needs two columns or more")
    dates = getattr(series, "index", None)
    if hasattr(dates, "day") and not dates.is_monotonic_increasing:
        raise InvalidError("the dates are not oldest first: call .sort_index()")
    device = kind.device(values)
    with kind.on_device(device):
        columns = kind.cast(kind.packed(values.T if values.ndim == 2 else values[None]), "float64")
        if returns == "log":
            if (columns <= 0).any():
                raise InvalidError("returns='log' needs prices above zero")
            columns = kind.packed(100 * kind.xp.diff(kind.xp.log(columns)))
        case = case_text("fit", window="all" if window is None else window, step=step, cross=cross)
        plan = plan_for(case, table, lay_out, (kind, device, [columns]), (window, step))
        if returns != "unchecked":
            refuse_unfit(kind, columns, returns == "given")
        numbers, info = plan.run([columns])
    if values.ndim == 1:
        numbers, info = numbers[:, 0], info[:, 0]
    return Fit._make([*kind.unstack(numbers), info[..., 0]])
