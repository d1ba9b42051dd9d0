"""How far an answer is from gputune's, where 1 is the most that two right answers can differ.

Each operation's limit is twice the error that gputune's own check allows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from case import Case

Gap = Callable[[Any], float]
ROUNDOFF = 2.0**-24


def norms(members: Any) -> Any:
    reals = np.ascontiguousarray(members).reshape(len(members), -1).view(members.real.dtype)
    return np.sqrt(np.einsum("ij,ij->i", reals, reals))


def by_member(ours: Any, allowed: Any) -> Gap:
    """Members that gputune flags as singular are NaN in its answer, and have none to compare."""
    kept = ~np.isnan(norms(ours))
    if kept.mean() < 0.99:
        raise ValueError("gputune flags over 1% of the members")
    return lambda theirs: (norms(theirs - ours) / allowed)[kept].max()


def gemm(case: Case, ours: Any, a: Any, b: Any) -> Gap:
    """Tighter than the check, which allows for the worst inputs."""
    return by_member(ours, 16 * ROUNDOFF * norms(a) * norms(b))


def inverse(case: Case, ours: Any, a: Any) -> Gap:
    return by_member(ours, 8 * ROUNDOFF * norms(a) * norms(ours) ** 2)


def chain(case: Case, ours: Any, a: Any, b: Any, x: Any, y: Any) -> Gap:
    product = a @ b
    right = np.linalg.solve(product, x[..., None])
    left = np.linalg.solve(product.conj().swapaxes(1, 2), y[..., None])
    scale = norms(a) * norms(b) * norms(left) * norms(right) / a.shape[1]
    return by_member(ours, 32 * ROUNDOFF * np.maximum(scale, abs(ours)))


def matmul(case: Case, ours: Any, a: Any, b: Any) -> Gap:
    """One step of f16, and what two accumulations in f32 can differ by."""
    k, ours = a.shape[1], ours.astype(np.float32)
    spread = np.outer(norms(a.astype(np.float32)), norms(b.astype(np.float32))) / k**0.5
    allowed = 2**-10 * abs(ours) + ROUNDOFF * (16 + k) * (abs(ours) + 2 * spread)
    return lambda theirs: np.max(abs(theirs - ours) / allowed)


def quadform(case: Case, ours: Any, q: Any, w: Any) -> Gap:
    """Their index may differ, if its matrix gives the same value."""
    allowed = 2e-5 * norms(q[ours[1].astype(int)]) * norms(w) ** 2

    def gap(theirs: Any) -> float:
        named = np.einsum("vi,vij,vj->v", w.conj(), q[theirs[1].astype(int)], w, dtype=complex)
        return np.max(abs(np.stack([theirs[0], named.real]) - ours[0]) / allowed)

    return gap


def solve(case: Case, ours: Any, a: Any, b: Any) -> Gap:
    residual = 2 * case.tol * np.linalg.norm(b)
    error = 2 * float(case.axes.get("max_error", "inf")) * np.linalg.norm(ours)
    return lambda theirs: np.max(
        [np.linalg.norm(a @ (theirs - ours)) / residual, np.linalg.norm(theirs - ours) / error]
    )


def spmv(case: Case, ours: Any, a: Any, x: Any) -> Gap:
    allowed = 2 * (np.diff(a.indptr) + 2) * 2.0**-53 * (abs(a) @ abs(x)) + np.finfo(float).tiny
    return lambda theirs: np.max(abs(theirs - ours) / allowed)


def expm(case: Case, ours: Any, a: Any) -> Gap:
    allowed = 2 * case.tol * np.linalg.norm(norms(ours))
    return (
        lambda theirs: np.linalg.norm(list(map(np.linalg.norm, map(np.subtract, theirs, ours))))
        / allowed
    )


def fit(case: Case, ours: Any, series: Any) -> Gap:
    """The log-likelihoods."""
    return lambda theirs: np.max(abs(theirs.reshape(ours.shape) - ours)) / 2e-4


GAPS = {
    each.__name__: each for each in (gemm, inverse, chain, matmul, quadform, solve, spmv, expm, fit)
}


def gap_from_ours(case: Case, inputs: list[Any]) -> Gap:
    return GAPS[case.op](case, np.load(case.answer_path, mmap_mode="r").view(np.ndarray), *inputs)
