"""The arguments of a race's calls: it saves them, restores them, and makes others like them."""

import copy
import pickle
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ._arrays import FLOATS, HOST, NUMPY, Kind, dtype_name, kind_of
from ._native import library
from ._operands import is_foreign

Visitor = Callable[[str, Any], Any]

# Packages whose objects hold data that a call may change, and can be copied whole.
COPIED_PACKAGES = ("scipy", "cupyx", "torch", "pandas")

LARGEST_SURROUNDINGS = 1 << 30  # in bytes

# For a second set of arguments, among which are outputs. With one factor for all, an output of a
# linear function that was right to begin with would still be right, written or not.
UNLIKE_FACTORS = (0.5, 0.8, 0.3, 0.65, 0.2, 0.9, 0.42)


def package_of(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def is_array(value: Any) -> bool:
    return kind_of(value) is not None and dtype_name(value.dtype) != "object"


def map_arrays(name: str, value: Any, visit: Visitor) -> Any:
    """Gives `value` with each array in it replaced. It is the same object if none is."""
    if is_array(value):
        return visit(name, value)
    if isinstance(value, dict):
        new = {key: map_arrays(f"{name}[{key!r}]", each, visit) for key, each in value.items()}
        if all(new[key] is each for key, each in value.items()):
            return value
        (value := copy.copy(value)).update(new)
    elif isinstance(value, (list, tuple)):
        items = [map_arrays(f"{name}[{i}]", each, visit) for i, each in enumerate(value)]
        if any(new is not old for new, old in zip(items, value, strict=True)):
            return getattr(type(value), "_make", type(value))(items)
    elif package_of(value) == "triton" and is_array(getattr(value, "base", None)):
        base = visit(name, value.base)  # of a tensor descriptor, or a reinterpreted tensor
        if base is not value.base:
            (value := copy.copy(value)).base = base
    return value


def arrays_in(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    found: list[tuple[str, Any]] = []

    def note(path: str, array: Any) -> Any:
        found.append((path, array))
        return array

    map_arrays(name, value, note)
    return iter(found)


def is_memory_error(error: Exception) -> bool:
    return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"


class SavedArray:
    """The calls get the array itself."""

    def __init__(self, array: Any):
        self.kind: Kind = kind_of(array) or NUMPY
        self.array, self.view = array, self.kind.plain(array)  # A call may rebind the first.
        self.device, self.layout = self.kind.device(array), self.kind.layout(array)
        self.has_gradient = getattr(array, "requires_grad", False) and array.is_leaf
        self.gradient: Any = array.grad if self.has_gradient else None
        try:
            self.saved = self.kind.copy(self.live)
        except Exception as error:
            if self.device == HOST or not is_memory_error(error):
                raise
            self.saved = self.kind.to_numpy(self.kind.bits(self.live))  # slow, but it fits

    @property
    def live(self) -> Any:
        return self.kind.plain(self.array)

    def give_gradient(self, is_last: bool) -> None:
        """Calls add to a copy of the gradient, and the caller gets back its own."""
        if self.has_gradient:
            is_copied = self.gradient is not None and not is_last
            self.array.grad = self.gradient.clone() if is_copied else self.gradient

    def is_on_host_only(self) -> bool:
        return kind_of(self.saved) is not self.kind

    def has_changed(self) -> bool:
        if self.kind.layout(self.array) != self.layout:
            return True
        if self.is_on_host_only():
            return not NUMPY.are_identical(
                self.kind.to_numpy(self.kind.bits(self.live)), self.saved
            )
        return not self.kind.are_identical(self.live, self.saved)

    def restore(self) -> None:
        if self.kind.layout(self.array) != self.layout:
            self.kind.rebind(self.array, self.kind.plain(self.view))
            if not self.has_changed():  # It may be read-only.
                return
        if self.is_on_host_only():
            self.kind.upload(self.kind.bits(self.live), self.saved)
        else:
            self.kind.assign(self.live, self.saved)


class SavedObject:
    """A list, a sparse matrix or the like. The calls get a copy, which is replaced once changed."""

    def __init__(self, values: dict[str, Any], name: str):
        self.values, self.name, self.original = values, name, values[name]
        self.restore()

    @property
    def live(self) -> Any:
        return self.values[self.name]

    def has_changed(self) -> bool:
        return pickle.dumps(self.live) != self.pickled

    def restore(self) -> None:
        self.values[self.name] = copy.deepcopy(self.original)
        self.pickled = pickle.dumps(self.live)


def is_plain_data(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_plain_data, value.values()))
    if isinstance(value, (list, tuple, set)):
        return all(map(is_plain_data, value))
    return value is None or isinstance(value, (int, float, complex, str, bytes, bytearray))


def is_copied(value: Any) -> bool:
    if isinstance(value, (list, dict, set, bytearray)):
        return is_plain_data(value)
    return package_of(value) in COPIED_PACKAGES and hasattr(value, "shape") and not is_array(value)


def with_own_containers(value: Any) -> Any:
    """So that a call which changes a list or a dict of arrays leaves the caller's alone."""
    if isinstance(value, dict):
        items = {key: with_own_containers(each) for key, each in value.items()}
        (value := copy.copy(value)).update(items)
    elif isinstance(value, list) or type(value) is tuple:
        return type(value)(map(with_own_containers, value))
    return value


class Arguments:
    """One set of arguments, by name. The first `positional` are passed by position."""

    def __init__(self, values: dict[str, Any], positional: int):
        self.given, self.values, self.positional = values, dict(values), positional
        self.saved: dict[str, SavedArray | SavedObject] = {}
        for name, value in values.items():
            if is_copied(value):
                self.saved[name] = SavedObject(self.values, name)
            else:
                self.saved |= {path: SavedArray(array) for path, array in arrays_in(name, value)}

    def split(self) -> tuple[list[Any], dict[str, Any]]:
        items = [
            (name, value if name in self.saved else with_own_containers(value))
            for name, value in self.values.items()
        ]
        return [value for _, value in items[: self.positional]], dict(items[self.positional :])

    def save_surroundings(self, first: Collection[str]) -> None:
        """A kernel may reach past the view that it is given. Memory that several arguments share is
        named for one of them, and for one of `first` if it can be."""
        seen = set()
        for name in sorted(self.saved, key=lambda name: name not in first):
            saved = self.saved[name]
            whole = saved.kind.surroundings(saved.array) if isinstance(saved, SavedArray) else None
            if whole is not None and whole.nbytes <= LARGEST_SURROUNDINGS:
                if (place := (kind_of(whole) or NUMPY).pointer(whole)) not in seen:
                    self.saved[f"{name}[all of its storage]"] = SavedArray(whole)
                seen.add(place)

    def give_gradients(self, is_last: bool = False) -> None:
        for saved in self.saved.values():
            if isinstance(saved, SavedArray):
                saved.give_gradient(is_last)

    def changed(self) -> list[str]:
        return [name for name, saved in self.saved.items() if saved.has_changed()]

    def restore(self, names: Collection[str] | None = None) -> None:
        """Those named, or else whichever have changed."""
        for name in self.changed() if names is None else names:
            if name in self.saved:
                self.saved[name].restore()

    def evict(self) -> None:
        """Drops the packed arrays on the host from the CPU's caches."""
        for saved in self.saved.values():
            if isinstance(saved, SavedArray) and saved.device == HOST:
                if saved.kind.is_packed(saved.live):
                    library().binding_evict(saved.kind.pointer(saved.live), saved.live.nbytes)

    def varied(self, vary: Callable[[Kind, Any], Any], fixed: Collection[str] = ()) -> "Arguments":
        """New arrays, whose floating-point values are `vary` of the old. Integers stay as they are,
        since they may be indices. An array that there is no room to copy is shared."""
        storages: dict[Any, Any] = {}
        made: dict[int, Any] = {}

        def remake(path: str, array: Any) -> Any:
            kind = kind_of(array) or NUMPY
            if id(array) not in made:
                try:
                    new = kind.duplicate(array, storages)
                    if dtype_name(array.dtype) in FLOATS:
                        values = vary(kind, widened(kind, kind.plain(array)))
                        kind.assign(kind.plain(new), values)
                except Exception as error:
                    if not is_memory_error(error):
                        raise
                    new = array
                made[id(array)] = new
            return made[id(array)]

        def remake_argument(name: str, value: Any) -> Any:
            if is_foreign(value) and dtype_name(value.dtype) in FLOATS:  # It cannot be written.
                return vary(NUMPY, value)
            return map_arrays(name, value, remake)

        values = {
            name: value if name in fixed else remake_argument(name, value)
            for name, value in self.given.items()
        }
        return Arguments(values, self.positional)


def widened(kind: Kind, array: Any) -> Any:
    """In a type that has all of arithmetic, as the narrow floats do not."""
    is_narrow = array.itemsize < 4 and "float" in dtype_name(array.dtype)
    return kind.cast(array, "float32") if is_narrow else array
