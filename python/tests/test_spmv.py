"""spmv and SparseMatrix, against SciPy."""

import gputune
import numpy as np
import pytest

sparse = pytest.importorskip("scipy.sparse", reason="needs scipy")
linalg = pytest.importorskip("scipy.sparse.linalg")
pytestmark = pytest.mark.filterwarnings("ignore:Sparse")


def whole_numbers(rng, shape, density=1.0, dtype="float64"):
    """Their sums are exact, in any order."""
    return (rng.integers(-4, 5, shape) * (rng.random(shape) < density)).astype(dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(1, 1), (70, 33), (5, 900)])
def test_spmv_takes_any_shape_and_each_librarys_matrices(lib, rng, shape, dtype):
    dense = whole_numbers(rng, shape, 0.3, dtype)
    matrix = lib.sparse(sparse.csr_matrix(dense))
    prepared = gputune.SparseMatrix(matrix)
    assert prepared.shape == shape and prepared.variant is None
    for columns in [(), (1,), (3,), (8,), ()]:
        x = whole_numbers(rng, (shape[1], *columns), dtype=dtype)
        for got in (gputune.spmv(matrix, lib.array(x)), prepared @ lib.array(x)):
            np.testing.assert_array_equal(lib.numpy(got), dense @ x, strict=True)
    assert prepared.variant


def test_spmv_follows_x_through_views_and_types(lib, rng):
    dense, x = whole_numbers(rng, (20, 30), 0.3, "float32"), whole_numbers(rng, (60, 12))
    matrix = sparse.coo_matrix(dense)
    prepared = gputune.SparseMatrix(matrix)
    views = [lambda x, k=k: x[::2, :k] for k in range(1, 12)]
    for view in [*views, lambda x: x[:30, 5], lambda x: x.reshape(-1)[1:31], views[0]]:
        for got in (gputune.spmv(matrix, view(lib.array(x))), prepared @ view(lib.array(x))):
            np.testing.assert_array_equal(lib.numpy(got), dense @ view(x), strict=True)
    narrow = x[:30, 0].astype("float32")
    got = gputune.SparseMatrix(matrix.astype("float64")) @ lib.array(narrow)
    np.testing.assert_array_equal(lib.numpy(got), dense @ x[:30, 0], strict=True)


def test_spmv_keeps_nan_to_the_rows_that_meet_it(lib):
    dense = np.array([[1.0, 0, 0], [0, 2, 0], [0, 0, 0], [0, 0, np.inf]])
    matrix, x = lib.sparse(sparse.csr_matrix(dense)), lib.array([np.nan, 3.0, -1.0])
    for got in (gputune.spmv(matrix, x), gputune.SparseMatrix(matrix) @ x):
        np.testing.assert_array_equal(lib.numpy(got), [np.nan, 6, 0, -np.inf])
    empty = sparse.csr_matrix((2, 3))
    np.testing.assert_array_equal(lib.numpy(gputune.spmv(empty, x)), [0, 0])


def test_spmv_sees_a_change_that_a_sparse_matrix_does_not(rng):
    a, x = sparse.csr_matrix(whole_numbers(rng, (9, 14), 0.6)), whole_numbers(rng, 14)
    prepared, before = gputune.SparseMatrix(a), a @ x
    np.testing.assert_array_equal(gputune.spmv(a, x), before)
    a.data *= 2
    np.testing.assert_array_equal(gputune.spmv(a, x), 2 * before)
    a.indices[:2], a.data[:2] = a.indices[1::-1].copy(), a.data[1::-1].copy()
    np.testing.assert_array_equal(gputune.spmv(a, x), 2 * before)
    np.testing.assert_array_equal(prepared @ x, before)
    a.indices[0] = 14
    with pytest.raises(ValueError, match="index|exceeds"):
        gputune.spmv(a, x)


def test_spmv_serves_scipys_solvers(rng):
    a, b = sparse.diags([-1.0, 3, -1], [-1, 0, 1], (40, 40)), rng.standard_normal(40)
    x, failed = linalg.cg(gputune.SparseMatrix(a), b)
    assert not failed and np.linalg.norm(a @ x - b) < 1e-4 * np.linalg.norm(b)


def test_a_matrix_of_tensors_has_the_dtype_that_scipy_needs():
    torch = pytest.importorskip("torch")
    a = gputune.SparseMatrix(torch.eye(3, dtype=torch.float64).to_sparse_csr())
    assert linalg.aslinearoperator(a).dtype == np.float64


def test_spmv_names_what_it_refuses():
    a = sparse.eye(3, 4, format="csr")
    for matrix, x, words in [
        (a, np.ones(3), r"x must be \(4,\) or \(4, vectors\)"),
        (a, np.ones((4, 2, 2)), "x must be"),
        (a, np.ones((4, 1025)), "from 1 to 1024 vectors"),
        (a, np.ones((4, 0)), "from 1 to 1024 vectors"),
        (a * 1j, np.ones(4), "complex128"),
        (np.ones((0, 4)), np.ones(4), "not empty"),
    ]:
        with pytest.raises(gputune.InvalidError, match=words):
            gputune.spmv(matrix, x)
