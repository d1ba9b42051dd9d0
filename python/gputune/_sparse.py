"""The built-in operations that apply a sparse matrix to vectors: solve and expmv."""

import threading
from collections.abc import Hashable
from typing import Any

from ._arrays import HOST, Kind, dtype_name, kind_of_type
from ._csr import Csr, csr_of
from ._errors import Error, InvalidError
from ._native import FilePath
from ._operands import common_type, gather, handed_back
from ._plans import Layout, Output, Plan, Shape, case_text, plan_for, table_key

EFFORT = Output((3,), "int32")  # the operand `info` of expm and expmv
STOP = Output((2,), "int32")  # that of solve
STOPS = {1: "reached max_iterations", 2: "broke down", 3: "stagnated", 4: "diverged"}


def lay_out(dtype: str, options: tuple[Shape, Output], values: Shape, *others: Shape) -> Layout:
    a, info = options
    return Layout([a, a[:1]], [Output(a[:1], dtype, a[:1]), info], values[0])


def must_fit(a: Csr, vectors: Any) -> None:
    if vectors.ndim not in (1, 2) or vectors.shape[0] != a.shape[0]:
        raise InvalidError(
            f"the matrix is {a.shape}, so the vector must be ({a.shape[0]},) or "
            f"({a.shape[0]}, columns); but it is {tuple(vectors.shape)}"
        )


def like_vectors(a: Csr, kind: Kind, device: int, vectors: Any) -> Csr:
    """The matrix where the vectors are, in the type that holds both."""
    dtype = common_type(dtype_name(a.parts[0].dtype), dtype_name(vectors.dtype))
    if dtype.startswith("complex"):
        raise InvalidError("the matrix and the vector must be real")
    return a.converted(kind, device, dtype)


def run(plan: Plan, a: Csr, vectors: Any) -> Any:
    """The library's failure says which method was last. This adds why it stopped."""
    try:
        return run_on_each(plan, a, vectors)
    except Error as failure:
        if type(failure) is not Error or "faulted" in str(failure):
            raise
        if not a.kind.xp.isfinite(vectors).all():
            raise InvalidError("the vector holds NaN or infinity") from None
        info = plan.kept[0]
        if info.shape != STOP.shape or "reports a failure" not in str(failure):
            raise
        raise Error(
            f"{failure}. The last method {STOPS.get(int(info[0]), 'failed')}. The matrix may be "
            "singular, or too ill-conditioned for tol and max_error"
        ) from None


def run_on_each(plan: Plan, a: Csr, vectors: Any) -> Any:
    kind, values = a.kind, a.parts[0]
    if vectors.ndim == 1 and vectors.dtype == values.dtype:
        return plan.run([kind.pointer(vectors)])[0]
    with kind.on_device(a.device):
        vectors = kind.cast(vectors, dtype_name(values.dtype))
        if vectors.ndim == 1:
            return plan.run([kind.pointer(vectors)])[0]
        answers = kind.empty(vectors.shape, values.dtype, values)
        for column in range(vectors.shape[1]):
            answers[:, column] = run_on_each(plan, a, kind.packed(vectors[:, column]))
        return answers


def apply_once(case: str, info: Output, table: FilePath | None, matrix: Any, given: Any) -> Any:
    a = csr_of(matrix)
    kind, device, (vectors,) = gather((given,))
    must_fit(a, vectors)
    a = like_vectors(a, kind, device, vectors)
    plan = plan_for(case, table, lay_out, (a.shape, info), kind, a.parts)
    with plan.lock:
        plan.prepare(a.parts)
        return handed_back([run(plan, a, vectors)], [given])[0]


def solve(
    a: Any,
    b: Any,
    *,
    tol: float | None = None,
    max_error: float | None = None,
    max_iterations: int | None = None,
    table: FilePath | None = None,
) -> Any:
    """x with a x = b, for a real square matrix, and a vector or a matrix of columns b.

    `tol` bounds the relative residual: by default 1e-8, or 1e-4 in float32. `max_error` bounds the
    relative error of x, and is by default the square root of that. It raises Error if no method
    meets them. For many b, one after another, use Solver.
    """
    case = case_text("solve", tol=tol, max_error=max_error, max_iterations=max_iterations)
    return apply_once(case, STOP, table, a, b)


def expmv(a: Any, v: Any, *, tol: float | None = None, table: FilePath | None = None) -> Any:
    """exp(a) v, without exp(a). `tol` is as for expm, and `a` and `v` are as for solve."""
    return apply_once(case_text("expmv", tol=tol), EFFORT, table, a, v)


class Solver:
    """solve for one matrix, which is copied and prepared once: `x = Solver(a)(b)`.

    `reuse` is about how many calls will follow, which the tuning table weighs. A b of another
    library, device, stream or type than the matrix has it prepared once more, for those.
    """

    def __init__(
        self,
        a: Any,
        *,
        tol: float | None = None,
        max_error: float | None = None,
        max_iterations: int | None = None,
        reuse: int = 100,
        table: FilePath | None = None,
    ):
        self._case = case_text(
            "solve", tol=tol, max_error=max_error, max_iterations=max_iterations, reuse=reuse
        )
        self._table, self._matrix, self._lock = table_key(table), csr_of(a), threading.Lock()
        self._prepared: dict[Hashable, tuple[Plan, Csr]] = {}
        self._quick: dict[Hashable, tuple[Plan, Csr]] = {}  # the same, by what probe gives for a b
        self._plan = self._find(self._matrix.kind, self._matrix.device, self._matrix.parts[0])[0]

    def _find(self, kind: Kind, device: int, vectors: Any) -> tuple[Plan, Csr]:
        key = (kind, device, 0 if device == HOST else kind.stream(device), vectors.dtype)
        with self._lock:
            if key not in self._prepared:
                a = like_vectors(self._matrix, kind, device, vectors)
                layout = lay_out(dtype_name(a.parts[0].dtype), (a.shape, STOP), a.parts[0].shape)
                plan = Plan(self._case, self._table, layout, kind, device, a.parts)
                plan.prepare(a.parts)
                self._prepared[key] = plan, a
            return self._prepared[key]

    def __call__(self, b: Any) -> Any:
        kind = kind_of_type(type(b))  # type: ignore[arg-type]
        probed = kind and kind.probe((b,))
        if probed and (found := self._quick.get(probed[0])):
            self._plan, a = found
            return run(self._plan, a, b)
        kind, device, (vectors,) = gather((b,))
        must_fit(self._matrix, vectors)
        self._plan, a = found = self._find(kind, device, vectors)
        if probed and b.dtype == vectors.dtype:
            self._quick[probed[0]] = found
        return handed_back([run(self._plan, a, vectors)], [b])[0]

    @property
    def variant(self) -> str:
        """The candidate in use. It changes if one fails, and the next takes over."""
        return self._plan.name
