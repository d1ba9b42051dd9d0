"""The ways in JAX, each compiled by jit."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import garch
import jax
import jax.numpy as jnp
import numpy as np
import recipes
from case import Case, Way

VERSION = jax.__version__
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")  # else FP32 means TF32
place, fetch, wait = jax.device_put, np.asarray, jax.block_until_ready


def jitted(name: str, function: Callable[..., Any], *inputs: Any, **others: Any) -> Way:
    return Way(name, partial(jax.jit(function), *map(place, inputs)), **others)


def gemm(case: Case, a: Any, b: Any) -> Iterator[Way]:
    yield jitted("matmul", jnp.matmul, a, b)


def inverse(case: Case, a: Any) -> Iterator[Way]:
    yield jitted("inv", jnp.linalg.inv, a)


def chain(case: Case, *inputs: Any) -> Iterator[Way]:
    one = jax.vmap(lambda a, b, x, y: jnp.vdot(y, jnp.linalg.solve(a @ b, x)))
    yield jitted("matmul, solve", one, *inputs)


def quadform(case: Case, *inputs: Any) -> Iterator[Way]:
    def run(q: Any, w: Any) -> Any:
        table = recipes.packed_outer(w) @ recipes.packed(q).T
        index = table.argmax(axis=1)
        return table[jnp.arange(len(w)), index], index

    yield jitted("packed matmul, argmax", run, *inputs)


def times(rows: Any, x: Any) -> Any:
    """XLA fuses these gathers into one kernel with what follows."""
    values, columns = rows
    values = values if x.ndim == 1 else values[:, :, None]
    return sum(value * x[column] for value, column in zip(values, columns, strict=True))


def solve(case: Case, a: Any, b: Any) -> Iterator[Way]:
    def by_bands(bands: Any, b: Any) -> Any:
        return jax.lax.linalg.tridiagonal_solve(*bands, b[:, None])[:, 0]

    def by_cg(rows: Any, b: Any) -> Any:
        return jax.scipy.sparse.linalg.cg(partial(times, rows), b, tol=case.tol)[0]

    if recipes.is_rod(case):
        yield jitted("tridiagonal_solve", by_bands, recipes.bands(a), b)
        return
    yield jitted("cg", by_cg, recipes.padded_rows(a), b)
    yield jitted("sine transform", recipes.sine_solver(case, place), b, knows_grid=True)


def horner(degree: int, width: int, rows: Any) -> Any:
    n = rows[0].shape[1]

    def add_panel(i: Any, out: Any) -> Any:
        first = jnp.minimum(i * width, n - width)
        panel = eye = (jnp.arange(n)[:, None] == first + jnp.arange(width)).astype(rows[0].dtype)
        for k in range(degree, 0, -1):
            panel = jax.lax.optimization_barrier(times(rows, panel) / k + eye)
        panel = panel.astype(out.dtype)
        return panel if width == n else jax.lax.dynamic_update_slice_in_dim(out, panel, first, 1)

    return jax.lax.fori_loop(0, -(-n // width), add_panel, jnp.empty((n, n)))


def spmv(case: Case, a: Any, x: Any) -> Iterator[Way]:
    def by_segments(rows: Any, columns: Any, values: Any, x: Any) -> Any:
        return jax.ops.segment_sum(values * x[columns], rows, a.shape[0], indices_are_sorted=True)

    yield jitted("segment_sum", by_segments, a.tocoo().row, a.indices, a.data, x)
    if np.diff(a.indptr).max() * a.shape[0] <= 2 * a.nnz:
        yield jitted("ELLPACK", times, recipes.padded_rows(a), x)


def expm(case: Case, a: Any) -> Iterator[Way]:
    degree, a = recipes.horner_inputs(case, a)
    for width in recipes.panel_widths(a):
        yield jitted(
            f"Horner, {width} columns", partial(horner, degree, width), recipes.padded_rows(a)
        )


def fit(case: Case, series: Any) -> Iterator[Way]:
    def run(y: Any) -> Any:
        advance = partial(garch.advance, jnp, partial(garch.evaluate, jnp, y))
        return garch.likelihoods(y, jax.lax.while_loop(garch.goes_on, advance, garch.start(jnp, y)))

    yield jitted("scoring", run, garch.windows_of(case, series))
