"""The built-in operations on dense arrays. A batch is any leading dimensions, or none.

`table` names a tuning table; otherwise the GPU's default table chooses the variant.
"""

from math import prod
from typing import Any, Literal

from ._arrays import dtype_name, kind_of
from ._csr import csr_of
from ._errors import InvalidError
from ._native import FilePath
from ._operands import as_array, gather, handed_back, is_sparse
from ._plans import Layout, Output, Shape, case_text, plan_for, run
from ._real_form import dense_from_real_form, dense_to_real_form
from ._sparse import EFFORT


def batch_of(op: str, matrices: dict[str, Shape], vectors: dict[str, Shape]) -> Shape:
    """Gives the library's shape for the matrices, (batch, n, n)."""
    first = next(iter(matrices.values()))
    if (
        len(first) < 2
        or not first[-1] == first[-2] > 0
        or any(shape != first for shape in matrices.values())
        or any(shape != first[:-1] for shape in vectors.values())
    ):
        wanted = f"{' and '.join(matrices)} shaped (..., n, n)"
        wanted += f", and {' and '.join(vectors)} shaped (..., n)" if vectors else ""
        found = ", ".join(f"{name} is {shape}" for name, shape in (matrices | vectors).items())
        raise InvalidError(f"{op} takes {wanted}, with one batch and one n above 0; but {found}")
    return (prod(first[:-2]), *first[-2:])


def status_output(a: Shape, is_returned: bool) -> Output:
    return Output((prod(a[:-2]),), "int32", a[:-2] if is_returned else None, not is_returned)


def lay_out_gemm(dtype: str, options: None, a: Shape, b: Shape) -> Layout:
    batch = batch_of("gemm", {"a": a, "b": b}, {})
    return Layout([batch, batch], [Output(batch, dtype, a)])


def gemm(a: Any, b: Any, *, table: FilePath | None = None) -> Any:
    """a @ b for each member of a batch of square matrices, of up to 256 rows."""
    return run("gemm", table, lay_out_gemm, None, a, b)[0]


def lay_out_inverse(dtype: str, status: bool, a: Shape) -> Layout:
    batch = batch_of("inverse", {"a": a}, {})
    return Layout([batch], [Output(batch, dtype, a), status_output(a, status)])


def inverse(
    a: Any,
    *,
    structure: Literal["general", "hpd"] = "general",
    status: bool = False,
    table: FilePath | None = None,
) -> Any:
    """The inverse of each member of a batch of square matrices, of up to 256 rows.

    It waits for the device, and raises SingularError. With `status` it does neither, and returns
    (inverses, flags), where a flag of 1 marks a member whose result means nothing.
    """
    outputs = run(f"inverse structure={structure}", table, lay_out_inverse, status, a)
    return tuple(outputs) if status else outputs[0]


def lay_out_chain(dtype: str, status: bool, a: Shape, b: Shape, x: Shape, y: Shape) -> Layout:
    batch = batch_of("chain", {"a": a, "b": b}, {"x": x, "y": y})
    outputs = [Output(batch[:1], dtype, a[:-2]), status_output(a, status)]
    return Layout([batch, batch, batch[:2], batch[:2]], outputs)


def chain(
    a: Any, b: Any, x: Any, y: Any, *, status: bool = False, table: FilePath | None = None
) -> Any:
    """y^H (a b)^-1 x for each member of a batch. `status` is as for inverse."""
    outputs = run("chain", table, lay_out_chain, status, a, b, x, y)
    return tuple(outputs) if status else outputs[0]


def lay_out_quadform(dtype: str, output: str, q: Shape, w: Shape) -> Layout:
    if len(q) != 3 or len(w) != 2 or not q[1] == q[2] == w[1] or 0 in q + w:
        raise InvalidError(
            "quadform takes q shaped (matrices, d, d) and w shaped (vectors, d), neither empty; "
            f"but q is {q} and w is {w}"
        )
    real = "float32" if dtype in ("float32", "complex64") else "float64"
    outputs = (
        [Output(w[:1], real, w[:1]), Output(w[:1], "int32", w[:1])]
        if output == "max"
        else [Output((w[0], q[0]), real, (w[0], q[0])), Output((0,), "int32")]
    )
    return Layout([q, w], outputs, prepares_each_run=True)  # since q may have changed in place


def quadform(
    q: Any, w: Any, *, output: Literal["max", "full"] = "max", table: FilePath | None = None
) -> Any:
    """w^H q w, for q shaped (matrices, d, d) and w shaped (vectors, d).

    It returns (values, indices) of each vector's largest. With output="full" it returns every
    value, shaped (vectors, matrices). Only the Hermitian part of q counts.
    """
    outputs = run(f"quadform output={output}", table, lay_out_quadform, output, q, w)
    return tuple(outputs) if output == "max" else outputs[0]


def must_be_square(a: Shape) -> None:
    if len(a) < 2 or a[-1] != a[-2]:
        raise InvalidError(f"expm takes square matrices, shaped (..., n, n), but a is {a}")


def lay_out_expm(dtype: str, sparse: Shape | None, values: Shape, *indices: Shape) -> Layout:
    a = sparse or values
    must_be_square(a)
    batch = (prod(a[:-2]),) if len(a) > 2 else ()
    matrices = (*batch, *a[-2:])
    outputs = [Output(matrices, dtype, a), Output((*batch, EFFORT), "int32")]
    return Layout([matrices], outputs, values[0] if sparse else None)


def expm(a: Any, *, tol: float | None = None, table: FilePath | None = None) -> Any:
    """The exponential of a matrix, dense or sparse, as a dense one; or of each in a dense batch.

    `tol` is each one's relative error in the Frobenius norm: by default 1e-12, or 1e-5 in float32.
    """
    case = "expm" if tol is None else case_text("expm", tol=tol)
    if is_sparse(a):
        matrix = csr_of(a)
        matrix = matrix.converted(matrix.kind, matrix.device, matrix.vector_type)
        plan = plan_for(case, table, lay_out_expm, matrix.shape, matrix.kind, matrix.parts)
        result = plan.run([*map(matrix.kind.pointer, matrix.parts)])[0]
        return dense_from_real_form(result) if matrix.is_real_form else result
    if not dtype_name((a if kind_of(a) else as_array(a)[1]).dtype).startswith("complex"):
        return run(case, table, lay_out_expm, None, a)[0]
    kind, device, (dense,) = gather((a,))
    must_be_square(tuple(dense.shape))
    with kind.on_device(device):
        result = run(case, table, lay_out_expm, None, dense_to_real_form(kind, dense))[0]
        return handed_back([dense_from_real_form(result)], (a,))[0]
