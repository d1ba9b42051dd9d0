"""The built-in operations, on each library's arrays."""

import threading

import gputune
import numpy as np
import pytest

sparse = pytest.importorskip("scipy.sparse", reason="needs scipy")
linalg = pytest.importorskip("scipy.linalg")
pytestmark = pytest.mark.filterwarnings("ignore:Sparse")


def normal(rng, shape, dtype="float64"):
    real = rng.standard_normal(shape)
    return (real + 1j * rng.standard_normal(shape) if "complex" in dtype else real).astype(dtype)


def regular(rng, shape, dtype="float64"):
    return (normal(rng, shape, dtype) + 3 * shape[-1] * np.eye(shape[-1])).astype(dtype)


def rod(n):
    return sparse.diags([-1.0, 2.5, -1.2], [-1, 0, 1], (n, n), format="csr")


def assert_near(got, want, tolerance):
    assert got.shape == want.shape
    assert np.linalg.norm(got - want) <= tolerance * np.linalg.norm(want)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_the_dense_operations_give_the_kind_and_type_that_they_get(lib, rng, dtype):
    a, b = regular(rng, (2, 3, 7, 7), dtype), regular(rng, (2, 3, 7, 7), dtype)
    x, y = normal(rng, (2, 3, 7), dtype), normal(rng, (2, 3, 7), dtype)
    z = (y.conj() * np.linalg.solve(a @ b, x[..., None])[..., 0]).sum(-1)
    for operation, inputs, want in [
        (gputune.gemm, (a, b), a @ b),
        (gputune.gemm, (a[0, 0], b[0, 0]), a[0, 0] @ b[0, 0]),
        (gputune.inverse, (a,), np.linalg.inv(a)),
        (gputune.chain, (a, b, x, y), z),
    ]:
        got = lib.numpy(operation(*map(lib.array, inputs)))
        assert got.dtype == dtype
        assert_near(got, want, 1e3 * np.finfo(dtype).eps)


def test_views_give_the_answer_of_their_values(lib, rng):
    whole, b = normal(rng, (10, 16, 16), "complex64"), normal(rng, (5, 8, 8), "complex64")
    for view in [
        lambda x: x[::2, 1::2, :8],
        lambda x: x[:5, :8, :8].swapaxes(1, 2),
        lambda x: x[:5, :8, :8].conj(),
        lambda x: x.reshape(-1)[:320].reshape(5, 8, 8).conj(),
        lambda x: x.reshape(-1)[:320].reshape(5, 8, 8).conj().imag,
        lambda x: x.reshape(-1)[1:321].reshape(5, 8, 8),
        lambda x: x.real.reshape(-1)[3:323].reshape(5, 8, 8),
        lambda x: lib.xp.broadcast_to(x[0, :8, :8], (5, 8, 8)),
    ]:
        got = gputune.gemm(view(lib.array(whole)), lib.array(b))
        want = lib.numpy(view(lib.array(whole))) @ b
        assert_near(lib.numpy(got), want, 1e-5)


def test_misaligned_swapped_and_read_only_arrays_are_read(rng):
    a = normal(rng, (4, 5, 5))
    misaligned = np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape)
    assert not misaligned.flags.aligned and not misaligned.flags.writeable
    for same in (misaligned, a.astype(">f8"), np.asfortranarray(a), a.tolist()):
        assert_near(gputune.gemm(same, same), a @ a, 1e-14)


@pytest.mark.gpu
def test_complex_numbers_on_half_their_alignment_are_read(rng):
    cupy = pytest.importorskip("cupy", reason="needs cupy")
    a = normal(rng, (4, 5, 5), "complex128")
    shifted = cupy.array(np.r_[0, a.view(float).ravel()])[1:].view(complex).reshape(a.shape)
    assert shifted.data.ptr % 16 == 8
    assert_near(gputune.gemm(shifted, shifted).get(), a @ a, 1e-14)


def test_types_are_promoted_and_host_arrays_join_the_others(lib, rng):
    a, b = rng.integers(-5, 5, (3, 4, 4)), normal(rng, (3, 4, 4), "float32")
    assert_near(lib.numpy(gputune.gemm(lib.array(a), lib.array(a))), a @ a, 0)
    mixed = lib.numpy(gputune.gemm(b.astype("complex128"), lib.array(b)))
    assert mixed.dtype == "complex128"
    assert_near(mixed, b.astype(float) @ b, 1e-14)
    assert gputune.inverse(lib.array(np.zeros((0, 4, 4)))).shape == (0, 4, 4)


def test_an_array_of_another_library_goes_and_returns_by_dlpack(rng):
    class Foreign:
        def __init__(self, array):
            self.array = array

        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

        def __dlpack_device__(self):
            return self.array.__dlpack_device__()

        def __array_namespace__(self):
            return type("namespace", (), {"from_dlpack": lambda x: Foreign(np.from_dlpack(x))})

    a = regular(rng, (3, 4, 4))
    assert_near(gputune.gemm(Foreign(a), Foreign(a)).array, a @ a, 1e-14)
    assert not gputune.inverse(Foreign(a), status=True)[1].array.any()


def test_singular_members_are_named(lib, rng):
    a = regular(rng, (6, 5, 5))
    a[1, 2], a[4] = a[1, 0], 0
    with pytest.raises(gputune.SingularError, match="2 of 6 matrices are singular") as raised:
        gputune.inverse(lib.array(a))
    assert raised.value.members == [1, 4]
    inverses, flags = map(lib.numpy, gputune.inverse(lib.array(a), status=True))
    assert flags.tolist() == [0, 1, 0, 0, 1, 0]
    assert_near(inverses[5], np.linalg.inv(a[5]), 1e-13)
    with pytest.raises(np.linalg.LinAlgError):
        gputune.chain(*map(lib.array, (a, a, a[:, 0], a[:, 1])))


def test_quadform_sees_matrices_that_were_changed_in_place(lib, rng):
    q, w = lib.array(normal(rng, (40, 6, 6), "complex64")), normal(rng, (30, 6), "complex64")
    for _ in range(2):
        want = np.einsum("vi,mij,vj->vm", w.conj(), lib.numpy(q), w).real
        values, indices = map(lib.numpy, gputune.quadform(q, lib.array(w)))
        assert_near(values, want.max(1), 1e-5)
        assert (indices == want.argmax(1)).all()
        assert_near(lib.numpy(gputune.quadform(q, lib.array(w), output="full")), want, 1e-5)
        q *= -2


def test_the_sparse_operations_take_each_librarys_matrices(lib, rng):
    a, b = rod(60), normal(rng, (60, 3))
    want = np.linalg.solve(a.toarray(), b)
    exponential = linalg.expm(a.toarray())
    for matrix in (lib.sparse(a), lib.array(a.toarray()), a):
        assert_near(lib.numpy(gputune.solve(matrix, lib.array(b))), want, 1e-7)
        assert_near(lib.numpy(gputune.solve(matrix, lib.array(b)[:, 1])), want[:, 1], 1e-7)
        assert_near(lib.numpy(gputune.expmv(matrix, lib.array(b))), exponential @ b, 1e-11)
    for matrix in (lib.sparse(a), lib.array(a.toarray())):
        assert_near(lib.numpy(gputune.expm(matrix)), exponential, 1e-11)


@pytest.mark.parametrize("dtype, tolerance", [("complex128", 1e-7), ("complex64", 1e-3)])
def test_the_sparse_operations_take_complex_numbers(lib, rng, dtype, tolerance):
    dense = normal(rng, (20, 20), dtype) * (rng.random((20, 20)) < 0.2) + 3j * np.eye(
        20, dtype=dtype
    )
    b = normal(rng, (20, 2), dtype)
    for a, vectors in ((dense, b), (dense, b.real.copy()), (dense.imag.copy(), b)):
        matrix, given = lib.sparse(sparse.csr_matrix(a)), lib.array(vectors)
        solver, want = gputune.Solver(matrix), np.linalg.solve(a, vectors)
        exponential = linalg.expm(a.astype("complex128"))
        for got, expected in (
            (gputune.solve(matrix, given), want),
            (gputune.solve(matrix, given[:, 1], x0=given[:, 0]), want[:, 1]),
            (gputune.solve(matrix, given.conj()), np.linalg.solve(a, vectors.conj())),
            *((solver(lib.array(vectors[:, 0].copy())), want[:, 0]) for _ in range(2)),
            (gputune.expmv(matrix, given), exponential @ vectors),
        ):
            assert lib.numpy(got).dtype == dtype
            assert_near(lib.numpy(got), expected, tolerance)
        for held in (matrix, lib.array(a)):
            assert lib.numpy(gputune.expm(held)).dtype == a.dtype
            assert_near(lib.numpy(gputune.expm(held)), exponential, tolerance)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_expm_takes_a_batch_whose_members_have_any_norms(lib, rng, dtype):
    a = normal(rng, (2, 3, 6, 6), dtype)
    a *= np.array([[0, 1e-6, 0.1], [1, 3, 10]]).reshape(2, 3, 1, 1)
    got, want = lib.numpy(gputune.expm(lib.array(a))), linalg.expm(a.astype("complex128"))
    assert got.shape == a.shape and got.dtype == dtype
    errors = np.linalg.norm(got - want, axis=(2, 3)) / np.linalg.norm(want, axis=(2, 3))
    assert errors.max() <= (1e-5 if dtype in ("float32", "complex64") else 1e-12)
    assert gputune.expm(lib.array(a[0, :1])).shape == (1, 6, 6)
    assert gputune.expm(lib.array(a[0, :0])).shape == (0, 6, 6)


def test_expm_takes_a_batch_that_is_aligned_only_to_its_elements(lib, rng):
    flat = normal(rng, (1 + 5 * 4 * 4,))
    got = gputune.expm(lib.array(flat)[1:].reshape(5, 4, 4))
    assert_near(lib.numpy(got), linalg.expm(flat[1:].reshape(5, 4, 4)), 1e-11)


def test_every_sparse_format_gives_the_same_answer(rng):
    a, b = rod(30), normal(rng, 30)
    coo = a.tocoo()
    order = rng.permutation(2 * coo.nnz)
    rows, columns, halves = (np.tile(x, 2)[order] for x in (coo.row, coo.col, coo.data / 2))
    repeated = sparse.coo_matrix((halves, (rows, columns)))
    unsorted = a.copy()
    unsorted.indices[:2], unsorted.data[:2] = a.indices[1::-1], a.data[1::-1]
    for matrix in (repeated, unsorted, sparse.csc_array(a), a.todia(), a.tolil(), a.tobsr((2, 2))):
        assert_near(gputune.solve(matrix, b), np.linalg.solve(a.toarray(), b), 1e-7)
    assert unsorted.indices[0] == 1 and repeated.nnz == 2 * a.nnz


def test_a_cached_plan_takes_another_matrix_of_the_same_size(lib, rng):
    b = normal(rng, 50)
    for a in (rod(50), rod(50) * 3, rod(50)[rng.permutation(50)], rod(50).T.tocsr()):
        got = gputune.solve(lib.sparse(a), lib.array(b))
        assert_near(lib.numpy(got), np.linalg.solve(a.toarray(), b), 1e-6)


@pytest.mark.parametrize("op", ["solve", "expmv"])
def test_a_matrix_that_is_read_in_place_is_still_checked(op, rng):
    call, b = getattr(gputune, op), normal(rng, 30)
    want = np.linalg.solve if op == "solve" else lambda a, v: linalg.expm(a) @ v

    def after_a_sound_one(change, vector=b):
        a = rod(30).tocsr()
        call(a, b)
        change(a)
        return a, call(a, vector)

    def swap(a):
        a.indices[:2], a.data[:2] = a.indices[1::-1].copy(), a.data[1::-1].copy()

    def leave(a):
        pass

    def repeat(a):
        a.indices[1] = 0

    for change in (swap, repeat, lambda a: a.data.__imul__(1.5)):
        a, got = after_a_sound_one(change)
        assert_near(got, want(a.toarray(), b), 1e-7)
    a, got = after_a_sound_one(leave, b.astype("float32"))
    assert_near(got, want(a.toarray(), b), 1e-5)
    for change, vector, words in (
        (lambda a: a.data.put(7, np.nan), b, "the matrix holds NaN"),
        (lambda a: a.data.put(7, np.inf), b, "the matrix holds NaN"),
        (lambda a: a.indices.put(7, 30), b, "index"),
        (lambda a: a.indices.put(7, -1), b, "index"),
        (leave, b * np.nan, "the vector holds NaN|of v is NaN"),
        (leave, b[:29], r"must be \(30,\)"),
    ):
        with pytest.raises(ValueError, match=words):
            after_a_sound_one(change, vector)


@pytest.fixture(scope="module")
def cg_table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cg")
    gputune.sweep("solve", "n=4", variants="cg-cpu:precond=none:threads=one", db=folder / "cg.db")
    gputune.table(folder / "cg.db", folder / "cg.json")
    return folder / "cg.json"


def test_an_iteration_starts_from_x0(lib, rng, cg_table):
    """The rows sum to zero, so CG keeps the mean of its start."""
    a = sparse.csr_matrix(2 * np.eye(40) - np.roll(np.eye(40), 1, 0) - np.roll(np.eye(40), -1, 0))
    x = normal(rng, (40, 2))
    x -= x.mean(0)
    b, near = a @ x, x + 5 + 1e-3 * np.sin(np.arange(40) * np.pi / 4)[:, None]
    solver = gputune.Solver(a, table=cg_table)
    for solve in 2 * (solver, lambda b, x0: gputune.solve(a, b, x0=x0, table=cg_table)):
        for part in (np.s_[:, 0], np.s_[:]):
            for start, mean in ((near, 5), (None, 0), (near * np.nan, 0), (-near, 0)):
                x0 = None if start is None else lib.array(start[part].copy())
                got = lib.numpy(solve(lib.array(b[part].copy()), x0=x0))
                assert_near(got, x[part] + mean, 1e-6)
    with pytest.raises(gputune.Error, match=r"x0 is \(40,\), and x will be \(40, 2\)"):
        solver(lib.array(b), x0=lib.array(x[:, 0]))


def test_a_solver_takes_new_values_and_new_patterns(lib, rng):
    solver = gputune.Solver(rod(50), tol=1e-11)
    for a in (rod(50) * 3, rod(50)[rng.permutation(50)], rod(50) @ rod(50), rod(20)):
        solver.update(a)
        for b in normal(rng, (2, a.shape[0])):
            assert_near(lib.numpy(solver(lib.array(b))), np.linalg.solve(a.toarray(), b), 1e-5)
    with pytest.raises(gputune.Error, match="NaN"):
        solver.update(rod(20) * np.nan)
    assert_near(rod(20) @ lib.numpy(solver(lib.array(b))), b, 1e-9)


def test_a_solver_keeps_its_own_matrix(lib, rng):
    a = rod(80)
    dense, solver = a.toarray(), gputune.Solver(a, tol=1e-11)
    a.data[:] = 7
    answers = [(b, solver(lib.array(b))) for b in normal(rng, (3, 80))]
    for b, x in answers:
        assert_near(lib.numpy(x), np.linalg.solve(dense, b), 1e-9)
    assert solver.variant
    assert solver(lib.array(np.ones(80, "float32"))).dtype == lib.array(dense).dtype


def garch(rng, rows):
    values, variance = [], 1.0
    for shock in rng.standard_normal(rows):
        values.append(np.sqrt(variance) * shock)
        variance = 0.05 + 0.1 * values[-1] ** 2 + 0.85 * variance
    return np.array(values)


def test_fit_agrees_with_the_program(lib, rng, script):
    returns = np.stack([garch(rng, 400), garch(rng, 400)], 1)
    np.save("returns.npy", returns)
    run = "run fit series=returns.npy window=300 step=50 -o fits.csv"
    script("import gputune_program; gputune_program.main()", *run.split())
    want = np.genfromtxt("fits.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    got = gputune.fit(lib.array(returns), window=300, step=50)
    for column, name in enumerate(["c1", "c2"]):
        rows = want[want["column"] == name]
        assert np.allclose(lib.numpy(got.loglik)[:, column], rows["loglik"], atol=1e-3)
        assert np.allclose(lib.numpy(got.beta)[:, column], rows["beta"], atol=1e-2)
    prices = lib.array(100 * np.exp(np.cumsum(np.r_[0, returns[:300, 0]]) / 100))
    from_prices = gputune.fit(prices, returns="log")
    assert np.allclose(lib.numpy(from_prices.loglik), lib.numpy(got.loglik)[:1, 0], atol=1e-3)
    with pytest.raises(ValueError, match="looks like prices.*returns='log'"):
        gputune.fit(prices)


def test_fit_takes_any_whole_number_and_nothing_else_whatever_came_before(rng):
    returns = garch(rng, 300)
    for window in (70, np.uint8(70), np.array(70)):
        assert gputune.fit(returns, window=window, step=100).mu.shape == (3,)
    with pytest.raises(ValueError, match="whole numbers"):
        gputune.fit(returns, window=70.0, step=100)


def test_factors_of_old_matrices_are_not_kept():
    gputune.clear_plans()
    for n in range(10, 16):
        gputune.solve(rod(n), np.ones(n))
    assert len(gputune._plans.plans) == 2


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda a: gputune.gemm(a, a[:1]), r"a is \(2, 3, 3\), b is \(1, 3, 3\)"),
        (lambda a: gputune.gemm(a[:, :2], a[:, :2]), r"shaped \(..., n, n\)"),
        (lambda a: gputune.gemm(a.astype("float16"), a), "float16 is not supported"),
        (lambda a: gputune.gemm(np.ma.masked_less(a, 0), a), "masked"),
        (lambda a: gputune.gemm(rod(3), a), "sparse matrix was given"),
        (lambda a: gputune.inverse(np.eye(300)), "300 rows, and the limit is 256"),
        (lambda a: gputune.inverse(a, table="absent.json"), "tuning table.*absent.json"),
        (lambda a: gputune.solve(gputune.SparseMatrix(rod(3)), a[0, 0]), "not a SparseMatrix"),
        (lambda a: gputune.fit("returns.csv"), "not a path"),
        (lambda a: gputune.fit(a.ravel(), window=19), "longer than the series, of 18"),
        (lambda a: gputune.inverse(a, structure="spd"), "unknown structure"),
        (lambda a: gputune.quadform(a, a[0], output="all"), "unknown output"),
        (lambda a: gputune.solve(rod(3), a[0, 0, :2]), r"must be \(3,\)"),
        (lambda a: gputune.solve(rod(3) * np.nan, a[0, 0]), "NaN"),
        (lambda a: gputune.expm(a[:, :2] * 1j), r"square matrices.*\(2, 2, 3\)"),
        (lambda a: gputune.solve(rod(3), a[0, 0], tol=7), "tol=7"),
        (lambda a: gputune.solve(rod(3), a[0, 0] * np.nan), "NaN"),
        (lambda a: gputune.solve(np.ones((3, 3)), np.arange(3.0)), "singular"),
        (lambda a: gputune.expm(a[0, 0]), "square matrices"),
        (lambda a: gputune.expm(a * np.array([1, np.nan])[:, None, None]), "member 1: .*NaN"),
        (lambda a: gputune.expm(a[0] * np.nan), "NaN"),
        (lambda a: gputune.expm(np.eye(3) * 1e4), "overflow"),
        (lambda a: gputune.fit(a[0]), "3 rows"),
        (lambda a: gputune.fit(np.r_[a.ravel(), np.nan]), "row 18 of column 0 is nan"),
    ],
)
def test_errors_name_their_cause(rng, call, cause):
    with pytest.raises(gputune.Error, match=cause):
        call(normal(rng, (2, 3, 3)))


def test_a_tensor_that_needs_a_gradient_is_refused(torch):
    a = torch.eye(3, requires_grad=True)
    with pytest.raises(ValueError, match="no gradients"):
        gputune.gemm(a, a)
    with torch.no_grad():
        assert torch.equal(gputune.gemm(a, a), a)


def test_threads_share_a_plan(lib, rng):
    inputs, answers = [regular(rng, (20, 6, 6)) for _ in range(4)], {}

    def work(i):
        a = lib.array(inputs[i])
        answers[i] = [gputune.inverse(a) for _ in range(30)]

    threads = [threading.Thread(target=work, args=(i,)) for i in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    for i, a in enumerate(inputs):
        for got in answers[i]:
            assert_near(lib.numpy(got), np.linalg.inv(a), 1e-13)


def test_a_forked_child_gets_the_answers_of_its_parent(script, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")  # CUDA itself cannot be used after a fork.
    script("""
        import multiprocessing, gputune, numpy as np
        series = np.random.default_rng(1).standard_normal((640, 8))
        def work():
            return np.r_[gputune.fit(series).loglik[0], gputune.expm(series.reshape(-1, 8, 8)).flat]
        want = work()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert np.allclose(pool.apply_async(work).get(60), want)
        assert np.allclose(work(), want)
    """)


@pytest.mark.gpu
def test_work_goes_on_pytorchs_current_stream(torch):
    a = torch.zeros(100, 8, 8, device="cuda")
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        stream.wait_stream(torch.cuda.default_stream())
        gputune.gemm(a, a)
        torch.cuda._sleep(100_000_000)
        a += 1
        product = gputune.gemm(a, a)
        assert not stream.query()
        assert (product == 8).all()


@pytest.mark.gpu
def test_work_goes_on_cupys_current_stream():
    cupy = pytest.importorskip("cupy", reason="needs cupy")
    late = cupy.RawKernel(
        'extern "C" __global__ void late(float *a) {'
        "for (long long t = clock64(); clock64() < t + 100000000;); a[threadIdx.x] = 1; }",
        "late",
    )
    with cupy.cuda.Stream(non_blocking=True):
        a = cupy.zeros((1, 8, 8), "float32")
        gputune.gemm(a, a)
        late((1,), (64,), (a,))
        assert (gputune.gemm(a, a) == 8).all()


@pytest.mark.gpu
def test_a_graph_keeps_its_plan(torch):
    a, stream = torch.rand(100, 8, 8, device="cuda") + 9 * torch.eye(8).cuda(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        gputune.inverse(a, status=True)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=stream):
        inverses, _ = gputune.inverse(a, status=True)
    gputune.clear_plans()
    a *= 2
    graph.replay()
    torch.testing.assert_close(inverses, torch.linalg.inv(a))
