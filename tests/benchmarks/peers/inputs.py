"""Seeded input files for a config's cases, drawn as gputune draws its own."""

import configparser
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sparse
from case import Case

Axes = dict[str, str]
Arrays = dict[str, Any]
Random = np.random.Generator


def uniform(random: Random, *shape: int) -> Any:
    return (2 * random.random((*shape, 2), np.float32) - 1).view(np.complex64)[..., 0]


def batch(axes: Axes, random: Random, matrices: str, vectors: str = "") -> Arrays:
    count, n = int(axes["batch"]), int(axes["n"])
    arrays = {name: uniform(random, count, n, n) for name in matrices}
    return arrays | {name: uniform(random, count, n) for name in vectors}


def quadform(axes: Axes, random: Random) -> Arrays:
    """Semidefinite matrices, of which one in eight is nearly a copy of its neighbour."""
    d, count = int(axes["d"]), int(axes["matrices"])
    factors = uniform(random, count, d, 2)
    factors[7::8] = factors[6:-1:8] * (1 + 2**-12 * uniform(random, count // 8, d, 2).real)
    q = factors @ factors.conj().swapaxes(1, 2)
    w = random.standard_normal((int(axes["vectors"]), 2 * d), np.float32).view(np.complex64)
    return {"q": (q + q.conj().swapaxes(1, 2)) / 2, "w": w}


def matmul(axes: Axes, random: Random) -> Arrays:
    """A layer's tokens, and its weights as (n, k)."""
    if (axes.get("dtype"), axes.get("transb")) != ("f16", "t"):
        raise ValueError("and matmul needs dtype = f16 and transb = t")
    shapes = {"a": (int(axes["m"]), int(axes["k"])), "b": (int(axes["n"]), int(axes["k"]))}
    return {name: random.uniform(-1, 1, s).astype(np.float16) for name, s in shapes.items()}


def rod(n: int) -> Arrays:
    link, cooling = 100.0 * (n - 1), 100.0 * 107 / 23
    diagonal, beside, b = np.full(n, 2 * link), np.full(n - 1, -link), np.zeros(n)
    diagonal[[0, -1]], beside[0] = (1, link + cooling), 0
    b[[0, 1, -1]] = 150, 150 * link, 20 * cooling
    return {"matrix": sparse.diags([beside, diagonal, beside], [-1, 0, 1], format="csr"), "rhs": b}


def solve(axes: Axes, random: Random) -> Arrays:
    n = int(axes["n"])
    if axes["matrix"] == "rod":
        return rod(n)
    dimensions = {"poisson2d": 2, "poisson3d": 3}[axes["matrix"]]
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n), format="csr")
    matrix = reduce(lambda a, b: sparse.kronsum(a, b, format="csr"), [line] * dimensions)
    return {"matrix": matrix, "rhs": random.standard_normal(n**dimensions)}


def spmv(axes: Axes, random: Random) -> Arrays:
    """A grid; or a graph whose rows' lengths and columns' popularity follow one power law."""
    if axes["matrix"] != "powerlaw":
        system = solve(axes, random)
        return {"matrix": system["matrix"], "x": system["rhs"]}
    n = int(axes["n"])
    rows, columns = (
        random.permutation(n)[(n * random.random(16 * n) ** 3).astype(int)] for _ in range(2)
    )
    matrix = sparse.csr_matrix((random.uniform(-1, 1, 16 * n), (rows, columns)), (n, n))
    return {"matrix": matrix, "x": random.standard_normal(n)}


def expm(axes: Axes, random: Random) -> Arrays:
    n, per_row = int(axes["n"]), 6
    columns = np.concatenate([np.sort(random.choice(n, per_row, replace=False)) for _ in range(n)])
    starts = per_row * np.arange(n + 1)
    return {"matrix": sparse.csr_matrix((random.random(n * per_row), columns, starts), (n, n))}


def fit(axes: Axes, random: Random) -> Arrays:
    burn_in, variance = 500, 1.0
    rows = random.standard_normal((burn_in + int(axes["rows"]), int(axes["columns"])))
    for row in rows:
        row *= np.sqrt(variance)
        variance = 0.05 + 0.1 * row**2 + 0.85 * variance
    return {"series": rows[burn_in:]}


DRAW = {
    "gemm": lambda axes, random: batch(axes, random, "ab"),
    "inverse": lambda axes, random: batch(axes, random, "a"),
    "chain": lambda axes, random: batch(axes, random, "ab", "xy"),
    "matmul": matmul,
    "quadform": quadform,
    "solve": solve,
    "spmv": spmv,
    "expm": expm,
    "fit": fit,
}


def write(folder: Path, op: str, axis: str, array: Any) -> str:
    if sparse.issparse(array) and op == "spmv":  # which is too large to parse as text
        sparse.save_npz(folder / f"{axis}.npz", array, compressed=False)
        return f"{axis}.npz"
    if sparse.issparse(array):
        array.eliminate_zeros()
        scipy.io.mmwrite(str(folder / f"{axis}.mtx"), array, precision=17, symmetry="general")
        return f"{axis}.mtx"
    if axis == "series":
        header = ",".join(f"c{i + 1}" for i in range(array.shape[1]))
        np.savetxt(folder / f"{axis}.csv", array, "%.17g", ",", header=header, comments="")
        return f"{axis}.csv"
    np.save(folder / f"{axis}.npy", array)
    return f"{axis}.npy"


def make_cases(config: str, out: Path) -> list[Case]:
    """Each section is one case, as in configs/headline.ini."""
    sections = configparser.ConfigParser(inline_comment_prefixes="#;")
    sections.read_string(Path(config).read_text(), config)
    cases = []
    for name in sections.sections():
        axes, folder = dict(sections[name]), out / name
        op = axes.pop("op")
        if op not in DRAW or (axes.get("dtype", "c64") != "c64" and op != "matmul"):
            raise ValueError(f"[{name}]: the peers take only {', '.join(DRAW)}, and dtype = c64")
        try:
            arrays = DRAW[op](axes, np.random.default_rng(1))
        except (KeyError, ValueError) as error:
            raise ValueError(f"[{name}]: each size needs one value, as a number: {error}") from None
        folder.mkdir()
        files = {axis: write(folder, op, axis, array) for axis, array in arrays.items()}
        cases.append(Case(name, op, axes, files, str(folder)))
    return cases
