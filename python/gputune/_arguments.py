"""The arguments of a race's calls: it saves them, restores them, and makes others like them."""

import copy
import pickle
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ._arrays import FLOATS, HOST, NUMPY, Kind, dtype_name, kind_of
from ._native import library

Visitor = Callable[[str, Any], Any]

# Packages whose objects hold data that a call may change, and can be copied whole.
COPIED_PACKAGES = ("scipy", "pandas")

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
        self.live = self.kind.plain(array)
        self.device = self.kind.device(array)
        try:
            self.saved = self.kind.copy(self.live)
        except Exception as error:
            if self.device == HOST or not is_memory_error(error):
                raise
            self.saved = self.kind.to_numpy(self.kind.bits(self.live))  # slow, but it fits

    def is_on_host_only(self) -> bool:
        return kind_of(self.saved) is not self.kind

    def has_changed(self) -> bool:
        if self.is_on_host_only():
            return not NUMPY.are_identical(
                self.kind.to_numpy(self.kind.bits(self.live)), self.saved
            )
        return not self.kind.are_identical(self.live, self.saved)

    def restore(self) -> None:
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
    return package_of(value) in COPIED_PACKAGES and hasattr(value, "shape")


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
        items = list(self.values.items())
        return [value for _, value in items[: self.positional]], dict(items[self.positional :])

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

        values = {
            name: value if name in fixed else map_arrays(name, value, remake)
            for name, value in self.given.items()
        }
        return Arguments(values, self.positional)


def widened(kind: Kind, array: Any) -> Any:
    """In a type that has all of arithmetic, as the narrow floats do not."""
    is_narrow = array.itemsize < 4 and "float" in dtype_name(array.dtype)
    return kind.cast(array, "float32") if is_narrow else array
