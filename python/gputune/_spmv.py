"""The product of a sparse matrix with one vector or a few."""

import threading
from collections.abc import Hashable
from typing import Any

import numpy as np

from ._arrays import NUMPY, Kind, dtype_name, kind_of_type
from ._csr import Csr, csr_of
from ._errors import InvalidError
from ._native import FilePath
from ._operands import common_type, gather, handed_back
from ._plans import Layout, Output, Plan, Shape, case_text, plan_for, plans, remake, table_key

MOST_PREPARED = 8  # for one SparseMatrix. Each may hold a converted copy of it.


def lay_out(dtype: str, a: Shape, values: Shape, starts: Shape, columns: Shape, x: Shape) -> Layout:
    y = (a[0], *x[1:])
    return Layout([a, x], [Output(y, dtype, y)], values[0])


def operands_for(a: Csr, given: Any) -> tuple[Kind, int, str, Any]:
    """Gives the library, the device and the type of the product, and x in those."""
    kind, device, (x,) = gather([given])
    if x.ndim not in (1, 2) or x.shape[0] != a.shape[1]:
        raise InvalidError(
            f"the matrix is {a.shape}, so x must be ({a.shape[1]},) or "
            f"({a.shape[1]}, vectors); but it is {tuple(x.shape)}"
        )
    dtype = common_type(dtype_name(a.parts[0].dtype), dtype_name(x.dtype))
    if dtype.startswith("complex"):
        raise InvalidError(f"spmv takes float32 or float64, and this product is {dtype}")
    with kind.on_device(device):
        return kind, device, dtype, kind.cast(x, dtype)


def multiply_in_place(a: Any, x: Any, table: FilePath | None) -> Any:
    """Runs on the arrays of SciPy's CSR as they are, if a product of that size has left a plan. The
    library checks their indices. It gives None where they need converting."""
    probed = NUMPY.probe((a.data, a.indptr, a.indices, x))
    plan = probed and plans.get(("spmv", table_key(table), a.shape, probed[0]))
    try:
        return plan.run(probed[1], True)[0] if plan and probed else None
    except InvalidError:
        return None


def spmv(a: Any, x: Any, *, table: FilePath | None = None) -> Any:
    """a @ x, for a real sparse matrix of any shape, and a vector or a matrix of a few columns.

    It reads the matrix anew each time. For many x, one after another, use SparseMatrix.
    """
    if hasattr(a, "indptr") and a.format == "csr":
        if (answer := multiply_in_place(a, x, table)) is not None:
            return answer
    read = csr_of(a, is_system=False)
    kind, device, dtype, vectors = operands_for(read, x)
    inputs = [*read.converted(kind, device, dtype).parts, vectors]
    plan = plan_for("spmv", table, lay_out, read.shape, kind, inputs)
    return handed_back(plan.run([*map(kind.pointer, inputs)], True), [x])[0]


class SparseMatrix:
    """A copy of a sparse matrix, in the format that suits it: `y = SparseMatrix(a) @ x`.

    `reuse` is about how many products will follow, which decides whether converting it pays. It is
    prepared at the first product, and again for an x of another library, device, stream, type or
    number of columns. SciPy's iterative solvers take it as an operator, if they need no transpose.
    """

    def __init__(self, a: Any, *, reuse: int = 1000, table: FilePath | None = None):
        self._options = {"reuse": reuse}
        self._case, self._table = case_text("spmv", **self._options), table_key(table)
        self._matrix, self._lock = csr_of(a, is_system=False), threading.Lock()
        self._copies: dict[Hashable, Csr] = {}  # which the plans read
        self._plans: dict[Hashable, Plan] = {}  # by what probe gives for an x
        self._plan: Plan | None = None
        self.shape = self._matrix.shape
        self.dtype = np.dtype(common_type(dtype_name(self._matrix.parts[0].dtype)))

    def __reduce__(self) -> tuple[Any, ...]:
        return remake(type(self), self._table, self._options, self._matrix)

    def _find(self, kind: Kind, device: int, dtype: str, x: Any) -> Plan:
        probed = kind.probe([x])
        assert probed
        with self._lock:
            if plan := self._plans.get(probed[0]):
                return plan
            if (place := (kind, device, dtype)) not in self._copies:
                self._copies[place] = self._matrix.converted(*place)
            inputs = [*self._copies[place].parts, x]
            layout = lay_out(dtype, self.shape, *(tuple(each.shape) for each in inputs))
            plan = Plan(self._case, self._table, layout, kind, device, inputs)
            plan.prepare(inputs)
            if len(self._plans) >= MOST_PREPARED:
                del self._plans[min(self._plans, key=lambda key: self._plans[key].last_used)]
            self._plans[probed[0]] = plan
            return plan

    def __matmul__(self, x: Any) -> Any:
        kind = kind_of_type(type(x))  # type: ignore[arg-type]
        if kind and (probed := kind.probe([x])) and (plan := self._plans.get(probed[0])):
            self._plan = plan
            return plan.run(probed[1])[0]
        kind, device, dtype, vectors = operands_for(self._matrix, x)
        self._plan = plan = self._find(kind, device, dtype, vectors)
        return handed_back(plan.run([kind.pointer(vectors)]), [x])[0]

    matvec = __matmul__

    @property
    def variant(self) -> str | None:
        """The candidate of the last product."""
        return self._plan.name if self._plan else None
