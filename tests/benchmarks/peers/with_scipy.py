"""The ways in SciPy and NumPy. The work is shared among the cores here, so BLAS has one thread."""

import inspect
import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import garch
import numpy as np
import recipes
import scipy
import scipy.fft
import scipy.optimize
import scipy.signal
import scipy.sparse.linalg
from case import Case, Way
from scipy.linalg import lapack

VERSION = scipy.__version__
CORES = len(os.sched_getaffinity(0))
THREADS = ThreadPoolExecutor(CORES)
fetch = np.asarray


def wait(answer: Any) -> None:
    """A call is over when it returns."""


def shared(work: Callable[[slice], Any], out: Any, most: int | None = None) -> Any:
    """Fills each slice of `out` with its work, on all cores."""
    size = most or -(-len(out) // CORES)
    parts = [slice(first, first + size) for first in range(0, len(out), size)]
    list(THREADS.map(lambda part: out.__setitem__(part, work(part)), parts))
    return out


def batched(name: str, function: Callable[..., Any], like: Any, *inputs: Any) -> Way:
    def work(part: slice) -> Any:
        return function(*[array[part] for array in inputs])

    return Way(f"{name}, on threads", partial(shared, work, np.empty_like(like)))


def gemm(case: Case, a: Any, b: Any) -> Iterator[Way]:
    yield batched("matmul", np.matmul, a, a, b)
    yield Way("matmul", partial(np.matmul, a, b, out=np.empty_like(a)))


# NumPy's inv and solve take the whole batch, but work in double precision. LAPACK's do neither.


def inverse(case: Case, a: Any) -> Iterator[Way]:
    def by_lapack(members: Any) -> Any:
        return [lapack.cgetri(*lapack.cgetrf(member.T)[:2])[0].T for member in members]

    yield batched("inv", np.linalg.inv, a, a)
    yield batched("cgetri", by_lapack, a, a)


def chain(case: Case, *inputs: Any) -> Iterator[Way]:
    def by_numpy(a: Any, b: Any, x: Any, y: Any) -> Any:
        return (y.conj() * np.linalg.solve(a @ b, x[..., None])[..., 0]).sum(1)

    def by_lapack(*batches: Any) -> Any:
        members = zip(*batches, strict=True)
        return [np.vdot(y, lapack.cgesv((b.T @ a.T).T, x, 1)[2]) for a, b, x, y in members]

    yield batched("matmul, solve", by_numpy, inputs[2][:, 0], *inputs)
    yield batched("matmul, cgesv", by_lapack, inputs[2][:, 0], *inputs)


def matmul(case: Case, x: Any, weights: Any) -> Iterator[Way]:
    """BLAS has no f16, so the factors are widened beforehand."""
    x, weights = x.astype(np.float32), weights.astype(np.float32)
    out = np.empty((len(weights), len(x)), np.float16)
    yield Way("matmul, on threads", lambda: shared(lambda part: weights[part] @ x.T, out).T)


def quadform(case: Case, q: Any, w: Any) -> Iterator[Way]:
    def work(packed: Any, part: slice) -> Any:
        table = recipes.packed_outer(w[part]) @ packed.T
        index = table.argmax(axis=1)
        return np.stack([table[np.arange(len(index)), index], index], axis=1)

    out, most = np.empty((len(w), 2)), min(128, -(-len(w) // CORES))
    yield Way(
        "packed matmul, on threads", lambda: shared(partial(work, recipes.packed(q)), out, most).T
    )


def factored(a: Any, b: Any) -> Way:
    a, held = a.tocsc(), {}
    symmetric = {"permc_spec": "MMD_AT_PLUS_A", "options": {"SymmetricMode": True}}
    return Way(
        "splu",
        lambda: held["lu"].solve(b),
        lambda: held.update(lu=scipy.sparse.linalg.splu(a, diag_pivot_thresh=0, **symmetric)),
    )


def iterated(a: Any, b: Any, tol: float) -> Way:
    size = -(-len(b) // CORES)
    blocks = [a[first : first + size] for first in range(0, len(b), size)]

    def times(x: Any) -> Any:
        return shared(lambda part: blocks[part.start // size] @ x, np.empty_like(x))

    operator = scipy.sparse.linalg.LinearOperator(a.shape, times, dtype=a.dtype)
    name = "rtol" if "rtol" in inspect.signature(scipy.sparse.linalg.cg).parameters else "tol"
    return Way(
        "cg, on threads", lambda: scipy.sparse.linalg.cg(operator, b, atol=0, **{name: tol})[0]
    )


def solve(case: Case, a: Any, b: Any) -> Iterator[Way]:
    if recipes.is_rod(case):
        main, beside = a.diagonal(), a.diagonal(1)
        yield Way("dptsv", lambda: lapack.dptsv(main, beside, b)[2])
        return
    spectrum = recipes.poisson_spectrum(case)
    # In three dimensions the factors fill in too far; in two, CG takes too many steps.
    yield factored(a, b) if spectrum.ndim == 2 else iterated(a, b, case.tol)
    transform = partial(scipy.fft.dstn, type=1, norm="ortho", workers=CORES)
    yield Way(
        "sine transform",
        lambda: transform(transform(b.reshape(spectrum.shape)) / spectrum).ravel(),
        knows_grid=True,
    )


def spmv(case: Case, a: Any, x: Any) -> Iterator[Way]:
    rows = -(-a.shape[0] // CORES)
    parts = {first: a[first : first + rows] for first in range(0, a.shape[0], rows)}
    out = np.empty(a.shape[0])
    yield Way("CSR, on threads", partial(shared, lambda part: parts[part.start] @ x, out))
    yield Way("CSR", lambda: a @ x)


def expm(case: Case, a: Any) -> Iterator[Way]:
    n, (degree, a) = a.shape[0], recipes.horner_inputs(case, a)
    factors = [a * a.dtype.type(1 / k) for k in range(degree, 0, -1)]

    def work(part: slice) -> Any:
        columns = np.arange(n)[part]
        panel = np.eye(n, len(columns), -part.start, a.dtype)
        for factor in factors:
            panel = factor @ panel
            panel[columns, columns - part.start] += 1
        return panel.T

    out = np.empty((n, n)).T
    yield Way("Horner, 16 columns, on threads", lambda: shared(work, out, 16).T)


def garch_loss(p: Any, y: Any) -> tuple[float, Any]:
    """Twice the loss for each row, and its gradient."""
    mu, omega, alpha, beta = p
    e = y - mu
    square = e * e
    last_e, last_square = np.append(e.mean(), e[:-1]), np.append(square.mean(), square[:-1])
    follow = partial(scipy.signal.lfilter, [1.0], [1.0, -beta])
    h = follow(omega + alpha * last_square, zi=beta * last_square[:1])[0]
    by_h = follow(((1 - square / h) / h)[::-1])[::-1]
    by_mu = -2 * (alpha * by_h @ last_e + beta * by_h[0] * last_e[0] + (e / h).sum())
    gradient = [by_mu, by_h.sum(), by_h @ last_square, by_h @ np.append(last_square[0], h[:-1])]
    return (np.log(h) + square / h).mean(), np.array(gradient) / len(y)


def minimised(windows: Any) -> list[float]:
    """Each window starts from the fit of the one before."""
    p, out = [windows[0].mean(), garch.START[0] * windows[0].var(), *garch.START[1:]], []
    bounds = [(None, None), (1e-12, None), (0, 1), (0, 1)]
    stationary = {"type": "ineq", "fun": lambda p: 1 - p[2] - p[3], "jac": lambda p: [0, 0, -1, -1]}
    for y in windows:
        best = scipy.optimize.minimize(
            garch_loss, p, (y,), "SLSQP", True, bounds=bounds, constraints=stationary, tol=1e-11
        )
        p = best.x
        out.append(-len(y) * (best.fun + np.log(2 * np.pi)) / 2)
    return out


def fit(case: Case, series: Any) -> Iterator[Way]:
    y = garch.windows_of(case, series)

    def scored(part: slice) -> Any:
        advance = partial(garch.advance, np, partial(garch.evaluate, np, y[part]))
        return garch.replayed(np, lambda step: step, advance, y[part])()

    yield Way("scoring, on threads", partial(shared, scored, np.empty(len(y)), 32))
    by_column = y.reshape(-1, len(series), y.shape[1]).swapaxes(0, 1).reshape(y.shape)
    parts = np.array_split(by_column, min(CORES, len(y)))
    with multiprocessing.get_context("spawn").Pool(len(parts)) as pool:
        pool.map(minimised, [part[:1] for part in parts], 1)
        yield Way(
            "SLSQP, on processes",
            lambda: np.concatenate(pool.map(minimised, parts, 1)).reshape(len(series), -1).T,
        )
