"""The ways in CuPy. It refuses to capture cuBLAS and cuSPARSE, so ways that call them get no graph."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import cupy as cp
import cupyx.scipy.sparse as sparse
import garch
import recipes
from case import Case, Way
from cupy_backends.cuda.libs import cusparse
from cupyx.scipy.sparse.linalg import cg

VERSION = cp.__version__
STREAM = cp.cuda.Stream(non_blocking=True)
STREAM.use()
fetch = cp.asnumpy


def place(array: Any) -> Any:
    return sparse.csr_matrix(array) if hasattr(array, "indptr") else cp.asarray(array)


def wait(answer: Any) -> None:
    STREAM.synchronize()


def graphed(function: Callable[[], Any]) -> Callable[[], Any]:
    """The first call also captures it. A pool of its own keeps the graph's memory from others."""
    pool = cp.cuda.MemoryPool()

    @cache
    def capture() -> Any:
        with cp.cuda.using_allocator(pool.malloc):
            function()
            STREAM.begin_capture()
            try:
                answer = function()
            finally:
                graph = STREAM.end_capture()
        return graph, answer

    def replay() -> Any:
        graph, answer = capture()
        graph.launch(STREAM)
        return answer

    return replay


def gemm(case: Case, *inputs: Any) -> Iterator[Way]:
    a, b = map(place, inputs)
    yield Way("matmul", partial(cp.matmul, a, b, out=cp.empty_like(a)))


def inverse(case: Case, a: Any) -> Iterator[Way]:
    yield Way("inv", partial(cp.linalg.inv, place(a)))


def chain(case: Case, *inputs: Any) -> Iterator[Way]:
    a, b, x, y = map(place, inputs)
    yield Way(
        "matmul, solve", lambda: (y.conj() * cp.linalg.solve(a @ b, x[..., None])[..., 0]).sum(1)
    )


def quadform(case: Case, *inputs: Any) -> Iterator[Way]:
    q, w = map(place, inputs)
    rows = cp.arange(len(w))

    def run() -> Any:
        table = recipes.packed_outer(w) @ recipes.packed(q).T
        index = table.argmax(axis=1)
        return table[rows, index], index

    yield Way("packed matmul, argmax", run)


def tridiagonal(a: Any, b: Any) -> Iterator[Way]:
    """CuPy has no call for it, but binds cuSPARSE's."""
    arrays, handle = [*map(place, recipes.bands(a)), b.copy()], cp.cuda.device.get_cusparse_handle()
    arguments = (handle, len(b), 1, *[array.data.ptr for array in arrays], len(b))
    work = cp.empty(cusparse.dgtsv2_nopivot_bufferSizeExt(*arguments), cp.int8)

    def run() -> Any:
        arrays[3][:] = b
        cusparse.dgtsv2_nopivot(*arguments, work.data.ptr)
        return arrays[3]

    yield Way("gtsv2_nopivot", run)


def solve(case: Case, a: Any, b: Any) -> Iterator[Way]:
    b = place(b)
    if recipes.is_rod(case):
        yield from tridiagonal(a, b)
        return
    a = place(a)
    yield Way("cg", lambda: cg(a, b, rtol=case.tol)[0])
    yield Way("sine transform", partial(recipes.sine_solver(case, place), b), knows_grid=True)


def spmv(case: Case, *inputs: Any) -> Iterator[Way]:
    a, x = map(place, inputs)
    yield Way("CSR", lambda: a @ x)


# CuPy's sparse product wants its dense operand column-major, where it is several times slower.
horner_step = cp.ElementwiseKernel(
    "raw int32 starts, raw int32 columns, raw T values, raw T panel, int32 width, int32 first, T by",
    "U out",
    """const int row = (unsigned)i / width, column = (unsigned)i % width;
    T sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++)
        sum += values[at] * panel[columns[at] * width + column];
    out = by * sum + (row == first + column);""",
    "horner_step",
)


def horner(a: Any, degree: int, width: int) -> Any:
    n = a.shape[0]
    out = cp.empty((n, n))
    for first in range(0, n, width):
        panel = cp.eye(n, min(width, n - first), -first, a.dtype)
        for k in range(degree, 0, -1):
            into = out[:, first : first + width] if k == 1 else cp.empty_like(panel)
            panel = horner_step(
                a.indptr, a.indices, a.data, panel, panel.shape[1], first, a.dtype.type(1 / k), into
            )
    return out


def expm(case: Case, a: Any) -> Iterator[Way]:
    degree, a = recipes.horner_inputs(case, a)
    for width in recipes.panel_widths(a):
        run = graphed(partial(horner, place(a), degree, width))
        yield Way(f"Horner, {width} columns, in a graph", run)


# garch.evaluate, with an element for each fit.
garch_sums = cp.ElementwiseKernel(
    "raw T y, raw T p, int32 length",
    "T loss, raw T gradient, raw T hessian",
    """const T mu = p[4 * i], omega = p[4 * i + 1], alpha = p[4 * i + 2], beta = p[4 * i + 3];
    const int fits = _ind.size();
    T e = 0, square = 0, sum = 0, g[4] = {}, m[16] = {};
    for (int t = 0; t < length; t++) {
        const T each = y[t * fits + i] - mu;
        e += each, square += each * each;
    }
    e /= length, square /= length;
    T h = square, by[4] = {-2 * e};
    for (int t = 0; t < length; t++) {
        const T adds[4] = {-2 * alpha * e, 1, square, h};
        h = omega + alpha * square + beta * h;
        e = y[t * fits + i] - mu, square = e * e;
        const T r = 1 / h;
        sum += log(h) + square * r, g[0] -= 2 * e * r, m[0] += 2 * r;
        for (int j = 0; j < 4; j++) {
            by[j] = adds[j] + beta * by[j];
            g[j] += by[j] * r * (1 - square * r);
            for (int k = 0; k <= j; k++) m[4 * j + k] += by[j] * r * (by[k] * r);
        }
    }
    loss = sum;
    for (int j = 0; j < 4; j++) {
        gradient[4 * i + j] = g[j];
        for (int k = 0; k <= j; k++)
            hessian[16 * i + 4 * j + k] = hessian[16 * i + 4 * k + j] = m[4 * j + k];
    }""",
    "garch_sums",
)


def fit(case: Case, series: Any) -> Iterator[Way]:
    y = place(garch.windows_of(case, series))
    by_time, outputs = y.T.copy(), [cp.empty((len(y), *shape)) for shape in ([], [4], [4, 4])]
    advance = partial(garch.advance, cp, lambda p: garch_sums(by_time, p, y.shape[1], *outputs))
    yield Way("scoring", garch.replayed(cp, lambda step: step, advance, y))
    yield Way("scoring, in graphs", garch.replayed(cp, graphed, advance, y))
