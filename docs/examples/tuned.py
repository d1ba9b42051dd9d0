"""Calls libgputune through ctypes, on PyTorch, CuPy or NumPy arrays, with no copy.

A conjugated or negated PyTorch view is the exception. Give a plan PyTorch's current stream.

Usage: python3 tuned.py torch|cupy|numpy [TABLE.json]
The library is found as the system finds it, or at $GPUTUNE_LIBRARY.
"""

import ctypes as c
import importlib
import os
import sys
import warnings
from typing import Any

GT_MISMATCH = 7
DTYPES = {"<f4": 0, "<f8": 1, "<c8": 2, "<c16": 3, "<i4": 4}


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


lib = c.CDLL(os.environ.get("GPUTUNE_LIBRARY", "libgputune.so.1"))
lib.gt_dense.restype = lib.gt_csr.restype = Operand
lib.gt_tuned_name.restype = c.c_char_p


def call(function: Any, *arguments: Any) -> None:
    """Calls a function that returns a gt_status, and takes a gt_error last."""
    message = c.create_string_buffer(1024)
    status = function(*arguments, message)
    if status == GT_MISMATCH:
        warnings.warn(message.value.decode(errors="replace"), stacklevel=2)
    elif status != 0:
        raise RuntimeError(message.value.decode(errors="replace"))


def describe_csr(matrix: Any) -> Any:
    """For the csr_matrix of SciPy or CuPy, with sorted indices."""
    values, starts, columns = map(describe, (matrix.data, matrix.indptr, matrix.indices))
    if {starts.dtype, columns.dtype} != {DTYPES["<i4"]}:
        raise ValueError("a sparse matrix must have int32 indices")
    sizes = map(c.c_int64, (*matrix.shape, values.shape[0]))
    pointers = (c.c_void_p(part.data[0]) for part in (values, starts, columns))
    return lib.gt_csr(values.dtype, values.home, *sizes, *pointers)


def describe(array: Any) -> Any:
    if getattr(array, "format", None) == "csr":
        return describe_csr(array)
    on_device = hasattr(array, "__cuda_array_interface__")
    facts = array.__cuda_array_interface__ if on_device else array.__array_interface__
    if facts.get("strides") is not None or facts["typestr"] not in DTYPES:
        raise ValueError("an array must be contiguous, and of floats, complex numbers or int32")
    shape = (c.c_int64 * 4)(*facts["shape"])
    pointer = c.c_void_p(facts["data"][0])
    return lib.gt_dense(DTYPES[facts["typestr"]], on_device, len(facts["shape"]), shape, pointer)


def is_lazy(array: Any) -> bool:
    """PyTorch's conj() and some negations only set a flag, and leave the memory as it was."""
    return hasattr(array, "is_conj") and bool(array.is_conj() or array.is_neg())


def operands_of(arrays: list[Any]) -> Any:
    return (Operand * len(arrays))(*map(describe, arrays))


class Plan:
    """A tuned plan for arrays of these shapes, in the order that `gputune list OP` shows."""

    def __init__(self, case: str, arrays: list[Any], stream: int = 0, table: str | None = None):
        self.registry, self.table, self.spec, self.plan = (c.c_void_p() for _ in range(4))
        self.copies: dict[int, Any] = {}
        path, operands = table.encode() if table else None, operands_of(self.resolved(arrays))
        call(lib.gt_registry_create, c.byref(self.registry))
        call(lib.gt_table_load, self.registry, path, c.byref(self.table))
        call(lib.gt_case_parse, self.registry, case.encode(), c.byref(self.spec))
        chosen_by = (self.registry, self.table, self.spec)
        call(lib.gt_tuned_create, *chosen_by, operands, c.c_void_p(stream), c.byref(self.plan))
        call(lib.gt_tuned_prepare, self.plan, operands)

    def resolved(self, arrays: list[Any]) -> list[Any]:
        """Puts a copy in place of each lazy tensor, on PyTorch's current stream."""
        plain = list(arrays)
        for place, array in enumerate(arrays):
            if is_lazy(array):
                if place not in self.copies:
                    self.copies[place] = array.new_empty(array.shape)
                plain[place] = self.copies[place].copy_(array)
        return plain

    def run(self, arrays: list[Any]) -> str:
        """Returns the name of the candidate that ran."""
        plain = self.resolved(arrays)
        call(lib.gt_tuned_run, self.plan, operands_of(plain))
        for array, used in zip(arrays, plain, strict=True):
            if used is not array:  # It may be an output. An input gets its own values back.
                array.copy_(used)
        return str(lib.gt_tuned_name(self.plan).decode())

    def close(self) -> None:
        call(lib.gt_tuned_destroy, self.plan)
        lib.gt_case_free(self.spec)
        lib.gt_table_free(self.table)
        lib.gt_registry_free(self.registry)


def main(package: str, table: str | None = None) -> None:
    xp = importlib.import_module(package)
    shape, stream = (1000, 16, 16), 0
    if package == "torch":
        a, b, product = (xp.rand(shape, device="cuda") for _ in range(3))
        stream = xp.cuda.current_stream().cuda_stream
    else:
        a, b, product = (xp.random.random(shape).astype("float32") for _ in range(3))
        stream = xp.cuda.get_current_stream().ptr if package == "cupy" else 0

    plan = Plan("gemm", [a, b, product], stream, table)
    name = plan.run([a, b, product])
    miss = float(abs(product - a @ b).max())
    plan.close()
    print(f"{name} differs from {package} by {miss:.1e}")
    sys.exit(0 if miss < 1e-4 else 1)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
