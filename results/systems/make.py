"""Writes the sparse systems that sweep.ini sweeps. Usage: make.py FOLDER

Each kind has the structure of matrices that people bring, and comes in several sizes.
"""

import itertools
import pathlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse, spatial  # type: ignore[import-untyped, import-not-found, unused-ignore]

Matrix = Any
Random = np.random.Generator


def mesh(random: Random, nodes: int, dimensions: int) -> tuple[Any, Any]:
    """The points of a shaken grid, and the edges of their triangles or tetrahedra."""
    side = round(nodes ** (1 / dimensions))
    grid = np.indices([side] * dimensions).reshape(dimensions, -1).T
    points = grid + random.uniform(-0.3, 0.3, grid.shape)
    corners = spatial.Delaunay(points).simplices
    pairs = [corners[:, pair] for pair in itertools.combinations(range(dimensions + 1), 2)]
    edges = np.unique(np.sort(np.concatenate(pairs)), axis=0)
    return points, edges[np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1) < 2.5]


def differences(edges: Any, nodes: int) -> Matrix:
    """A row for each edge, which takes its second node's value from its first's."""
    rows, signs = np.repeat(np.arange(len(edges)), 2), np.tile([1.0, -1.0], len(edges))
    return sparse.csr_array((signs, (rows, edges.ravel())), shape=(len(edges), nodes))


def without(matrix: Matrix, held: Any) -> Matrix:
    free = np.flatnonzero(~held)
    return matrix.tocsr()[free][:, free]


def conduction(random: Random, rows: int, dimensions: int, obtuse: float = 0.05) -> Matrix:
    """Heat on a mesh. An edge that faces obtuse angles has a negative weight."""
    points, edges = mesh(random, rows, dimensions)
    weights = np.where(random.random(len(edges)) < obtuse, -0.1, random.uniform(0.5, 2, len(edges)))
    across = differences(edges, len(points))
    return without(across.T @ sparse.diags_array(weights) @ across, points[:, 0] < 0.5)


def truss(random: Random, rows: int, dimensions: int) -> Matrix:
    """The stiffness of bars along a mesh's edges, whose strengths differ by up to 10,000 times."""
    points, edges = mesh(random, rows // dimensions, dimensions)
    across = differences(edges, len(points))
    along = across @ points
    along *= 10 ** random.uniform(0, 2, (len(edges), 1))
    stretch = sum(
        sparse.kron(sparse.diags_array(along[:, axis]) @ across, np.eye(dimensions)[[axis]], "csr")
        for axis in range(dimensions)
    )
    return without(stretch.T @ stretch, np.repeat(points[:, 0] < 1.5, dimensions))  # type: ignore[union-attr, unused-ignore]


def frame(random: Random, rows: int, dimensions: int) -> Matrix:
    """A truss with some nearly rigid ties, in units that differ from one unknown to the next."""
    bars = truss(random, rows, dimensions)
    ties = sparse.triu(bars, 1).tocoo()
    pairs = np.transpose(ties.coords)[random.random(ties.nnz) < 0.02]
    across = differences(pairs, bars.shape[0])
    units = sparse.diags_array(10 ** random.uniform(0, 1.5, bars.shape[0]))
    return units @ (bars + 1e7 * across.T @ across) @ units


def shell(random: Random, rows: int) -> Matrix:
    """Bending, which is of the fourth order and so very ill-conditioned."""
    membrane = conduction(random, rows, 2, obtuse=0)
    return membrane @ membrane + 1e-6 * sparse.eye_array(membrane.shape[0])


def waves(random: Random, rows: int, dimensions: int) -> Matrix:
    stiffness = conduction(random, rows, dimensions)
    return stiffness - 0.02 * sparse.diags_array(stiffness.diagonal())


def optimum(random: Random, rows: int) -> Matrix:
    """The cheapest flows on a mesh that meet each node's demand: a saddle point."""
    points, edges = mesh(random, rows // 4, 2)
    balance = differences(edges, len(points))[:, 1:]
    costs = sparse.diags_array(10 ** random.uniform(-2, 2, len(edges)))
    return sparse.block_array([[costs, balance], [balance.T, None]])


def seepage(random: Random, rows: int, dimensions: int) -> Matrix:
    """Darcy's law in mixed form: a saddle point too, but one whose entries are all of one size."""
    points, edges = mesh(random, rows // (4 * dimensions - 4), dimensions)
    balance = differences(edges, len(points))[:, points[:, 0] > 0.5]
    resistances = sparse.diags_array(random.uniform(0.5, 2, len(edges)))
    return sparse.block_array([[resistances, balance], [balance.T, None]])


def network(random: Random, rows: int) -> Matrix:
    """A power grid: a random tree with some loops, numbered in no order, and earthed here and there."""
    points, edges = mesh(random, rows, 2)
    nodes = len(points)
    lengths = sparse.csr_array((random.uniform(1, 2, len(edges)), edges.T), shape=(nodes, nodes))
    tree = np.transpose(sparse.csgraph.minimum_spanning_tree(lengths).nonzero())
    lines = random.permutation(nodes)[np.vstack([tree, edges[random.random(len(edges)) < 0.1]])]
    across = differences(lines, nodes)
    earths = sparse.diags_array(1.0 * (random.random(nodes) < 0.01))
    return across.T @ sparse.diags_array(10 ** random.uniform(0, 3, len(lines))) @ across + earths


def transport(random: Random, rows: int, dimensions: int) -> Matrix:
    """Conduction in a steady wind, by central differences: unsymmetric, and not dominant."""
    points, edges = mesh(random, rows, dimensions)
    across = differences(edges, len(points))
    wind = sparse.diags_array(1.5 * across @ points.sum(axis=1))
    carried = across.T @ wind @ abs(across)
    return without(across.T @ across + carried - carried.T, points[:, 0] < 0.5)


def upwind(random: Random, rows: int) -> Matrix:
    """The same by upwind differences, which keep the diagonal dominant."""
    points, edges = mesh(random, rows, 2)
    across = differences(edges, len(points))
    wind = 0.3 * across @ points.sum(axis=1)
    sources = np.where(wind > 0, edges.T, edges.T[::-1])
    taken = sparse.csr_array((abs(wind), sources), shape=(len(points), len(points)))
    carried = sparse.diags_array(taken.sum(axis=1)) - taken
    return without(across.T @ across + carried, points[:, 0] < 0.5)


def plant(random: Random, rows: int) -> Matrix:
    """Balances in mixed units and in no order, so that the diagonal is mostly zero."""
    joined = network(random, rows).tocsr()
    joined.data *= random.uniform(0.5, 1.5, joined.nnz)
    size = joined.shape[0]
    units = sparse.diags_array(10 ** random.uniform(-3, 3, size))
    return (units @ joined).tocsr()[random.permutation(size)]


def spline(random: Random, rows: int) -> Matrix:
    """The tridiagonal system of a cubic spline through uneven knots."""
    gaps = random.uniform(0.1, 1, rows + 1)
    bands = [gaps[1:-1], 2 * (gaps[:-1] + gaps[1:]), gaps[1:-1]]
    return sparse.diags_array(bands, offsets=[-1, 0, 1])


KINDS: dict[str, tuple[Callable[..., Matrix], list[int], tuple[float, ...]]] = {
    "conduction2d": (conduction, [3000, 60000], (2,)),
    "conduction3d": (conduction, [30000], (3,)),
    "diffusion2d": (conduction, [4000, 200000], (2, 0)),
    "upwind": (upwind, [3000, 50000], ()),
    "frame3d": (frame, [2000, 12000], (3,)),
    "truss2d": (truss, [500, 5000, 50000], (2,)),
    "truss3d": (truss, [3000, 20000], (3,)),
    "shell": (shell, [2000, 25000], ()),
    "network": (network, [1000, 50000], ()),
    "transport2d": (transport, [2000, 40000], (2,)),
    "transport3d": (transport, [20000], (3,)),
    "waves2d": (waves, [40000], (2,)),
    "waves3d": (waves, [10000, 25000], (3,)),
    "optimum": (optimum, [400, 4000, 40000], ()),
    "seepage2d": (seepage, [60000], (2,)),
    "seepage3d": (seepage, [30000], (3,)),
    "spline": (spline, [200, 20000], ()),
    "plant": (plant, [400, 4000, 15000, 40000], ()),
}


def main(folder: pathlib.Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (make, sizes, arguments) in KINDS.items():
        for rows in sizes:
            matrix = make(np.random.default_rng(rows), rows, *arguments).tocsr()
            if abs(matrix - matrix.T).max() < 1e-12 * abs(matrix).max():
                matrix = (matrix + matrix.T) / 2  # symmetric to the last bit
            sparse.save_npz(folder / f"{name}-{rows}.npz", matrix)


main(pathlib.Path(sys.argv[1]))
