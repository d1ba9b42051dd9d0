"""What the package raises and warns with."""

import sys
import warnings
from collections.abc import Sequence
from types import FrameType

import numpy as np


class Error(RuntimeError):
    """The base of the rest. By itself: a failure, such as a solver that did not converge."""


class InvalidError(Error, ValueError):
    """Bad input."""


class OutOfMemoryError(Error, MemoryError):
    pass


class SingularError(Error, np.linalg.LinAlgError):
    """`members` has the position of each singular matrix in the flattened batch."""

    def __init__(self, message: str, members: Sequence[int] = ()):
        super().__init__(message)
        self.members = list(members)


class DeviceFault(Error):
    """A candidate broke the CUDA context, so this process cannot use the GPU again."""


class TuningWarning(UserWarning):
    pass


def warn(message: str) -> None:
    """Warns at the first line outside this package and Triton."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and str(frame.f_globals.get("__name__")).startswith(("gputune.", "triton.")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TuningWarning, stacklevel=level)
