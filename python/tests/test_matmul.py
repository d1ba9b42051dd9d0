"""matmul and Linear, on each library's arrays."""

import gputune
import numpy as np
import pytest
from conftest import HAS_GPU


def gelu(x):
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


def assert_near(got, want, dtype):
    assert got.shape == want.shape and got.dtype == dtype
    np.testing.assert_allclose(got, want, atol=8 * np.finfo(dtype).eps * abs(want).max(initial=0))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_matmul_is_numpys_for_each_shape(lib, rng, dtype):
    for left, right in [
        ((5, 40), (40, 33)),
        ((40,), (40, 33)),
        ((2, 30, 40), (40, 1)),
        ((2, 3, 5, 40), (2, 3, 40, 7)),
        ((0, 40), (40, 33)),
    ]:
        a, b, bias = (rng.standard_normal(s).astype(dtype) for s in (left, right, right[-1]))
        want = a.astype(float) @ b.astype(float)
        assert_near(lib.numpy(gputune.matmul(lib.array(a), lib.array(b))), want, dtype)
        transposed = lib.array(b.swapaxes(-1, -2).copy()).swapaxes(-1, -2)
        got = gputune.matmul(lib.array(a), transposed, lib.array(bias), activation="relu")
        assert_near(lib.numpy(got), np.maximum(want + bias, 0), dtype)


def test_matmul_sees_weights_that_changed_in_place(lib, rng):
    a, b = (lib.array(rng.standard_normal(s).astype("float16")) for s in [(2, 9), (9, 5)])
    first = lib.numpy(gputune.matmul(a, b))
    b *= -1
    assert_near(lib.numpy(gputune.matmul(a, b)), -first, "float16")


def test_a_layer_takes_any_number_of_tokens(lib, rng):
    weights, bias = (rng.standard_normal(s).astype("float16") for s in [(203, 64), 203])
    layer = gputune.Linear(lib.array(weights), lib.array(bias), activation="gelu")
    for tokens in [*range(1, 11), 1, 70]:
        x = rng.standard_normal((tokens, 128)).astype("float16")
        want = gelu(x[:, ::2].astype(float) @ weights.T + bias)
        assert_near(lib.numpy(layer(lib.array(x)[:, ::2])), want, "float16")
    assert len(layer.plans) == 8


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_layer_keeps_the_weights_that_it_was_given(lib, rng, dtype):
    weights, bias, x = (rng.standard_normal(s).astype(dtype) for s in [(203, 63), 203, (70, 63)])
    want = x.astype(float) @ weights.T + bias
    given = lib.array(weights), lib.array(bias)
    layer = gputune.Linear(*given)
    layer(lib.array(x[:2]))
    for array in given:
        array *= -1
    for tokens in (2, 70):  # a shape that it has prepared for, and a new one
        assert_near(lib.numpy(layer(lib.array(x[:tokens]))), want[:tokens], dtype)


@pytest.mark.parametrize("types", [("int64", "int64"), ("float32", "float64"), ("int8", "float32")])
def test_a_layer_promotes_x_to_the_type_of_its_weights(rng, types):
    x, weights = (rng.integers(-9, 9, (rows, 6)).astype(t) for rows, t in zip((3, 4), types))
    want = gputune.matmul(x, weights.T)
    assert_near(gputune.Linear(weights)(x), x.astype(float) @ weights.T, want.dtype)


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn"])
def test_torchs_narrow_types_give_bfloat16(name):
    torch = pytest.importorskip("torch", reason="needs torch")
    device, dtype = "cuda" if HAS_GPU else "cpu", getattr(torch, name)
    weights, bias = torch.randn(99, 80, device=device).to(dtype), torch.randn(99, device=device)
    for tokens in (3, 48):
        x = torch.randn(tokens, 80, device=device).to(dtype)
        want = x.double() @ weights.double().T + bias.bfloat16()
        for got in gputune.matmul(x, weights.T, bias), gputune.Linear(weights, bias)(x):
            assert got.dtype == torch.bfloat16
            torch.testing.assert_close(got.double(), want, rtol=2**-7, atol=0.03)


@pytest.mark.gpu
def test_a_layer_can_be_captured_in_a_graph():
    torch = pytest.importorskip("torch", reason="needs torch")
    weights, x = (torch.randn(rows, 256, device="cuda").half() for rows in (512, 4))
    layer, stream, graph = gputune.Linear(weights), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        layer(x)
    with torch.cuda.graph(graph, stream=stream):
        y = layer(x)
    x.normal_()
    graph.replay()
    torch.testing.assert_close(y.double(), x.double() @ weights.double().T, rtol=1e-3, atol=1e-3)


def test_mistakes_are_named():
    a, b = np.ones((3, 4), "float32"), np.ones((4, 5), "float32")
    for call, words in [
        (lambda: gputune.matmul(a, b.T), r"a is \(3, 4\), b is \(5, 4\)"),
        (lambda: gputune.matmul(a, b[:, 0]), r"b is \(4,\)"),
        (lambda: gputune.matmul(a, b, np.ones(4)), r"bias is \(4,\)"),
        (lambda: gputune.matmul(a[:, :0], b[:0]), "k above 0"),
        (lambda: gputune.matmul(a, np.stack([b, b])), "one batch"),
        (lambda: gputune.matmul(a.astype("float16"), b), "cannot mix float16 and float32"),
        (lambda: gputune.matmul(a * 1j, b), "real numbers"),
        (lambda: gputune.matmul(a, b, activation="relu m=3"), "'relu', 'gelu' or None"),
        (lambda: gputune.Linear(b, np.ones(5)), r"any bias \(n,\)"),
        (lambda: gputune.Linear(a)(a.astype(float)), "like the weights"),
    ]:
        with pytest.raises(gputune.InvalidError, match=words):
            call()
