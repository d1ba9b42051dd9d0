"""The built-in operations that apply a sparse matrix to vectors: solve and expmv."""

import threading
from collections.abc import Hashable, Sequence
from typing import Any

from ._arrays import HOST, NUMPY, Kind, dtype_name, kind_of_type
from ._csr import Csr, csr_of
from ._errors import Error, InvalidError
from ._native import FilePath
from ._operands import common_type, gather, handed_back
from ._plans import Layout, Output, Plan, Shape, case_text, plan_for, plans, remake, table_key

EFFORT, STOP = 3, 2  # the length of the operand `info`: of expm and expmv, and of solve
STOPS = {1: "reached max_iterations", 2: "broke down", 3: "stagnated", 4: "diverged"}
GUESS = " guess=given"

# The matrix's shape, the length of `info`, and how many vectors a run takes: with a guess, two.
Options = tuple[Shape, int, int]


def lay_out(dtype: str, options: Options, values: Shape, *others: Shape) -> Layout:
    a, info, vectors = options
    outputs = [Output(a[:1], dtype, a[:1]), Output((info,), "int32")]
    return Layout([a, a[:1]], outputs, values[0], last_inputs=[a[:1]] * (vectors - 1))


def must_fit(a: Csr, vectors: Any, guess: Any = None) -> None:
    if vectors.ndim not in (1, 2) or vectors.shape[0] != a.shape[0]:
        raise InvalidError(
            f"the matrix is {a.shape}, so the vector must be ({a.shape[0]},) or "
            f"({a.shape[0]}, columns); but it is {tuple(vectors.shape)}"
        )
    if guess is not None and guess.shape != vectors.shape:
        raise InvalidError(f"x0 is {tuple(guess.shape)}, and x will be {tuple(vectors.shape)}")


def like_vectors(a: Csr, kind: Kind, device: int, vectors: Any) -> Csr:
    """The matrix where the vectors are, in the type that holds both."""
    dtype = common_type(dtype_name(a.parts[0].dtype), dtype_name(vectors.dtype))
    return a.converted(kind, device, dtype)


def explain(failure: Error, plan: Plan, vectors: Any) -> Error:
    """The library's failure says which method was last. This adds why it stopped."""
    if type(failure) is not Error or "faulted" in str(failure):
        return failure
    if not plan.kind.xp.isfinite(vectors).all():
        return InvalidError("the vector holds NaN or infinity")
    info = plan.kept[0]
    if len(info) != STOP or "reports a failure" not in str(failure):
        return failure
    return Error(
        f"{failure}. The last method {STOPS.get(int(info[0]), 'failed')}. The matrix may be "
        "singular, or too ill-conditioned for tol and max_error"
    )


def run(plan: Plan, a: Csr, inputs: Sequence[Any]) -> Any:
    """`inputs` are the vectors, and any guess, which is like them."""
    try:
        return run_on_each(plan, a, inputs)
    except Error as failure:
        raise explain(failure, plan, inputs[0]) from None


def run_on_each(plan: Plan, a: Csr, inputs: Sequence[Any]) -> Any:
    kind, first = a.kind, inputs[0]
    if first.ndim == 1 and dtype_name(first.dtype) == a.vector_type:
        answer = plan.run([*map(kind.pointer, inputs)])[0]
        return answer.view(first.dtype) if a.is_real_form else answer
    with kind.on_device(a.device):
        inputs = [kind.cast(x, a.vector_type) for x in inputs]
        if first.ndim == 1:
            return run_on_each(plan, a, inputs)
        answers = kind.empty(first.shape, inputs[0].dtype, first)
        for column in range(first.shape[1]):
            answers[:, column] = run_on_each(plan, a, [kind.packed(x[:, column]) for x in inputs])
        return answers


def apply_in_place(
    case: str, info: int, table: FilePath | None, matrix: Any, given: Sequence[Any]
) -> Any:
    """Runs on the arrays of SciPy's CSR as they are, if a matrix of that size has left a plan. The
    library checks their indices. It gives None where they need converting."""
    if not (probed := NUMPY.probe((matrix.data, matrix.indptr, matrix.indices, *given))):
        return None
    layouts, pointers = probed
    shape, count = matrix.shape, len(given)
    plan = plans.get((case, table and table_key(table), (shape, info, count), layouts[:6]))
    if not plan or layouts[6:] != (shape[:1], layouts[1]) * count:
        return None
    try:
        return plan.run(pointers, True)[0]
    except InvalidError:
        return None
    except Error as failure:
        csr_of(matrix)  # which refuses NaN
        raise explain(failure, plan, given[0]) from None


def apply_once(case: str, info: int, table: FilePath | None, matrix: Any, *given: Any) -> Any:
    if hasattr(matrix, "indptr") and matrix.format == "csr":
        if (answer := apply_in_place(case, info, table, matrix, given)) is not None:
            return answer
    a = csr_of(matrix)
    kind, device, inputs = gather(given)
    must_fit(a, *inputs)
    a = like_vectors(a, kind, device, inputs[0])
    if inputs[0].ndim == 2 and inputs[0].shape[1] > 1:
        case += f" reuse={inputs[0].shape[1]}"
    plan = plan_for(case, table, lay_out, (a.shape, info, len(given)), kind, a.parts)
    with plan.lock:
        plan.prepare(a.parts)
        return handed_back([run(plan, a, inputs)], given)[0]


def solve(
    a: Any,
    b: Any,
    *,
    x0: Any = None,
    tol: float | None = None,
    max_error: float | None = None,
    max_iterations: int | None = None,
    table: FilePath | None = None,
) -> Any:
    """x with a x = b, for a square matrix, and a vector or a matrix of columns b.

    An iterative method starts from `x0`, if that is nearer than zero. `tol` bounds the relative
    residual: by default 1e-8, or 1e-4 in float32. `max_error` bounds the relative error of x, and
    is by default the square root of that. It raises Error if no method meets them. For many b, one
    after another, use Solver.
    """
    case = case_text("solve", tol=tol, max_error=max_error, max_iterations=max_iterations)
    if x0 is None:
        return apply_once(case, STOP, table, a, b)
    return apply_once(case + GUESS, STOP, table, a, b, x0)


def expmv(a: Any, v: Any, *, tol: float | None = None, table: FilePath | None = None) -> Any:
    """exp(a) v, without exp(a). `tol` is as for expm, and `a` and `v` are as for solve."""
    return apply_once(case_text("expmv", tol=tol), EFFORT, table, a, v)


class Solver:
    """solve for one matrix, which is copied and prepared once: `x = Solver(a)(b)`.

    `reuse` is about how many calls will follow, which the tuning table weighs. A b of another
    library, device, stream or type than the matrix has it prepared once more, for those. So does
    the first call with `x0`.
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
        self._options = {
            "tol": tol,
            "max_error": max_error,
            "max_iterations": max_iterations,
            "reuse": reuse,
        }
        self._case = case_text("solve pattern=same", **self._options)
        self._table, self._lock = table_key(table), threading.Lock()
        self._prepared: dict[Hashable, tuple[Plan, Csr]] = {}
        self._quick: dict[Hashable, tuple[Plan, Csr]] = {}  # the same, by what probe gives for a b
        self._outdated: dict[Hashable, Plan] = {}  # prepared for an earlier matrix
        self._matrix = csr_of(a)
        self._prepare()

    def __reduce__(self) -> tuple[Any, ...]:
        return remake(type(self), self._table, self._options, self._matrix)

    def update(self, a: Any) -> None:
        """Takes another matrix, as a time step or Newton's method does. If only the values are new,
        a direct method keeps its analysis, and the next call factors them. No other thread may be calling the solver."""
        matrix, old = csr_of(a), self._matrix
        self._outdated |= {key: plan for key, (plan, _) in self._prepared.items()}
        if layout_of(matrix) != layout_of(old):
            self._outdated = {}
        self._matrix, self._prepared, self._quick = matrix, {}, {}
        if not self._outdated:
            self._prepare()

    def _prepare(self) -> None:
        self._plan = self._find(self._matrix.kind, self._matrix.device, self._matrix.parts[:1])[0]

    def _find(self, kind: Kind, device: int, inputs: Sequence[Any]) -> tuple[Plan, Csr]:
        stream = 0 if device == HOST else kind.stream(device)
        key = (kind, device, stream, inputs[0].dtype, len(inputs))
        with self._lock:
            if key not in self._prepared:
                a = like_vectors(self._matrix, kind, device, inputs[0])
                plan = self._outdated.pop(key, None) or self._make_plan(a, len(inputs))
                plan.prepare(a.parts)
                self._prepared[key] = plan, a
            return self._prepared[key]

    def _make_plan(self, a: Csr, count: int) -> Plan:
        layout = lay_out(dtype_name(a.parts[0].dtype), (a.shape, STOP, count), a.parts[0].shape)
        case = self._case + GUESS * (count - 1)
        return Plan(case, self._table, layout, a.kind, a.device, a.parts)

    def __call__(self, b: Any, x0: Any = None) -> Any:
        given = (b,) if x0 is None else (b, x0)
        kind = kind_of_type(type(b))  # type: ignore[arg-type]
        probed = kind and kind.probe(given)
        if probed and (found := self._quick.get(probed[0])):
            self._plan, a = found
            return run(self._plan, a, given)
        kind, device, inputs = gather(given)
        must_fit(self._matrix, *inputs)
        self._plan, a = found = self._find(kind, device, inputs)
        pairs = zip(given, inputs, strict=True)
        if probed and all(x.dtype == y.dtype and kind.device(x) == device for x, y in pairs):
            self._quick[probed[0]] = found
        return handed_back([run(self._plan, a, inputs)], given)[0]

    @property
    def variant(self) -> str:
        """The candidate in use. It changes if one fails, and the next takes over."""
        return self._plan.name


def layout_of(a: Csr) -> Hashable:
    return a.shape, tuple(a.parts[0].shape), dtype_name(a.parts[0].dtype)
