"""The built-in operation fit."""

import ctypes as c
import weakref
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from operator import index
from pathlib import PurePath
from typing import Any, Literal, overload

import numpy as np

from ._arrays import HOST, dtype_name, kind_of
from ._errors import Error, InvalidError
from ._frames import is_frame, must_be_oldest_first
from ._loss import Loss, LossFit, fits_of, loss_in
from ._native import FilePath, call, library
from ._operands import as_array, common_type, handed_back
from ._plans import Layout, Output, Plan, Shape, case_text, find, when_freed, with_path

SHORTEST_WINDOW = 10
DEVICE_TO_HOST = 2
HERE = nullcontext()


@dataclass(slots=True)
class Fit:
    """Each property is a view, shaped (windows, columns), or (windows,) for one series."""

    numbers: Any  # mu, omega, alpha, beta and the log-likelihood, in the last dimension
    info: Any  # the status, and the evaluations

    @property
    def mu(self) -> Any:
        return self.numbers[..., 0]

    @property
    def omega(self) -> Any:
        return self.numbers[..., 1]

    @property
    def alpha(self) -> Any:
        return self.numbers[..., 2]

    @property
    def beta(self) -> Any:
        return self.numbers[..., 3]

    @property
    def loglik(self) -> Any:
        return self.numbers[..., 4]

    @property
    def status(self) -> Any:
        """0 is ok, 1 on the boundary, and 2 a constant window."""
        return self.info[..., 0]


def lay_out(dtype: str, options: tuple[Any, Any, str, Loss | None], series: Shape) -> Layout:
    (columns, rows), (window, step, cross, loss) = (1, *series)[-2:], options
    window, least = rows if window is None else window, 1 if loss else SHORTEST_WINDOW
    if window > rows:
        raise InvalidError(f"the window of {window} rows is longer than the series, of {rows} rows")
    if window < least or step < 1 or columns < 1:
        raise InvalidError(
            f"fit needs a window of {least} rows or more, and a step of 1 or more; but the "
            f"series has {rows} rows of {columns} columns, the window is {window} and the step {step}"
        )
    if cross == "market" and columns == 1:
        raise InvalidError("cross='market' needs two columns or more")
    windows, is_joint = (rows - window) // step + 1, loss and loss.sees_every_column
    across, kept = (1, ()) if is_joint else (columns, series[:-1])
    outputs = [
        Output((windows, across, count), name, (windows, *kept, count))
        for count, name in ((2 * len(loss.names) + 1 if loss else 5, dtype), (2, "int32"))
    ]
    return Layout([(columns, rows)], outputs)


class Inspector:
    """Looks for NaN and for prices in a plan's series. One on the device is copied to the host as
    the fit begins, and since the fit waits for the device, the copy is there when it ends."""

    def __init__(self, plan: Plan):
        self.lib, self.copy, self.stream = library(), c.c_void_p(), c.c_void_p(plan.stream)
        self.shape = tuple(plan.operands[0].shape[:2])
        self.sizes, self.bytes = [*map(c.c_int64, self.shape)], c.c_size_t(plan.bytes)
        if plan.device != HOST:
            self.check(self.lib.cudaMallocHost(c.byref(self.copy), self.bytes))
            when_freed(self, self.lib.cudaFreeHost, self.copy)

    def check(self, code: int) -> None:
        if code:
            call(self.lib.gt_cuda_status, code, b"copying the series to the host")

    def fetch(self, pointer: int) -> c.c_void_p:
        series = c.c_void_p(pointer)
        if self.copy:
            how = (self.bytes, DEVICE_TO_HOST, self.stream)
            self.check(self.lib.cudaMemcpyAsync(self.copy, series, *how))
        return self.copy or series

    def refuse_unfit(self, series: c.c_void_p, may_be_prices: bool) -> None:
        test = self.lib.looks_like_prices if may_be_prices else None
        if (column := self.lib.binding_find_column(series, *self.sizes, test)) < 0:
            return
        values = np.ctypeslib.as_array(c.cast(series, c.POINTER(c.c_double)), self.shape)[column]
        for row in np.flatnonzero(~np.isfinite(values)):
            raise InvalidError(f"row {row} of column {column} is {values[row]}: drop or fill it")
        raise InvalidError(
            f"column {column} looks like prices, not returns: it stays above zero, and each value is "
            "near the last. Give returns='log' to fit the returns of prices, or "
            "returns='unchecked' to fit the values as they are"
        )


inspectors: "weakref.WeakKeyDictionary[Plan, Inspector]" = weakref.WeakKeyDictionary()


@lru_cache(maxsize=64)
def case_of(window: int | None, step: int, cross: str, loss: Loss | None) -> str:
    case = case_text("fit", window="all" if window is None else window, step=step, cross=cross)
    return with_path(case, "loss", loss.path) if loss else case


def returns_of(series: Any, returns: str) -> Any:
    """In float64, with the rows as its last dimension."""
    if is_frame(series):
        must_be_oldest_first(series)
    elif isinstance(series, (str, PurePath)):
        raise InvalidError(
            "fit takes an array or a frame, and not a path: load the file, or use `gputune run fit`"
        )
    if returns not in ("given", "log", "unchecked"):
        raise InvalidError(f"returns is {returns!r}: it must be 'given', 'log' or 'unchecked'")
    kind = kind_of(series)
    kind, values = (kind, series) if kind and returns != "log" else as_array(series)
    name = dtype_name(values.dtype)
    if values.ndim not in (1, 2) or common_type(name).startswith("complex"):
        raise InvalidError(
            f"fit takes real numbers shaped (rows,) or (rows, columns), not {name} shaped "
            f"{tuple(values.shape)}"
        )
    values = values.T if values.ndim == 2 else values
    if name == "float64" and returns != "log":
        return values
    with kind.on_device(kind.device(values)):
        values = kind.cast(kind.packed(as_array(values)[1]), "float64")
        if returns == "log" and (values <= 0).any():
            raise InvalidError("returns='log' needs prices above zero")
        return 100 * kind.xp.diff(kind.xp.log(values)) if returns == "log" else values


@overload
def fit(
    series: Any,
    *,
    loss: None = ...,
    window: int | None = ...,
    step: int = ...,
    returns: Literal["given", "log", "unchecked"] = ...,
    cross: Literal["none", "market"] = ...,
    table: FilePath | None = ...,
) -> Fit: ...
@overload
def fit(
    series: Any,
    *,
    loss: FilePath,
    window: int | None = ...,
    step: int = ...,
    returns: Literal["given", "log", "unchecked"] = ...,
    cross: Literal["none", "market"] = ...,
    table: FilePath | None = ...,
) -> LossFit: ...
def fit(
    series: Any,
    *,
    loss: FilePath | None = None,
    window: int | None = None,
    step: int = 1,
    returns: Literal["given", "log", "unchecked"] = "given",
    cross: Literal["none", "market"] = "none",
    table: FilePath | None = None,
) -> Fit | LossFit:
    """A fit, in float64, in each moving window of (rows, columns): of GARCH(1,1) to each column, or
    of the loss in a file of C or C++. docs/loss.md shows how to write one.

    The oldest row comes first. By default there is one window, of all the rows. returns="log" fits
    100 times the log differences of prices, and returns="unchecked" takes what looks like prices.
    """
    try:
        window, step = window if window is None else index(window), index(step)
    except TypeError:
        raise InvalidError(
            f"window and step are whole numbers of rows, not {window!r} and {step!r}. "
            "With no window, all the rows are fitted"
        ) from None
    own = None if loss is None else loss_in(loss)
    options = (window, step, cross, own)
    may_be_prices = returns == "given" and (own is None or own.takes_returns)
    values = returns_of(series, returns)
    plan, pointers, arrays = find(case_of(*options), table, lay_out, options, (values,))
    with plan.lock, plan.kind.on_device(plan.device) if plan.is_elsewhere() else HERE:
        inspector = inspectors.get(plan) or inspectors.setdefault(plan, Inspector(plan))
        on_host = inspector.fetch(pointers[0])
        try:
            outputs = plan.run(pointers)
        except Error as failure:
            if type(failure) is Error:  # It ran, and the series may be why it failed.
                inspector.refuse_unfit(on_host, may_be_prices)
            raise
        inspector.refuse_unfit(on_host, may_be_prices)
    numbers, info = outputs if values is series else handed_back(outputs, [series])
    return fits_of(own, numbers, info) if own else Fit(numbers, info)
