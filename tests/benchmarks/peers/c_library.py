"""libgputune, at $GPUTUNE_LIBRARY, on arrays of the caller's and with outputs of the caller's."""

import ctypes as c
import os
import warnings
from typing import Any

GT_MISMATCH = 7
DTYPES = {"<f4": 0, "<f8": 1, "<c8": 2, "<c16": 3, "<i4": 4, "<f2": 5}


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


lib = c.CDLL(os.environ["GPUTUNE_LIBRARY"])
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


def operands_of(arrays: list[Any]) -> Any:
    return (Operand * len(arrays))(*map(describe, arrays))


class Plan:
    """A tuned plan for arrays of these shapes, in the order that `gputune list OP` shows."""

    def __init__(self, case: str, arrays: list[Any], stream: int = 0, table: str | None = None):
        self.registry, self.table, self.spec, self.plan = (c.c_void_p() for _ in range(4))
        path, operands = table.encode() if table else None, operands_of(arrays)
        call(lib.gt_registry_create, c.byref(self.registry))
        call(lib.gt_table_load, self.registry, path, c.byref(self.table))
        call(lib.gt_case_parse, self.registry, case.encode(), c.byref(self.spec))
        chosen_by = (self.registry, self.table, self.spec)
        call(lib.gt_tuned_create, *chosen_by, operands, c.c_void_p(stream), c.byref(self.plan))
        call(lib.gt_tuned_prepare, self.plan, operands)

    def close(self) -> None:
        call(lib.gt_tuned_destroy, self.plan)
        lib.gt_case_free(self.spec)
        lib.gt_table_free(self.table)
        lib.gt_registry_free(self.registry)
