"""What a call produced, and whether another call agrees with it.

The rule is that of a config's outputs: each element must have
|got - want| <= tolerance * (|want| + the root mean square of want). NaN matches only NaN.
"""

import copy
import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ._arguments import Arguments, SavedArray, is_array, is_plain_data, package_of, widened
from ._arrays import FLOATS, NUMPY, Kind, dtype_name, kind_of, moved
from ._native import library
from ._operands import is_sparse

CHUNK = 1 << 24  # elements compared at once, which bounds the temporary arrays
RESULT = "result"
NUMBERS = ("bool", "int", "uint", "float", "bfloat", "complex")

# A repeated value that is this large, and far above the rest, is a mask such as -1e9.
LEAST_MASK, MASK_OVER_REST = 1e4, 100


class Disagreement(Exception):
    def __init__(self, message: str, error: float = math.nan, tolerance: float = math.nan):
        super().__init__(message)
        self.error, self.tolerance = error, tolerance


def tolerance_of(dtype: Any) -> float:
    name = dtype_name(dtype)
    if name not in FLOATS and name.startswith(("float", "complex")):  # a rarer one, narrow or wide
        name = "float8_e5m2" if "float8" in name else "float64"
    return float(library().binding_tolerance(FLOATS.get(name, "i32").encode()))


def is_numbers(value: Any) -> bool:
    """As opposed to an array of text, dates or records."""
    return is_array(value) and dtype_name(value.dtype).startswith(NUMBERS)


def sparse_parts(matrix: Any) -> Any:
    """A small one is made dense, so that it can be held against any other form."""
    if math.prod(matrix.shape) <= CHUNK:
        return matrix.toarray() if hasattr(matrix, "toarray") else matrix.to_dense()
    if not hasattr(matrix, "tocsr"):
        coo = matrix.to_sparse_coo().coalesce()
        return {"shape": tuple(coo.shape), "places": coo.indices(), "values": coo.values()}
    csr = matrix.tocsr().copy()
    csr.sum_duplicates()
    csr.eliminate_zeros()
    return {"shape": csr.shape, "starts": csr.indptr, "columns": csr.indices, "values": csr.data}


def parts_of(value: Any) -> Any:
    """What stands for a sparse matrix, a frame or a dataclass; or else the value itself."""
    if is_sparse(value):
        return sparse_parts(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if package_of(value) == "pandas" and hasattr(value, "iloc"):
        columns = value.items() if value.ndim == 2 else [("values", value)]
        return {"index": value.index.tolist()} | {name: x.to_numpy() for name, x in columns}
    return value


def leaves_of(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each is an array, or else something for `==`. Lists and tuples are alike."""
    value = parts_of(value)
    if is_array(value):
        yield name, np.asarray(np.ma.filled(value)) if kind_of(value) is NUMPY else value
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from leaves_of(f"{name}[{key!r}]", each)
    elif isinstance(value, (list, tuple)) and not all(np.isscalar(each) for each in value):
        for i, each in enumerate(value):
            yield from leaves_of(f"{name}[{i}]", each)
    elif value is not None:
        array = np.asarray(value) if is_plain_data(value) or hasattr(value, "__array__") else None
        yield name, array if is_numbers(array) else value


def chunks(x: Any) -> Iterator[Any]:
    flat = x.reshape(-1)
    return (flat[first : first + CHUNK] for first in range(0, len(flat), CHUNK))


def say_element(element: Any) -> str:
    value = element.item()
    return f"{value:d}" if isinstance(value, int) else f"{value:.9g}"


class Expected:
    """A copy of one array of the right answer."""

    def __init__(self, array: Any, least_tolerance: float, tolerance: float | None):
        self.kind: Kind = kind_of(array) or NUMPY
        self.array = self.kind.copy(self.kind.plain(array))
        own = tolerance_of(array.dtype)
        self.is_exact = own == 0
        self.tolerance = (own and max(own, least_tolerance)) if tolerance is None else tolerance

    def finite_sizes(self) -> Iterator[Any]:
        for chunk in chunks(self.array):
            yield self.kind.xp.nan_to_num(abs(self.numbers(chunk)), nan=0.0, posinf=0.0)

    def numbers(self, x: Any) -> Any:
        return widened(self.kind, x) if tolerance_of(x.dtype) else self.kind.cast(x, "float64")

    @cached_property
    def root_mean_square(self) -> float:
        """Of the finite elements, less any mask, which would excuse every error in the rest."""
        largest = max(float(sizes.max()) for sizes in self.finite_sizes())
        if largest >= LEAST_MASK:
            rest = max(float((sizes * (sizes < largest)).max()) for sizes in self.finite_sizes())
            repeats = sum(int((sizes == largest).sum()) for sizes in self.finite_sizes())
            largest = rest if repeats > 1 and 0 < MASK_OVER_REST * rest < largest else largest
        if largest == 0:
            return 0.0
        shares = (sizes * (sizes <= largest) / largest for sizes in self.finite_sizes())
        squares = sum(float((share**2).sum()) for share in shares)
        return largest * math.sqrt(squares / math.prod(self.array.shape))

    @property
    def is_all_nan(self) -> bool:
        pieces = [widened(self.kind, chunk) for chunk in chunks(self.array)]
        return bool(pieces) and all(bool((piece != piece).all()) for piece in pieces)

    def errors(self, got: Any, want: Any) -> Any:
        xp = self.kind.xp
        got, want = widened(self.kind, got), widened(self.kind, want)
        differs = (got != want) & ((got == got) | (want == want))
        if self.is_exact and not self.tolerance:
            # The second test is for whole numbers that a float cannot tell apart.
            differs = differs | (self.kind.cast(got, dtype_name(want.dtype)) != want)
            return xp.where(differs, math.inf, 0.0)
        got, want = self.numbers(got), self.numbers(want)
        ratio = abs(got / 2 - want / 2) / (abs(want) / 2 + self.root_mean_square / 2)
        return xp.where(differs, xp.nan_to_num(ratio, nan=math.inf, posinf=math.inf), 0.0)

    def agrees_with(self, got: Any) -> bool:
        try:
            self.error_of(RESULT, got)
        except Disagreement:
            return False
        return True

    def error_of(self, name: str, got: Any) -> float:
        """Raises Disagreement past the tolerance."""
        kind, want, source = self.kind, self.array, kind_of(got)
        if source is None or not is_numbers(got):
            raise Disagreement(f"{name} is a {type(got).__name__}, and should hold numbers")
        if tuple(got.shape) != tuple(want.shape):
            shapes = f"{tuple(got.shape)}, and should have {tuple(want.shape)}"
            raise Disagreement(f"{name} has the shape {shapes}")
        got = moved(source.plain(got), source, kind, kind.device(want))
        if got.dtype == want.dtype and kind.are_identical(got, want):
            return 0.0
        largest, wrong, first = 0.0, 0, ""
        with np.errstate(all="ignore"):
            for i, (ours, theirs) in enumerate(zip(chunks(got), chunks(want), strict=True)):
                errors = self.errors(ours, theirs)
                largest = max(largest, float(errors.max()))
                if largest > self.tolerance and (misses := errors > self.tolerance).any():
                    wrong, at = wrong + int(misses.sum()), int((misses * 1).argmax())
                    index = ", ".join(map(str, np.unravel_index(i * CHUNK + at, want.shape)))
                    first = first or (
                        f"{name}{f'[{index}]' if index else ''} is {say_element(ours[at])}, "
                        f"and should be {say_element(theirs[at])}"
                    )
        if wrong:
            count = f"{wrong} of {math.prod(want.shape)} elements"
            message = f"{first}; {count} miss the tolerance of {self.tolerance:g}"
            raise Disagreement(message, largest, self.tolerance)
        return largest


@dataclass(frozen=True)
class Tolerances:
    least: float  # for every floating-point output, since the inputs are no more precise
    given: float | None = None


class Answer:
    """What a call returned, and what it left in its arguments. Make it straight after the call.

    If it returned nothing, every argument is part of the answer. Otherwise only those that it
    changed are, and another call may use the rest as it likes.
    """

    def __init__(
        self, returned: Any, arguments: Arguments, tolerances: Tolerances, ignored: set[str]
    ):
        def keep(value: Any) -> Any:
            if is_numbers(value):
                return Expected(value, tolerances.least, tolerances.given)
            return copy.copy(value) if is_array(value) or is_plain_data(value) else value

        self.layouts: set[tuple[Any, ...]] = set()  # of the arrays that it has been returned in
        leaves = self.note_layouts(dict(leaves_of(RESULT, returned)))
        self.returned = {name: keep(value) for name, value in leaves.items()}
        self.counted = [name for name in arguments.saved if name.split("[")[0] not in ignored]
        self.written: dict[str, dict[str, Any]] = {}
        places = {place_of(value) for value in leaves.values() if is_array(value)}
        arrays = [each.live for each in arguments.saved.values() if isinstance(each, SavedArray)]
        self.returns_argument = any(place_of(array) in places for array in arrays)
        self.changed = set(arguments.changed())
        for name in self.changed.intersection(self.counted):
            saved = arguments.saved[name]
            is_array_argument = isinstance(saved, SavedArray)
            if not leaves or (is_array_argument and place_of(saved.live) not in places):
                self.written[name] = {path: keep(x) for path, x in leaves_of(name, saved.live)}

    @property
    def is_empty(self) -> bool:
        return not self.returned and not self.written

    def equals(self, other: "Answer") -> bool:
        pairs = zip(self.arrays(), other.arrays())
        return len(self.arrays()) == len(other.arrays()) > 0 and all(
            a.kind is b.kind and a.array.shape == b.array.shape and a.agrees_with(b.array)
            for a, b in pairs
        )

    def arrays(self) -> list[Expected]:
        groups = [self.returned, *self.written.values()]
        return [each for group in groups for each in group.values() if isinstance(each, Expected)]

    def spoil_free_memory(self) -> None:
        """A new array may get the memory of one that held the right answer, and so pass for it.
        Allocators hand out the same few blocks, so this fills those with NaN."""
        blocks = [
            each.kind.empty((each.array.nbytes,), each.kind.dtype("uint8"), each.array)
            for each in [*self.returned.values()] * 3
            if isinstance(each, Expected)
        ]
        for block in blocks:
            block[...] = 0xFF

    def write_over(self, returned: Any) -> None:
        """Takes what a call on other inputs returned. Where that has replaced this answer in memory,
        it may be a buffer that the candidates share, and would pass for the work of the next. So
        this answer is put back."""
        for name, array in leaves_of(RESULT, returned):
            own, kind = self.returned.get(name), kind_of(array)
            if not (kind and isinstance(own, Expected) and kind.layout(array) in self.layouts):
                continue
            is_writable = kind is not NUMPY or array.flags.writeable
            if is_writable and array.shape == own.array.shape and not own.agrees_with(array):
                kind.assign(kind.plain(array), moved(own.array, own.kind, kind, kind.device(array)))

    def note_layouts(self, leaves: dict[str, Any]) -> dict[str, Any]:
        self.layouts.update(
            (kind_of(x) or NUMPY).layout(x) for x in leaves.values() if is_numbers(x)
        )
        return leaves

    def check(self, returned: Any, arguments: Arguments, changed: list[str]) -> tuple[float, float]:
        """Gives the error and the tolerance of the output that comes nearest to failing."""
        verdicts = [(0.0, 0.0)]
        if self.returned:
            verdicts += compare(self.returned, self.note_layouts(dict(leaves_of(RESULT, returned))))
        for name, expected in self.written.items():
            verdicts += compare(expected, dict(leaves_of(name, arguments.saved[name].live)))
        for name in () if self.returned else changed:
            if name in self.counted and name not in self.written:
                raise Disagreement(f"it changed {name}, which should stay as it is")
        return max(verdicts, key=lambda pair: (pair[0] and pair[0] / pair[1], pair[1]))


def place_of(array: Any) -> int:
    return (kind_of(array) or NUMPY).pointer(array)


def compare(expected: dict[str, Any], got: dict[str, Any]) -> Iterator[tuple[float, float]]:
    if got.keys() != expected.keys():
        found, wanted = (", ".join(list(names)[:8]) or "nothing" for names in (got, expected))
        raise Disagreement(f"it gave {found}, and should give {wanted}")
    for name, want in expected.items():
        if isinstance(want, Expected):
            yield want.error_of(name, got[name]), want.tolerance
        elif not np.all(want == got[name]):
            raise Disagreement(f"{name} is {got[name]!r:.200}, and should be {want!r:.200}")
