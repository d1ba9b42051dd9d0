"""Tuned plans of the library, and the cache that keeps them between calls."""

import ctypes as c
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from . import _native
from ._arrays import FLOATS, HOST, NUMPY, Kind, dtype_name, kind_of_type
from ._errors import InvalidError, OutOfMemoryError, SingularError
from ._native import FilePath, Operand, call, library
from ._operands import gather, handed_back

MOST_PLANS = 64
MOST_BYTES = 4 << 30  # of the cached plans' operands, which their workspace goes with
MOST_SPARSE_PLANS = 2  # Each may hold factors that are far larger than its matrix.

Shape = tuple[int, ...]
Gather = Callable[[Sequence[Any]], tuple[Kind, int, list[Any]]]
TableKey = tuple[str, int] | None  # a path, and when the file was written


@dataclass(frozen=True)
class Output:
    """An operand after the inputs. `shape` is the library's, and `returned` the caller's."""

    shape: Shape
    dtype: str
    returned: Shape | None = None  # None keeps it in the plan
    flags_singular: bool = False  # It is then read on the host, after each run.


@dataclass(frozen=True)
class Layout:
    """`inputs` has the library's shape for each. A matrix in CSR is three arrays."""

    inputs: Sequence[Shape]
    outputs: Sequence[Output]
    nonzeros: int | None = None  # if the first input is in CSR
    prepares_each_run: bool = False
    last_inputs: Sequence[Shape] = ()  # which come after the outputs
    input_dtypes: Sequence[str] = ()  # where they are not all the first one's


def table_key(table: FilePath | None) -> TableKey:
    try:
        return None if table is None else (os.path.abspath(table), os.stat(table).st_mtime_ns)
    except OSError as why:
        raise InvalidError(f"cannot read the tuning table: {why}") from None


def remake(
    make: Callable[..., Any], table: TableKey, options: dict[str, Any], *arguments: Any
) -> tuple[Any, ...]:
    """For the __reduce__ of an object that owns plans. They hold addresses and prepared state, which
    no copy may share, so `copy` and `pickle` call its constructor again."""
    return partial(make, table=table and table[0], **options), arguments


def case_text(op: str, **axes: object) -> str:
    given = (f"{axis}={str(value).strip()}" for axis, value in axes.items() if value is not None)
    return " ".join((op, *given))


def with_path(case: str, axis: str, path: str) -> str:
    """A path may hold spaces, so it follows the words of the case, behind zero bytes."""
    return "\0".join((case, axis, path))


@cache
def registry() -> c.c_void_p:
    made = c.c_void_p()
    call(library().gt_registry_create, c.byref(made))
    return made


def when_freed(owner: object, release: Callable[..., Any], *arguments: Any) -> None:
    """But not at exit, when CUDA may already have shut down."""
    weakref.finalize(owner, release, *arguments).atexit = False  # type: ignore[misc]


class Table:
    def __init__(self, path: str | None):
        self.handle, message = c.c_void_p(), _native.message_buffer()
        encoded = path and os.fsencode(path)
        status = library().gt_table_load(registry(), encoded, c.byref(self.handle), message)
        when_freed(self, library().gt_table_free, self.handle)
        # A default table seldom matches in every detail, so only its notice is worth a warning.
        if path or status != _native.MISMATCH:
            _native.raise_for(status, message.value)
        if notice := library().gt_table_notice(self.handle):
            _native.raise_for(_native.MISMATCH, notice)


@lru_cache(maxsize=16)
def table_for(key: TableKey, device: int) -> Table:
    return Table(key[0] if key else None)


def operand_of(shape: Shape, dtype: str, on_device: bool, nonzeros: int | None = None) -> Any:
    lib = library()
    number = lib.gt_dtype_named(FLOATS.get(dtype, "i32").encode())
    if nonzeros is None:
        return lib.gt_dense(number, on_device, len(shape), (c.c_int64 * 4)(*shape), None)
    return lib.gt_csr(number, on_device, *map(c.c_int64, (*shape, nonzeros)), None, None, None)


class Plan:
    """For arrays of one library, type and layout, on one stream. Threads take turns with it."""

    def __init__(
        self, case: str, table: TableKey, layout: Layout, kind: Kind, device: int, inputs: list[Any]
    ):
        self.kind, self.device, self.lock = kind, device, threading.RLock()
        self.message, self.handle = _native.message_buffer(), c.c_void_p()
        self.library, self.was_captured = library(), False
        self.stream = 0 if device == HOST else kind.stream(device)
        self.describe(layout, inputs[0])
        self.prepares_each_run, self.last_used = layout.prepares_each_run, 0
        self.is_sparse = layout.nonzeros is not None
        self.bytes = sum(prod(x.shape) * x.itemsize for x in inputs)
        self.point_at(inputs)
        if all(prod(shape) for shape in layout.inputs) or self.is_sparse:
            with kind.on_device(device):
                self.create(case, table_for(table, device))

    def describe(self, layout: Layout, first: Any) -> None:
        kind, on_device, dtype = self.kind, self.device != HOST, dtype_name(first.dtype)
        dtypes = layout.input_dtypes or [dtype] * len(layout.inputs)
        operands = [
            operand_of(shape, dtypes[i], on_device, layout.nonzeros if i == 0 else None)
            for i, shape in enumerate(layout.inputs)
        ] + [
            operand_of(o.shape, o.dtype, on_device and not o.flags_singular) for o in layout.outputs
        ]
        end = len(operands)
        operands += [operand_of(shape, dtype, on_device) for shape in layout.last_inputs]
        self.operands = (Operand * len(operands))(*operands)

        # Pointers are written as words, which is much quicker than through the structures.
        self.words = memoryview(self.operands).cast("B").cast("Q")
        slots = [(i * c.sizeof(Operand) + Operand.data.offset) // 8 for i in range(len(operands))]
        count = len(layout.inputs)
        self.input_slots = slots[:count] + slots[end:]
        if layout.nonzeros is not None:
            self.input_slots[1:1] = [slots[0] + 1, slots[0] + 2]

        self.returned, self.kept, self.flags = [], [], None
        for slot, output in zip(slots[count:end], layout.outputs, strict=True):
            if output.returned is not None:
                shape = tuple(map(int, output.returned))
                make = kind.maker(shape, kind.dtype(output.dtype), self.device)
                self.returned.append((slot, make))
            elif output.flags_singular:
                self.flags = np.zeros(output.shape, output.dtype)
                self.words[slot] = NUMPY.pointer(self.flags)
            else:
                with kind.on_device(self.device):
                    self.kept.append(kind.empty(output.shape, kind.dtype(output.dtype), first))
                self.words[slot] = kind.pointer(self.kept[-1])

    def create(self, case: str, table: Table) -> None:
        lib, spec = library(), c.c_void_p()
        words, *axis_and_path = os.fsencode(case).split(b"\0")
        call(lib.gt_case_parse, registry(), words, c.byref(spec))
        try:
            if axis_and_path:
                call(lib.gt_case_set, spec, *axis_and_path)
                call(lib.gt_case_settle, spec)
            where = (self.operands, c.c_void_p(self.stream), c.byref(self.handle))
            call(lib.gt_tuned_create, registry(), table.handle, spec, *where)
        finally:
            lib.gt_case_free(spec)
        # The finaliser holds the table, which must outlive the plan.
        when_freed(self, destroy, self.handle, table)

    def point_at(self, inputs: Sequence[Any]) -> None:
        for slot, x in zip(self.input_slots, inputs):
            self.words[slot] = self.kind.pointer(x)

    def prepare(self, fixed: Sequence[Any]) -> None:
        """They must stay alive and unchanged for the runs that follow."""
        with self.lock, self.kind.on_device(self.device):
            self.point_at(fixed)
            if self.handle:
                call(library().gt_tuned_prepare, self.handle, self.operands)

    def is_elsewhere(self) -> bool:
        """Whether its GPU is not the current one."""
        return self.device != HOST and self.device != self.kind.current_device()

    def run(self, pointers: Sequence[int], prepares: bool = False) -> list[Any]:
        """Takes the addresses of the last inputs, and gives new arrays for the outputs."""
        kind, words, handle, outputs = self.kind, self.words, self.handle, []
        if self.is_elsewhere():
            with kind.on_device(self.device):
                return self.run(pointers, prepares)
        if self.stream and not self.was_captured and kind.is_capturing():
            self.was_captured = True
            captured.append(self)
        with self.lock:
            self.last_used = next(uses)
            for slot, pointer in zip(self.input_slots[-len(pointers) :], pointers):
                words[slot] = pointer
            for slot, make in self.returned:
                outputs.append(output := make())
                words[slot] = kind.pointer(output)
            if not handle:  # The batch is empty.
                return outputs
            lib, operands, message = self.library, self.operands, self.message
            prepares = prepares or self.prepares_each_run
            status = lib.gt_tuned_prepare(handle, operands, message) if prepares else 0
            if status := status or lib.gt_tuned_run(handle, operands, message):
                _native.raise_for(status, message.value)
            if self.flags is not None and np.count_nonzero(self.flags):
                raise singular(self.flags)
        return outputs

    @property
    def name(self) -> str:
        """Of the candidate in use."""
        return str(library().gt_tuned_name(self.handle).decode())


def destroy(handle: c.c_void_p, table: Table) -> None:
    call(library().gt_tuned_destroy, handle)


def singular(flags: Any) -> SingularError:
    members = np.flatnonzero(flags).tolist()
    listed = ", ".join(map(str, members[:8])) + (", ..." if len(members) > 8 else "")
    return SingularError(
        f"{len(members)} of {len(flags)} matrices are singular to working precision, or not finite, "
        f"or not of the structure given. Their places in the batch are [{listed}]. "
        "With status=True the others are returned",
        members,
    )


plans: dict[Hashable, Plan] = {}
plans_lock = threading.RLock()  # for changing those
uses = itertools.count(1)
captured: list[Plan] = []  # A graph may use their workspace for as long as the process lasts.


def clear_plans() -> None:
    """Frees the cached plans, and the GPU memory that they hold."""
    with plans_lock:
        plans.clear()


def remember(key: Hashable, plan: Plan) -> None:
    def drop_oldest(keys: Iterable[Hashable]) -> None:
        del plans[min(keys, key=lambda old: plans[old].last_used)]

    with plans_lock:
        sparse = [old for old, each in plans.items() if each.is_sparse]
        if plan.is_sparse and len(sparse) >= MOST_SPARSE_PLANS:
            drop_oldest(sparse)
        while plans and (
            len(plans) >= MOST_PLANS or sum(each.bytes for each in plans.values()) > MOST_BYTES
        ):
            drop_oldest(plans)
        plans[key] = plan


def plan_for(
    case: str,
    table: FilePath | None,
    lay_out: Callable[..., Layout],
    options: Hashable,
    kind: Kind,
    inputs: list[Any],
) -> Plan:
    """The inputs are packed. `lay_out` takes the type's name, `options` and each array's shape, and
    may refuse them."""
    tuned_by, device = table_key(table), kind.device(inputs[0])
    probed = kind.probe(inputs)
    assert probed
    if plan := plans.get(key := (case, tuned_by, options, probed[0])):
        return plan
    layout = lay_out(dtype_name(inputs[0].dtype), options, *(tuple(x.shape) for x in inputs))
    try:
        plan = Plan(case, tuned_by, layout, kind, device, inputs)
    except OutOfMemoryError:
        clear_plans()
        kind.make_room()
        plan = Plan(case, tuned_by, layout, kind, device, inputs)
    remember(key, plan)
    return plan


def find(
    case: str,
    table: FilePath | None,
    lay_out: Callable[..., Layout],
    options: Hashable,
    given: Sequence[Any],
    gather: Gather = gather,
) -> tuple[Plan, list[int], Sequence[Any]]:
    """Gives the plan for any arrays, and the addresses of those that it is to run on, and those."""
    kind = kind_of_type(type(given[0]))  # type: ignore[arg-type]
    if kind and (probed := kind.probe(given)):
        if plan := plans.get((case, table and table_key(table), options, probed[0])):
            return plan, probed[1], given
    kind, _, arrays = gather(given)
    return (
        plan_for(case, table, lay_out, options, kind, arrays),
        [*map(kind.pointer, arrays)],
        arrays,
    )


def run(
    case: str,
    table: FilePath | None,
    lay_out: Callable[..., Layout],
    options: Hashable,
    *given: Any,
    gather: Gather = gather,
) -> list[Any]:
    plan, pointers, arrays = find(case, table, lay_out, options, given, gather)
    outputs = plan.run(pointers)
    return outputs if arrays is given else handed_back(outputs, given)
