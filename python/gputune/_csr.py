"""Any matrix as the library's CSR: int32 indices, with columns that ascend and do not repeat."""

from dataclasses import dataclass
from typing import Any

from ._arrays import Kind, dtype_name, kind_named, moved
from ._errors import InvalidError
from ._operands import as_array, common_type, is_sparse, refuse_unusable
from ._real_form import COMPLEX_TYPES, sparse_to_real_form

MOST_INDICES = 2**31 - 1


@dataclass(frozen=True)
class Csr:
    """`parts` are the values, the row starts and the columns. They are its own copies."""

    kind: Kind
    device: int
    shape: tuple[int, ...]
    parts: list[Any]
    is_real_form: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return csr_from_parts, (self.shape, self.parts, self.is_real_form)

    @property
    def vector_type(self) -> str:
        """The name of the type that it multiplies."""
        name = dtype_name(self.parts[0].dtype)
        return COMPLEX_TYPES[name] if self.is_real_form else name

    def converted(self, kind: Kind, device: int, dtype: str) -> "Csr":
        """For the library, so in real form if the type is complex."""
        values, *indices = (moved(part, self.kind, kind, device) for part in self.parts)
        with kind.on_device(device):
            parts = [kind.cast(values, dtype), *indices]
            if not dtype.startswith("complex"):
                return Csr(kind, device, self.shape, parts)
            refuse_too_large(2 * self.shape[0], 4 * len(values))
            shape = tuple(2 * size for size in self.shape)
            return Csr(kind, device, shape, sparse_to_real_form(kind, *parts), True)


def csr_from_parts(shape: tuple[int, ...], parts: list[Any], is_real_form: bool) -> Csr:
    """Unpickled arrays may be on another device than before, or mapped from a temporary file."""
    kind, values = as_array(parts[0])
    with kind.on_device(device := kind.device(values)):
        return Csr(kind, device, shape, [kind.copy(as_array(x)[1]) for x in parts], is_real_form)


def refuse_too_large(rows: int, nonzeros: int) -> None:
    if max(rows, nonzeros) > MOST_INDICES:
        raise InvalidError(f"the matrix has more than {MOST_INDICES} rows or nonzeros")


def triplets_of(a: Any) -> tuple[Kind, Any, Any, Any]:
    """Gives the rows, the columns and the values, which may be in any order and may repeat."""
    if hasattr(a, "tocoo"):
        coo = (a.tocsr() if a.dtype == bool else a).tocoo()  # where repeats do not add up
        return as_array(coo.data)[0], coo.row, coo.col, coo.data
    if is_sparse(a):
        refuse_unusable(kind_named("torch"), a)
        if a.dense_dim():
            raise InvalidError("a sparse tensor with dense dimensions is not a matrix")
        coo = a.detach().to_sparse_coo()
        rows, columns = coo._indices()
        return kind_named("torch"), rows, columns, coo._values()
    kind, dense = as_array(a)
    dense = kind.packed(dense)
    rows, columns = kind.where_nonzero(dense)
    return kind, rows, columns, dense[rows, columns]


def csr_of(a: Any, is_system: bool = True) -> Csr:
    """Takes a matrix, dense or in any sparse format of SciPy, CuPy or PyTorch. That of a system must
    be square and finite."""
    if isinstance(a, Csr):  # of a Solver or a SparseMatrix that is being copied
        return a
    shape = tuple((a if is_sparse(a) else as_array(a)[1]).shape)
    if not shape:
        raise InvalidError(f"the matrix must be a dense or sparse array, not a {type(a).__name__}")
    if len(shape) != 2 or 0 in shape or (is_system and shape[0] != shape[1]):
        form = "square" if is_system else "two-dimensional"
        raise InvalidError(f"the matrix must be {form} and not empty, but it is {shape}")
    kind, rows, columns, values = triplets_of(a)
    xp, (m, n), device = kind.xp, shape, kind.device(values)
    refuse_too_large(max(m, n), len(values))
    with kind.on_device(device):
        values = kind.cast(values, common_type(dtype_name(values.dtype)))
        if ((rows < 0) | (rows >= m) | (columns < 0) | (columns >= n)).any():
            raise InvalidError(f"the matrix has an index outside its {m} rows and {n} columns")
        if is_system and not xp.isfinite(values).all():
            raise InvalidError("the matrix holds NaN or infinity")
        places = kind.cast(rows, "int64") * n + kind.cast(columns, "int64")
        if (places[1:] > places[:-1]).all():
            values = kind.copy(values)
        else:
            places, owners = xp.unique(places, return_inverse=True)
            values = kind.sums_by(owners, values, len(places))
        starts = xp.searchsorted(places, kind.count_to(m + 1, places) * n)
        indices = [kind.cast(x, "int32") for x in (starts, places % n)]
    return Csr(kind, device, shape, [values, *indices])
