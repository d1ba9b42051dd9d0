"""Methods that read the same in each library. `xp` is the library's array module."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from case import Case


def packed(hermitian: Any) -> Any:
    """d * d reals for each matrix, whose dot products are the traces of the matrices' products."""
    return (hermitian.real + hermitian.imag).reshape(len(hermitian), -1)


def packed_outer(w: Any) -> Any:
    return packed(w[:, :, None] * w[:, None, :].conj())


def is_rod(case: Case) -> bool:
    return case.axes["matrix"] == "rod"


def bands(a: Any) -> list[Any]:
    """Lower, main and upper, each as long as the matrix."""
    return [np.append(0, a.diagonal(-1)), a.diagonal(), np.append(a.diagonal(1), 0)]


def padded_rows(a: Any) -> tuple[Any, Any]:
    """The values and columns in ELLPACK form, with a row for each place in the matrix's rows."""
    lengths = np.diff(a.indptr)
    places = np.arange(lengths.max())[:, None]
    at = a.indptr[:-1] + np.minimum(places, lengths - 1)
    return np.where(places < lengths, a.data[at], 0), a.indices[at]


def poisson_spectrum(case: Case) -> Any:
    n = int(case.axes["n"])
    line = 2 - 2 * np.cos(np.pi * np.arange(1, n + 1) / (n + 1))
    return reduce(np.add.outer, [line] * (3 if case.axes["matrix"] == "poisson3d" else 2))


def sine_solver(case: Case, place: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Sines diagonalise Poisson's matrix. On a GPU, dense products beat an FFT of that length."""
    spectrum = poisson_spectrum(case)
    n, dimensions = len(spectrum), spectrum.ndim
    steps = np.arange(1, n + 1)
    angles = np.pi * (np.outer(steps, steps) % (2 * n + 2)) / (n + 1)
    sines, spectrum = place(np.sqrt(2 / (n + 1)) * np.sin(angles)), place(spectrum.ravel())

    def transform(x: Any) -> Any:
        for _ in range(dimensions):
            x = x.reshape(n, -1).T @ sines
        return x.reshape(-1)

    return lambda b: transform(transform(b) / spectrum)


def taylor_degree(a: Any, tol: float) -> int:
    """The least that meets `tol` on some random vectors. The peers get it untimed."""
    terms = [np.random.default_rng(1).choice([-1.0, 1.0], (a.shape[0], 16))]
    while np.linalg.norm(terms[-1]) > 1e-3 * tol:
        terms.append(a @ terms[-1] / len(terms))
    tails = [np.linalg.norm(tail) for tail in np.cumsum(terms[::-1], axis=0)[::-1]]
    return next(degree for degree, tail in enumerate(tails[1:]) if tail <= tol * tails[0])


def horner_inputs(case: Case, a: Any) -> tuple[int, Any]:
    """The degree, and the matrix in the least precision that meets the tolerance."""
    return taylor_degree(a, case.tol), a.astype(np.float32 if case.tol >= 1e-6 else np.float64)


def panel_widths(a: Any) -> list[int]:
    """The whole matrix, and a panel of columns that stays in a GPU's L2."""
    n, width = a.shape[0], 1024 // a.dtype.itemsize
    return [n, width] if n > width else [n]
