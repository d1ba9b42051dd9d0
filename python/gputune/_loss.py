"""A user's own loss for fit: what its file declares, and the fits that it gives."""

import ctypes as c
import os
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ._errors import InvalidError, warn
from ._native import FilePath, call, library

MOST_BYTES = 1 << 20  # GT_MOST_CODE_BYTES
UNDEFINED = 4
FLAGS = {
    UNDEFINED: "NaN or infinite at its starts",
    5: "still falling when the search ends",
    6: "flat, which leaves the parameters open",
    7: "not finite beside the last point (use POSITIVE)",
}


class Plain(c.Structure):
    """The start of own_plain, as in kernels/fit/own/interface.h."""

    _fields_ = [
        *[(name, c.c_int) for name in ("parameters", "starts", "columns")],
        *[(name, c.c_int) for name in ("has_rows", "is_likelihood", "takes_returns")],
        ("name", c.CFUNCTYPE(c.c_char_p, c.c_int)),
    ]


class Opened(c.Structure):
    """own_loss, as in variants/fit/own/loss.h."""

    _fields_ = [("path", c.c_char_p), ("plain", c.POINTER(Plain)), ("rest", c.c_void_p * 3)]


@dataclass(frozen=True)
class Loss:
    path: str
    version: Hashable  # of the file and those that it includes, so that an edit makes a new plan
    names: tuple[str, ...]
    sees_every_column: bool
    takes_returns: bool


@lru_cache(maxsize=64)
def read_loss(path: str, version: Hashable) -> Loss:
    opened = Opened()
    try:
        call(library().own_loss_open, os.fsencode(path), c.byref(opened))
        plain = opened.plain.contents
        names = tuple(plain.name(i).decode() for i in range(plain.parameters))
        return Loss(path, version, names, plain.columns != 0, bool(plain.takes_returns))
    finally:
        library().own_loss_close(c.byref(opened))


def loss_in(given: FilePath) -> Loss:
    path, text, version = os.path.realpath(given), b"", c.c_uint64()
    try:
        if os.path.isfile(path):  # read_loss refuses anything else
            with open(path, "rb") as file:
                text = file.read(MOST_BYTES + 1)
    except OSError as why:
        raise InvalidError(f"loss is the path of a file of C or C++: {why}") from None
    call(library().binding_source_version, os.fsencode(path), text, c.byref(version))
    # Where the included files are not all known, the version equals no other.
    return read_loss(path, (hash(text), version.value or object()))


@dataclass(slots=True)
class LossFit:
    """A parameter nu is `.nu` or `["nu"]`, and its standard error `.nu_se`.

    Each is a view, shaped (windows, columns); or (windows,) for one series, and for a loss that sees
    every column.
    """

    numbers: Any  # in the last dimension, as `names` lists them
    info: Any  # the status, and the evaluations
    names: tuple[str, ...]

    def __getitem__(self, name: str) -> Any:
        if name == "status":
            return self.status
        if name not in self.names:
            raise KeyError(f"{name!r} is not one of {', '.join(self.names)}")
        return self.numbers[..., self.names.index(name)]

    def __getattr__(self, name: str) -> Any:
        if name == "names" or name not in self.names:  # Unpickling asks before there are any.
            raise AttributeError(f"the loss has no parameter {name!r}")
        return self[name]

    @property
    def status(self) -> Any:
        """0 is ok, 1 on the boundary, 4 undefined, 5 with no optimum, 6 flat and 7 at an edge."""
        return self.info[..., 0]


def fits_of(loss: Loss, numbers: Any, info: Any) -> LossFit:
    fits = LossFit(numbers, info, (*loss.names, *(f"{name}_se" for name in loss.names), "loss"))
    if not (fits.status >= UNDEFINED).any():
        return fits
    if (fits.status == UNDEFINED).all():
        raise InvalidError("the loss is NaN or infinite at its starts in every window")
    counts = {words: int((fits.status == status).sum()) for status, words in FLAGS.items()}
    found = "; ".join(f"in {count} fits {words}" for words, count in counts.items() if count)
    warn(f"the loss is {found}: see .status")
    return fits
