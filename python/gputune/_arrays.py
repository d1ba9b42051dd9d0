"""One interface to the arrays of NumPy, CuPy and PyTorch. The last two are never imported here: an
array of theirs shows that its caller has done so."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from math import prod
from types import SimpleNamespace
from typing import Any

import numpy as np

HOST = -1  # in place of a GPU's index

# gputune's names for the floating-point types.
FLOATS = {
    "float64": "f64",
    "complex128": "c128",
    "float32": "f32",
    "complex64": "c64",
    "float16": "f16",
    "bfloat16": "bf16",
    "float8_e4m3fn": "e4m3",
    "float8_e5m2": "e5m2",
}


Probed = tuple[tuple[Any, ...], list[int]]


@cache
def dtype_name(dtype: Any) -> str:
    """NumPy's name, such as "float32", for a type of any of the three."""
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


class NumPy:
    """The others derive from it. `xp` is the module, for the functions that all three share."""

    name, class_name = "numpy", "ndarray"

    def __init__(self) -> None:
        self.xp: Any = sys.modules[self.name]
        self.array_type: Any = getattr(self.xp, self.class_name)

    # Where an array is, and where its work goes.

    def device(self, x: Any) -> int:
        return HOST

    def current_device(self) -> int:
        return HOST

    def on_device(self, device: int) -> AbstractContextManager[Any]:
        return nullcontext()

    def stream(self, device: int) -> int:
        return 0

    def on_stream(self, stream: int) -> AbstractContextManager[Any]:
        return nullcontext()

    def is_capturing(self) -> bool:
        return False

    def probe(self, arrays: Sequence[Any]) -> Probed | None:
        """What a plan for them depends on, and their addresses; or None unless each is packed, and
        of this very class. It is most of what a call costs, so it is written for speed."""
        key: list[Any] = []
        pointers = []
        for x in arrays:
            if type(x) is not np.ndarray or not (x.flags.c_contiguous and x.flags.aligned):
                return None
            key += x.shape, x.dtype
            pointers.append(self.pointer(x))
        return tuple(key), pointers

    # Making and converting.

    def pointer(self, x: Any) -> int:
        try:  # This is the quickest way, and needs packed memory that could be written.
            return ctypes.addressof(ctypes.c_char.from_buffer(x))
        except (TypeError, ValueError):
            return x.ctypes.data  # type: ignore[no-any-return]

    def dtype(self, name: str) -> Any:
        return np.dtype(name)

    def empty(self, shape: Sequence[int], dtype: Any, like: Any) -> Any:
        return self.xp.empty(shape, dtype)

    def maker(self, shape: tuple[int, ...], dtype: Any, device: int) -> Callable[[], Any]:
        """The quickest call that gives a new array. Its device must then be the current one."""
        return partial(self.array_type, shape, dtype)

    def is_packed(self, x: Any) -> bool:
        return bool(x.flags.c_contiguous)

    def packed(self, x: Any) -> Any:
        """The array itself if its memory is row-major, aligned and as it reads; else a copy."""
        flags = x.flags
        if flags.c_contiguous and flags.aligned and x.dtype.isnative:
            return x
        return np.array(x, x.dtype.newbyteorder("="), order="C")

    def cast(self, x: Any, name: str) -> Any:
        return x.astype(name, copy=False)

    def to_numpy(self, x: Any) -> Any:
        return x

    def from_numpy(self, x: Any, device: int) -> Any:
        return x

    def where_nonzero(self, x: Any) -> Any:
        return x.nonzero()

    def count_to(self, end: int, like: Any) -> Any:
        return self.xp.arange(end, dtype="int64")

    def sums_by(self, owners: Any, values: Any, count: int) -> Any:
        sums = self.xp.zeros(count, values.dtype)
        self.xp.add.at(sums, owners, values)
        return sums

    # For a race, which saves, restores and varies its arguments.

    def plain(self, x: Any) -> Any:
        """A view that can be read and written with no effect on gradients."""
        return x.view(np.ndarray) if self is NUMPY else x.view()

    def layout(self, x: Any) -> tuple[Any, ...]:
        return self.pointer(x), x.shape, x.strides, x.dtype

    def rebind(self, x: Any, view: Any) -> None:
        """Gives the object `x` the layout of `view` again."""
        x.dtype, x.shape = view.dtype, view.shape

    def surroundings(self, x: Any) -> Any:
        """All the memory that a view is part of, as one array; or None."""

    def copy(self, x: Any) -> Any:
        return x.copy()

    def assign(self, to: Any, source: Any) -> None:
        to[...] = source

    def upload(self, to: Any, source: Any) -> None:
        """assign, from a NumPy array."""
        to.set(source)

    def bits(self, x: Any) -> Any:
        """An array that compares equal only where the bits do, NaN included."""
        return x.view(f"u{x.itemsize}") if x.itemsize in (1, 2, 4, 8) else self.as_bytes(x)

    def as_bytes(self, x: Any) -> Any:
        return self.xp.ascontiguousarray(x).view("u1")

    def are_identical(self, a: Any, b: Any) -> bool:
        return bool(self.xp.array_equal(self.bits(a), self.bits(b)))

    def duplicate(self, x: Any, storages: dict[Any, Any]) -> Any:
        """Another array like this one. `storages` is shared by the arguments of one call."""
        return x.copy(order="K")

    def free_bytes(self) -> int:
        return self.xp.cuda.runtime.memGetInfo()[0]  # type: ignore[no-any-return]

    def make_room(self) -> None:
        """Gives the GPU back the memory that the library keeps for later."""


class CuPy(NumPy):
    name = "cupy"

    def device(self, x: Any) -> int:
        return x.data.device_id  # type: ignore[no-any-return]

    def current_device(self) -> int:
        return self.xp.cuda.runtime.getDevice()  # type: ignore[no-any-return]

    def on_device(self, device: int) -> Any:
        return self.xp.cuda.Device(device)

    def stream(self, device: int) -> int:
        return self.xp.cuda.get_current_stream(device).ptr  # type: ignore[no-any-return]

    def on_stream(self, stream: int) -> Any:
        if not hasattr(self.xp.cuda.Stream, "from_external"):  # before CuPy 14
            return self.xp.cuda.ExternalStream(stream)
        return self.xp.cuda.Stream.from_external(
            SimpleNamespace(__cuda_stream__=lambda: (0, stream))
        )

    def is_capturing(self) -> bool:
        return bool(self.xp.cuda.get_current_stream().is_capturing())

    def probe(self, arrays: Sequence[Any]) -> Probed | None:
        key: list[Any] = []
        pointers = []
        for x in arrays:
            if type(x) is not self.array_type or not x._c_contiguous or x.data.ptr % x.itemsize:
                return None
            key += x.shape, x.dtype, x.data.device_id
            pointers.append(x.data.ptr)
        return (self.xp.cuda.get_current_stream(key[2]).ptr, *key), pointers

    def pointer(self, x: Any) -> int:
        return x.data.ptr  # type: ignore[no-any-return]

    def packed(self, x: Any) -> Any:
        if x.data.ptr % x.itemsize:  # CuPy's own copy would fault on it.
            return self.realigned(x)
        return x if x.flags.c_contiguous else x.copy()

    def realigned(self, x: Any) -> Any:
        shape, strides = (*x.shape, x.itemsize), (*x.strides, 1)
        raw = self.xp.ndarray(shape, "u1", x.data, strides)
        return raw.copy().view(x.dtype).reshape(x.shape)

    def to_numpy(self, x: Any) -> Any:
        return x.get()

    def from_numpy(self, x: Any, device: int) -> Any:
        with self.on_device(device):
            return self.xp.asarray(x)

    def make_room(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()


class PyTorch(NumPy):
    name, class_name = "torch", "Tensor"

    def device(self, x: Any) -> int:
        return x.get_device()  # type: ignore[no-any-return]

    def current_device(self) -> int:
        return self.xp._C._cuda_getDevice()  # type: ignore[no-any-return]

    def on_device(self, device: int) -> Any:
        return self.xp.cuda.device(device)  # which does nothing for HOST

    def stream(self, device: int) -> int:
        # torch.cuda.current_stream takes longer than all the rest of a call.
        return self.xp._C._cuda_getCurrentRawStream(device)  # type: ignore[no-any-return]

    def on_stream(self, stream: int) -> Any:
        return self.xp.cuda.stream(self.xp.cuda.ExternalStream(stream))

    def is_capturing(self) -> bool:
        return bool(self.xp.cuda.is_current_stream_capturing())

    def probe(self, arrays: Sequence[Any]) -> Probed | None:
        key: list[Any] = []
        pointers, torch = [], self.xp
        for x in arrays:
            if type(x) is not torch.Tensor or x.requires_grad or x.layout is not torch.strided:
                return None
            if not x.is_contiguous() or x.is_conj() or x.is_neg():
                return None
            if (pointer := x.data_ptr()) % 16 and pointer % x.itemsize:
                return None
            key += x.shape, x.dtype, x.get_device() if x.is_cuda else x.device
            pointers.append(pointer)
        stream = torch._C._cuda_getCurrentRawStream(key[2]) if arrays[0].is_cuda else 0
        return (stream, *key), pointers

    def pointer(self, x: Any) -> int:
        return x.data_ptr()  # type: ignore[no-any-return]

    def dtype(self, name: str) -> Any:
        return getattr(self.xp, name)

    def empty(self, shape: Sequence[int], dtype: Any, like: Any) -> Any:
        return like.new_empty(shape, dtype=dtype)

    def maker(self, shape: tuple[int, ...], dtype: Any, device: int) -> Callable[[], Any]:
        strides = tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))
        if device == HOST:
            return partial(self.xp.empty_strided, shape, strides, dtype=dtype, device="cpu")
        # This is how torch.compile's code allocates. It skips the dispatcher, and half the time.
        return partial(self.xp._C._dynamo.guards._empty_strided_cuda, shape, strides, dtype)

    def is_packed(self, x: Any) -> bool:
        return bool(x.is_contiguous())

    def packed(self, x: Any) -> Any:
        # conj() and some negations only set a flag, and leave the memory as it was.
        if x.is_contiguous() and not (x.is_conj() or x.is_neg() or x.data_ptr() % x.itemsize):
            return x
        return self.copy(x)

    def cast(self, x: Any, name: str) -> Any:
        return x.to(self.dtype(name))

    def to_numpy(self, x: Any) -> Any:
        is_narrow = x.is_floating_point() and x.itemsize < 4
        return (x.float() if is_narrow else x).numpy(force=True)

    def from_numpy(self, x: Any, device: int) -> Any:
        own = self.xp.from_numpy(np.array(x, x.dtype.newbyteorder("="), order="C"))
        return own if device == HOST else own.cuda(device)

    def where_nonzero(self, x: Any) -> Any:
        return x.nonzero(as_tuple=True)

    def count_to(self, end: int, like: Any) -> Any:
        return self.xp.arange(end, device=like.device)

    def sums_by(self, owners: Any, values: Any, count: int) -> Any:
        return values.new_zeros(count).index_add_(0, owners, values)

    def plain(self, x: Any) -> Any:
        return x.data

    def layout(self, x: Any) -> tuple[Any, ...]:
        return x.data_ptr(), x.shape, x.stride(), x.dtype

    def rebind(self, x: Any, view: Any) -> None:
        x.data = view

    def surroundings(self, x: Any) -> Any:
        count = x.untyped_storage().nbytes() // x.itemsize
        return x.data.as_strided((count,), (1,), 0) if count > x.numel() else None

    def copy(self, x: Any) -> Any:
        return x.new_empty(x.shape).copy_(x.detach())

    def assign(self, to: Any, source: Any) -> None:
        # PyTorch refuses to write to a broadcast view, whose elements share memory.
        once = tuple(slice(None) if stride else slice(1) for stride in to.stride())
        with self.xp.inference_mode() if to.is_inference() else nullcontext():
            to[once].copy_(source[once]) if 0 in to.stride() else to.copy_(source)

    def upload(self, to: Any, source: Any) -> None:
        self.assign(to, self.xp.from_numpy(source))

    def bits(self, x: Any) -> Any:
        if x.is_complex():
            x = self.xp.view_as_real(x.resolve_conj())
        return x.resolve_neg().view(self.dtype(f"int{8 * x.itemsize}"))

    def are_identical(self, a: Any, b: Any) -> bool:
        return bool(self.xp.equal(self.bits(a), self.bits(b)))

    def duplicate(self, x: Any, storages: dict[Any, Any]) -> Any:
        """It copies the whole storage: a kernel may reach past the view that it is given."""
        storage = x.untyped_storage()
        if storage.data_ptr() not in storages:
            storages[storage.data_ptr()] = storage.clone()
        copy = x.detach().new_empty(0)
        copy.set_(storages[storage.data_ptr()], x.storage_offset(), x.shape, x.stride())
        return (copy.conj() if x.is_conj() else copy).requires_grad_(x.requires_grad)

    def free_bytes(self) -> int:
        return self.xp.cuda.mem_get_info()[0]  # type: ignore[no-any-return]

    def make_room(self) -> None:
        self.xp.cuda.empty_cache()


Kind = NumPy
NUMPY = NumPy()


@cache
def kind_named(name: str) -> Kind:
    return {"torch": PyTorch, "cupy": CuPy}[name]()


@cache
def kind_of_type(of: type) -> Kind | None:
    if issubclass(of, np.ndarray):
        return NUMPY
    for kind in (PyTorch, CuPy):
        if issubclass(of, getattr(sys.modules.get(kind.name), kind.class_name, ())):
            return kind_named(kind.name)
    return None


def kind_of(x: Any) -> Kind | None:
    """None for anything but a dense array of one of the three."""
    kind = kind_of_type(type(x))  # type: ignore[arg-type]
    return None if type(kind) is PyTorch and x.layout != kind.xp.strided else kind


def moved(x: Any, source: Kind, to: Kind, device: int) -> Any:
    """The array as one of another library, or on another device."""
    if source is to and source.device(x) == device:
        return x
    return to.from_numpy(source.to_numpy(x), device)


def kinds_using_gpu() -> list[Kind]:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    uses = {"torch": torch and torch.cuda.is_initialized(), "cupy": cupy and cupy.is_available()}
    return [kind_named(name) for name, is_using in uses.items() if is_using]
