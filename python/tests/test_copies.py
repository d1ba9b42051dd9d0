"""Linear, Solver and SparseMatrix, when copied or sent to another process."""

import copy
import pickle
from pathlib import Path

import gputune
import numpy as np
import pytest

COPIERS = [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
each_copier = pytest.mark.parametrize("copied", COPIERS, ids=["copy", "deepcopy", "pickle"])


@pytest.fixture
def a(rng):
    return rng.standard_normal((30, 30)) + 30 * np.eye(30)


@pytest.fixture
def x(rng):
    return rng.standard_normal(30)


@each_copier
def test_a_copy_gives_the_answers_of_the_original(lib, copied, a, x):
    for make, apply, want in [
        (
            lambda: gputune.Linear(lib.array(a), lib.array(-x), activation="relu"),
            lambda layer: layer(lib.array(x)),
            np.maximum(a @ x - x, 0),
        ),
        (lambda: gputune.SparseMatrix(lib.array(a)), lambda matrix: matrix @ lib.array(x), a @ x),
        (
            lambda: gputune.Solver(lib.array(a * 1j), tol=1e-12),
            lambda solver: solver(lib.array(x)),
            np.linalg.solve(a * 1j, x),
        ),
    ]:
        original = make()
        unused = copied(original)
        apply(original)
        used = copied(original)
        del original
        for each in unused, used:
            np.testing.assert_allclose(lib.numpy(apply(each)), want, atol=1e-10)


@each_copier
def test_updating_a_copy_leaves_the_original_alone(copied, a, x):
    solver = gputune.Solver(a)
    solver(x)
    other = copied(solver)
    other.update(2 * a)
    np.testing.assert_allclose(2 * a @ other(x), x, atol=1e-6)
    np.testing.assert_allclose(a @ solver(x), x, atol=1e-6)
    np.testing.assert_allclose(2 * a @ copied(other)(x), x, atol=1e-6)


def test_another_process_gets_the_same_answers(script, a, x):
    sent = gputune.Linear(a), gputune.Solver(a), gputune.SparseMatrix(a), a, x
    Path("sent.pickle").write_bytes(pickle.dumps(sent))
    script("""
        import pickle, numpy as np
        layer, solver, matrix, a, x = pickle.load(open("sent.pickle", "rb"))
        assert np.allclose(layer(x), a @ x) and np.allclose(matrix @ x, a @ x)
        assert np.allclose(a @ solver(x), x, atol=1e-6)
    """)


@each_copier
def test_a_copy_keeps_the_options(copied, a):
    solver = gputune.Solver(a, tol=1e-6, max_error=0.5, max_iterations=77, reuse=3)
    assert copied(solver)._case == solver._case != gputune.Solver(a)._case
    matrix = gputune.SparseMatrix(a, reuse=3)
    assert copied(matrix)._case == matrix._case != gputune.SparseMatrix(a)._case
