"""Loads the C libraries, and mirrors the parts of their headers that the package uses."""

import ctypes as c
import importlib.util
import json
import os
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

from ._errors import Error, InvalidError, OutOfMemoryError, warn

NATIVE = Path(__file__).parent / "native"
MESSAGE_BYTES = 1024
OMP_PAUSE_SOFT = 1

# gt_status, as in gputune/status.h.
OK, INVALID, DECLINED, FAILED, WRONG, NO_MEMORY, NO_GPU, MISMATCH = range(8)

# Each after those that it needs.
NVIDIA_LIBRARIES = ("cudart", "nvJitLink", "nvrtc", "cublasLt", "cublas", "cusparse", "cusolver")

FilePath = str | os.PathLike[str]


class Operand(c.Structure):
    """gt_operand, as in gputune/operand.h."""

    _fields_ = [
        *[(name, c.c_int) for name in ("format", "dtype", "home", "rank")],
        ("shape", c.c_int64 * 4),
        ("strides", c.c_int64 * 4),
        ("nonzeros", c.c_int64),
        ("data", c.c_void_p * 3),
        ("reserved", c.c_int64 * 4),
    ]


class Task(IntEnum):
    """embedder_task and python_task, as in harness/binding/binding.h."""

    ENTER, MAKE, LOAD, RESET, EVICT, STREAM, RUN, CHECK, COMPILE, CULPRIT = range(10)


class Mailbox(c.Structure):
    _fields_ = [
        ("status", c.c_int),
        ("number", c.c_int),
        ("name", c.c_char_p),
        ("error", c.c_double),
        ("tolerance", c.c_double),
        ("message", c.c_char * MESSAGE_BYTES),
        ("has_faulted", c.c_bool),
        ("is_discarded", c.c_bool),
        ("race", c.c_void_p),
    ]


Performer = c.CFUNCTYPE(None, c.c_int)


def load_nvidia_libraries_from_pip() -> None:
    """A process holds one copy of each, so take those that PyTorch will want, if it comes later."""
    package = importlib.util.find_spec("nvidia")
    for folder in (package and package.submodule_search_locations) or ():
        for name in NVIDIA_LIBRARIES:
            for path in Path(folder, "cu13/lib").glob(f"lib{name}.so.*"):
                try:
                    c.CDLL(path.name, os.RTLD_NOLOAD)
                except OSError:
                    c.CDLL(str(path))


@cache
def library() -> c.CDLL:
    """The binding. Its handle also reaches libgputune and the CUDA runtime."""
    try:
        load_nvidia_libraries_from_pip()
        lib = c.CDLL(str(NATIVE / "lib/libgputune_python.so"))
    except OSError as why:
        raise Error(
            f"cannot load gputune's library: {why}. It needs NVIDIA's libraries, even with no GPU: "
            "install gputune[cuda], or put the CUDA Toolkit's lib64 on LD_LIBRARY_PATH"
        ) from None
    lib.gt_dense.restype = lib.gt_csr.restype = Operand
    lib.gt_tuned_name.restype = lib.gt_table_notice.restype = c.c_char_p
    lib.binding_tolerance.restype = c.c_double
    lib.binding_find_column.restype = c.c_int64
    lib.binding_evict.argtypes = [c.c_void_p, c.c_size_t]
    # A forked child has none of OpenMP's threads, and would wait for them for ever. So they end
    # before a fork, and each process starts new ones when it needs them.
    os.register_at_fork(before=lambda: lib.omp_pause_resource_all(OMP_PAUSE_SOFT))
    return lib


def message_buffer() -> "c.Array[c.c_char]":
    return c.create_string_buffer(MESSAGE_BYTES)


def raise_for(status: int, message: bytes) -> None:
    text = message.decode(errors="replace")
    if status == MISMATCH:
        warn(text)
    elif status != OK:
        kinds = {INVALID: InvalidError, DECLINED: InvalidError, NO_MEMORY: OutOfMemoryError}
        raise kinds.get(status, Error)(text)


def call(function: Any, *arguments: Any) -> None:
    """Calls a function that returns a gt_status, and takes a gt_error last."""
    message = message_buffer()
    raise_for(function(*arguments, message), message.value)


def take_json(text: c.c_char_p) -> Any:
    """Parses and frees what the binding gave."""
    try:
        return json.loads(text.value or b"")
    finally:
        library().binding_free(text)


def call_for_json(function: Any, *arguments: Any) -> Any:
    text = c.c_char_p()
    call(function, *arguments, c.byref(text))
    return take_json(text)
