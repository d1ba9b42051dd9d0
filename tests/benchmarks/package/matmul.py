"""A Triton matmul in FP16, with 48 configs."""

import itertools

import torch
import triton
import triton.language as tl

CONFIGS = [
    triton.Config({"BM": m, "BN": n, "BK": k}, num_warps=warps, num_stages=stages)
    for m, n, k, warps, stages in itertools.product(
        (64, 128), (64, 128, 256), (32, 64), (4, 8), (3, 4)
    )
]


@triton.jit
def matmul(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    # Tiles go in bands of eight rows, which share their columns of b in L2.
    across = tl.cdiv(N, BN)
    top = tl.program_id(0) // (8 * across) * 8
    height, place = min(tl.cdiv(M, BM) - top, 8), tl.program_id(0) % (8 * across)
    rows = (top + place % height) * BM + tl.arange(0, BM)[:, None]
    columns = place // height * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        k = start + tl.arange(0, BK)
        left = tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), other=0.0)
        right = tl.load(b + k[:, None] * N + columns, (k[:, None] < K) & (columns < N), other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total.to(tl.float16), (rows < M) & (columns < N))


def operands(m, n, k):
    return [torch.randn(s, device="cuda", dtype=torch.float16) for s in ((m, k), (k, n), (m, n))]


def launch(kernel, a, b, c, **settings):
    (m, k), n = a.shape, b.shape[1]

    def grid(meta):
        return (triton.cdiv(m, meta["BM"]) * triton.cdiv(n, meta["BN"]),)

    kernel[grid](a, b, c, m, n, k, **settings)
