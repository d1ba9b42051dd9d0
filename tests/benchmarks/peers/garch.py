"""All the GARCH(1,1) fits at once, by Fisher scoring. `xp` is the library's array module.

A row of `y` is a window, and a row of `p` its mu, omega, alpha and beta.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from case import Case

LONGEST_BLOCK, LEAST_BETA = 128, 0.01  # so that beta ** -block is finite
START = (0.05, 0.1, 0.85)  # omega over the variance, alpha and beta: the simulation's own


class State(NamedTuple):
    p: Any
    loss: Any
    gradient: Any
    step: Any
    left: Any  # the most that any fit's step promises
    steps: Any


def windows_of(case: Case, series: Any) -> Any:
    """In the order of gputune's answer. The peers get them untimed."""
    views = np.lib.stride_tricks.sliding_window_view(series, int(case.axes["window"]), axis=1)
    views = views[:, : int(case.axes["windows"])].swapaxes(0, 1)
    return views.reshape(-1, views.shape[2]).copy()


def after(xp: Any, first: Any, rest: Any) -> Any:
    return xp.concatenate([first, rest[:, :-1]], axis=1)


def recurrence(xp: Any, beta: Any, length: int) -> Callable[[Any, Any], Any]:
    """Solves h(t) = u(t) + beta h(t-1): by a cumulative sum within blocks, then doubling."""
    block = max(size for size in range(1, LONGEST_BLOCK + 1) if length % size == 0)
    ones = xp.concatenate([xp.ones_like(beta)] * block, axis=1)
    powers = (beta ** xp.cumsum(ones, axis=1))[:, None, :]

    def solve(u: Any, start: Any) -> Any:
        sums = xp.cumsum(u.reshape(len(u), -1, block) / powers, axis=2)
        factor, reach = powers[:, :, -1], 1
        starts = after(xp, start, sums[:, :, -1] * factor)
        while reach < length // block:
            earlier = xp.concatenate([0 * starts[:, :reach], starts[:, :-reach]], axis=1)
            starts, factor, reach = starts + factor * earlier, factor * factor, 2 * reach
        return ((sums + starts[:, :, None]) * powers).reshape(u.shape)

    return solve


def evaluate(xp: Any, y: Any, p: Any) -> tuple[Any, Any, Any]:
    """Twice the loss, its gradient, and the expectation of its Hessian."""
    mu, omega, alpha, beta = (p[:, i, None] for i in range(4))
    follow, e = recurrence(xp, beta, y.shape[1]), y - mu
    square, zero = e * e, 0 * mu
    first, first_by_mu = square.mean(axis=1)[:, None], -2 * e.mean(axis=1)[:, None]
    last_square = after(xp, first, square)
    h = follow(omega + alpha * last_square, first)
    slopes = [
        follow(alpha * after(xp, first_by_mu, -2 * e), first_by_mu) / h,
        follow(xp.ones_like(e), zero) / h,
        follow(last_square, zero) / h,
        follow(after(xp, first, h), zero) / h,
    ]
    misfit = 1 - square / h
    gradient = [(slope * misfit).sum(axis=1) for slope in slopes]
    gradient[0] = gradient[0] - 2 * (e / h).sum(axis=1)
    sums = {(i, j): (slopes[i] * slopes[j]).sum(axis=1) for i in range(4) for j in range(i + 1)}
    sums[0, 0] = sums[0, 0] + 2 * (1 / h).sum(axis=1)
    hessian = xp.stack([sums[max(i, j), min(i, j)] for i in range(4) for j in range(4)], axis=1)
    loss = (xp.log(h) + square / h).sum(axis=1)
    return loss, xp.stack(gradient, axis=1), hessian.reshape(-1, 4, 4)


def with_secant(xp: Any, hessian: Any, moved: Any, change: Any) -> Any:
    """One BFGS update, without which the slowest fits take three times the steps."""
    image = (hessian * moved[:, None, :]).sum(axis=2)
    seen, expected = ((each * moved).sum(axis=1)[:, None, None] for each in (change, image))
    gained, lost = (each[:, :, None] * each[:, None, :] for each in (change, image))
    scales = [xp.where(seen > 0, each, np.inf) for each in (seen, expected)]
    return hessian + gained / scales[0] - lost / scales[1]


def solved(xp: Any, matrices: Any, vectors: Any) -> Any:
    """Gauss-Jordan elimination, which fuses and can be captured, as a library's solver cannot."""
    rows = xp.concatenate([matrices, vectors[:, :, None]], axis=2)
    for k in range(4):
        pivot = rows[:, k : k + 1] / rows[:, k : k + 1, k : k + 1]
        rest = rows - rows[:, :, k : k + 1] * pivot
        rows = xp.concatenate([rest[:, :k], pivot, rest[:, k + 1 :]], axis=1)
    return rows[:, :, 4]


def start(xp: Any, y: Any) -> State:
    mean = y.mean(axis=1)
    variance, one = ((y - mean[:, None]) ** 2).mean(axis=1), xp.ones_like(mean)
    p = xp.stack([mean, START[0] * variance, START[1] * one, START[2] * one], axis=1)
    return State(p, np.inf * one, 0 * p, 0 * p, one.sum(), 0 * one.sum())


def advance(xp: Any, evaluated: Callable[[Any], Any], state: State) -> State:
    """Tries each fit's step, and halves those that fail."""
    p, loss, gradient, step, _, steps = state
    mu, omega, alpha, beta = (p + step).T
    alpha = xp.clip(alpha, 0, 1 - 2 * LEAST_BETA)
    beta = xp.minimum(xp.clip(beta, LEAST_BETA, 1), 1 - alpha)
    trial = xp.stack([mu, xp.maximum(omega, p[:, 1] / 10), alpha, beta], axis=1)
    new_loss, new_gradient, hessian = evaluated(trial)
    hessian = with_secant(xp, hessian, trial - p, new_gradient - gradient)
    gains = (new_loss <= loss)[:, None]
    p, gradient = xp.where(gains, trial, p), xp.where(gains, new_gradient, gradient)
    step = xp.where(gains, -solved(xp, hessian, new_gradient), step / 2)
    left = -(gradient * step).sum(axis=1).min()
    return State(p, xp.minimum(new_loss, loss), gradient, step, left, steps + 1)


def goes_on(state: State) -> Any:
    return (state.left > 1e-4) & (state.steps < 100)


def likelihoods(y: Any, state: State) -> Any:
    return -(state.loss + y.shape[1] * np.log(2 * np.pi)) / 2


def replayed(
    xp: Any, graphed: Any, advanced: Callable[[State], State], y: Any
) -> Callable[[], Any]:
    """The whole fit, with its state kept in place, so that the start and a step can be graphs."""
    state = State(*map(xp.asarray, start(xp, y)))

    def keep(new: State) -> Any:
        for array, values in zip(state, new, strict=True):
            array[...] = values
        return goes_on(state)

    begin, step = graphed(lambda: keep(start(xp, y))), graphed(lambda: keep(advanced(state)))

    def run() -> Any:
        begin()
        while step():
            pass
        return likelihoods(y, state)

    return run
