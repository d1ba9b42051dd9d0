"""The ways in PyTorch. Short sequences of calls are also replayed from a CUDA graph."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import garch
import recipes
import torch
from case import Case, Way

VERSION = torch.__version__
ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
warnings.filterwarnings("ignore", "Sparse")
torch.set_grad_enabled(False)


def place(array: Any) -> Any:
    if not hasattr(array, "indptr"):
        return torch.as_tensor(array, device=DEVICE)
    return torch.sparse_csr_tensor(
        *map(place, (array.indptr, array.indices, array.data)), array.shape
    )


def fetch(answer: Any) -> Any:
    return answer.cpu().numpy()


def wait(answer: Any) -> None:
    if ON_GPU:
        torch.cuda.synchronize()


def graphed(function: Callable[[], Any]) -> Callable[[], Any]:
    """The first call also captures it."""

    @cache
    def capture() -> Any:
        function()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            return graph, function()

    def replay() -> Any:
        graph, answer = capture()
        graph.replay()
        return answer

    return replay if ON_GPU else function


def both(name: str, function: Callable[[], Any], **others: Any) -> Iterator[Way]:
    yield Way(name, function, **others)
    yield Way(f"{name}, in a graph", graphed(function), **others)


def on_each_backend(name: str, function: Callable[[], Any]) -> Iterator[Way]:
    for backend in ("cusolver", "default"):
        torch.backends.cuda.preferred_linalg_library(backend)
        yield Way(f"{name}, by {backend}", function)


def gemm(case: Case, *inputs: Any) -> Iterator[Way]:
    a, b = map(place, inputs)
    yield from both("bmm", partial(torch.bmm, a, b, out=torch.empty_like(a)))


def inverse(case: Case, *inputs: Any) -> Iterator[Way]:
    (a,) = map(place, inputs)
    yield from on_each_backend("inv_ex", lambda: torch.linalg.inv_ex(a.mT)[0].mT)


def chain(case: Case, *inputs: Any) -> Iterator[Way]:
    a, b, x, y = map(place, inputs)
    # The product is made column-major, as the factorisation wants it.
    yield from on_each_backend(
        "bmm, solve_ex",
        lambda: torch.linalg.vecdot(y, torch.linalg.solve_ex((b.mT @ a.mT).mT, x)[0]),
    )


def matmul(case: Case, *inputs: Any) -> Iterator[Way]:
    x, weights = map(place, inputs)
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    yield from both("linear", partial(torch.nn.functional.linear, x, weights))


def quadform(case: Case, *inputs: Any) -> Iterator[Way]:
    q, w = map(place, inputs)
    yield from both(
        "packed matmul, max",
        lambda: tuple((recipes.packed_outer(w) @ recipes.packed(q).T).max(dim=1)),
    )


def conjugate_gradients(a: Any, b: Any, tol: float) -> Callable[[], Any]:
    x, r, p = (b.clone() for _ in range(3))
    squares = b @ b

    @graphed
    def twenty_steps() -> None:
        old = squares
        for _ in range(20):
            image = a @ p
            length = old / (p @ image)
            x.addcmul_(p, length)
            r.addcmul_(image, length, value=-1)
            new = r @ r
            torch.addcmul(r, p, new / old, out=p)
            old = new
        squares.copy_(old)

    def run() -> Any:
        x.zero_(), r.copy_(b), p.copy_(b), squares.copy_(b @ b)
        goal = tol**2 * squares.item()
        while squares.item() > goal:
            twenty_steps()
        return x

    return run


def cyclic_reduction(lower: Any, main: Any, upper: Any, b: Any) -> Any:
    """The parallel kind. What wraps around the ends is multiplied by zero."""
    rows = torch.stack([lower, main, upper, b])
    for level in range(len(b).bit_length()):
        above, below = rows.roll(2**level, 1), rows.roll(-(2**level), 1)
        above, below = above * (rows[0] / above[1]), below * (rows[2] / below[1])
        main, b = rows[1] - above[2] - below[0], rows[3] - above[3] - below[3]
        rows = torch.stack([-above[0], main, -below[2], b])
    return b / main


def solve(case: Case, a: Any, b: Any) -> Iterator[Way]:
    b = place(b)
    if recipes.is_rod(case):
        reduce = partial(cyclic_reduction, *map(place, recipes.bands(a)), b)
        yield Way("cyclic reduction, in a graph", graphed(reduce))
        return
    yield Way("CG, in a graph", conjugate_gradients(place(a), b, case.tol))
    yield from both("sine transform", partial(recipes.sine_solver(case, place), b), knows_grid=True)


def spmv(case: Case, *inputs: Any) -> Iterator[Way]:
    a, x = map(place, inputs)
    y = x.new_zeros(a.shape[0])
    yield from both("addmv on CSR", partial(torch.addmv, y, a, x, beta=0, out=y))
    yield from both("mv on CSR", partial(torch.mv, a, x))


def horner(a: Any, degree: int, width: int) -> Any:
    n = a.shape[0]
    out = torch.empty(n, n, dtype=torch.float64, device=DEVICE)
    for first in range(0, n, width):
        panel = torch.zeros(n, min(width, n - first), dtype=a.dtype, device=DEVICE)
        spare = torch.zeros_like(panel)
        panel.diagonal(-first).fill_(1)
        for k in range(degree, 0, -1):
            panel, spare = spare.addmm_(a, panel, beta=0, alpha=1 / k), panel
            panel.diagonal(-first).add_(1)
        if width == n:
            return panel.double()
        out[:, first : first + width] = panel
    return out


def expm(case: Case, a: Any) -> Iterator[Way]:
    degree, a = recipes.horner_inputs(case, a)
    for width in recipes.panel_widths(a):
        run = graphed(partial(horner, place(a), degree, width))
        yield Way(f"Horner, {width} columns, in a graph", run)


def fit(case: Case, series: Any) -> Iterator[Way]:
    y = place(garch.windows_of(case, series))

    def advance(state: Any) -> Any:
        return garch.advance(torch, partial(garch.evaluate, torch, y), state)

    yield Way("scoring, in graphs", garch.replayed(torch, graphed, advance, y))
    yield Way(
        "scoring, compiled, in graphs", garch.replayed(torch, graphed, torch.compile(advance), y)
    )
