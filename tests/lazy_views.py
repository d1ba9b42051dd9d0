"""Gives docs/examples/tuned.py PyTorch views whose conjugation is only a flag."""

import torch
import tuned

a, b, c = (torch.randn(50, 8, 8, dtype=torch.complex64, device="cuda") for _ in range(3))
plan = tuned.Plan("gemm", [a.conj(), b, c])
for left, right, product in [(a.conj(), b, c), (a, b.conj(), c), (a, b, c.conj()), (a, b, c)]:
    plan.run([left, right, product])
    miss = float((product - left @ right).abs().max())
    assert miss < 1e-4, miss
plan.close()
