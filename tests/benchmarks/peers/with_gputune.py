"""The picks of the sweep's table, called through libgputune."""

import ctypes as c
import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import c_library
import numpy as np
from case import Case, Way

VERSION = ""
CUDA = c_library.lib  # which reaches the runtime that it is linked to
ON_GPU = CUDA.cudaGetDeviceCount(c.byref(c.c_int())) == 0
SPEC_AXES = ("cache", "reuse", "tol", "window", "transb")


def cuda(name: str, *arguments: Any) -> None:
    if status := getattr(CUDA, name)(*arguments):
        raise RuntimeError(f"{name} returned {status}")


class DeviceArray:
    """So that our side needs none of the peers."""

    def __init__(self, array: Any):
        self.host, self.pointer = array, c.c_void_p()
        cuda("cudaMalloc", c.byref(self.pointer), c.c_size_t(array.nbytes))
        self.copy(self.pointer, array.ctypes)
        facts = array.__array_interface__
        self.__cuda_array_interface__ = facts | {"data": (self.pointer.value, False)}

    def copy(self, to: Any, source: Any) -> None:
        either_way = 4
        cuda("cudaMemcpy", to, source, c.c_size_t(self.host.nbytes), either_way)

    def __del__(self) -> None:
        cuda("cudaFree", self.pointer)


def place(array: Any) -> Any:
    if hasattr(array, "indptr"):
        parts = {name: place(getattr(array, name)) for name in ("data", "indptr", "indices")}
        return SimpleNamespace(format="csr", shape=array.shape, **parts)
    return DeviceArray(array) if ON_GPU else array


def fetch(array: Any) -> Any:
    if ON_GPU:
        array.copy(array.host.ctypes, array.pointer)
    return array.host if ON_GPU else array


def wait(answer: Any) -> None:
    if ON_GPU:
        cuda("cudaDeviceSynchronize")


def integers(*shape: int) -> Any:
    return np.zeros(shape, np.int32)


def outputs_of(case: Case, first: Any, *others: Any) -> list[Any]:
    count, windows = first.shape[0], int(case.axes.get("windows", 0))
    return {
        "gemm": lambda: [np.zeros_like(first)],
        "inverse": lambda: [np.zeros_like(first), integers(count)],
        "chain": lambda: [np.zeros(count, first.dtype), integers(count)],
        "matmul": lambda: [
            np.zeros(0, first.dtype),
            np.zeros((count, len(others[0])), first.dtype),
        ],
        "quadform": lambda: [np.zeros(len(others[0]), np.float32), integers(len(others[0]))],
        "solve": lambda: [np.zeros(count), integers(2)],
        "spmv": lambda: [np.zeros(count)],
        "expm": lambda: [np.zeros((count, count)), integers(3)],
        "fit": lambda: [np.zeros((windows, count, 5)), integers(windows, count, 2)],
    }[case.op]()


def answer_of(case: Case, outputs: Any) -> Any:
    """What agreement.py compares."""
    if case.op in ("inverse", "chain"):
        outputs[0][outputs[1] != 0] = np.nan
    if case.op == "matmul":
        return outputs[1]  # after the empty bias
    if case.op == "quadform":
        return np.stack(outputs)
    return outputs[0][..., 4] if case.op == "fit" else outputs[0]


def winner_in(table: str) -> str | None:
    winners = [entry["winner"] for entry in json.loads(Path(table).read_text())["entries"]]
    return "{variant}:{params}".format(**winners[0]).rstrip(":") if winners else None


def ways(case: Case, *inputs: Any) -> Iterator[Way]:
    outputs = tuple(map(place, outputs_of(case, *inputs)))
    arrays = [*map(place, inputs), *outputs]
    spec = " ".join([case.op, *[f"{a}={case.axes[a]}" for a in SPEC_AXES if a in case.axes]])
    stream = c.c_void_p()
    if ON_GPU:
        cuda("cudaStreamCreate", c.byref(stream))
    table = str(Path(case.folder, "table.json"))
    with closing(c_library.Plan(spec, arrays, stream.value or 0, table)) as plan:
        operands = c_library.operands_of(arrays)

        def run() -> Any:
            c_library.call(c_library.lib.gt_tuned_run, plan.plan, operands)
            return outputs

        def prepare() -> None:
            c_library.call(c_library.lib.gt_tuned_prepare, plan.plan, operands)

        name = c_library.lib.gt_tuned_name(plan.plan).decode()
        if name != winner_in(table):
            raise RuntimeError(f"the library chose {name}, which did not win the sweep")
        yield Way(
            name, run, prepare if case.op in ("solve", "matmul", "spmv", "quadform") else None
        )
    if ON_GPU:
        cuda("cudaStreamDestroy", stream)
