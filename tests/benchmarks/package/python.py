"""What the Python package adds to a call of the library, and how closely race reads a short kernel."""

import statistics
import time
import warnings

import cupy
import cupyx.scipy.sparse
import gputune
import numpy as np
import scipy.sparse
import torch
import triton
import triton.language as tl
from gputune import _plans
from triton.testing import do_bench

SPIN = cupy.RawKernel(
    r"""extern "C" __global__ void spin(long long cycles) {
        for (const long long began = clock64(); clock64() - began < cycles;);
    }""",
    "spin",
)


@triton.jit
def spin(cycles):
    now = tl.inline_asm_elementwise("mov.u64 $0, %clock64;", "=l", [], tl.int64, False, 1)
    end = now + cycles
    while now < end:
        now = tl.inline_asm_elementwise("mov.u64 $0, %clock64;", "=l", [], tl.int64, False, 1)


def host_time(function):
    """Of one call, from an idle device."""
    torch.cuda.synchronize()
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def prepare_and_keep(plan, fixed, prepare=_plans.Plan.prepare):
    """A call may prepare from copies of its own, which the bare call needs after it."""
    held.setdefault(plan, fixed)
    prepare(plan, fixed)


held = {}
_plans.Plan.prepare = prepare_and_keep


def added_us(call, solver=None, prepares=False):
    """The library's own call is the same plan's, on the operands that it last had."""
    call()
    held.clear()
    kept = call()  # noqa: F841, since the plan points at it
    plan, lib = (
        solver._plan if solver else max(_plans.plans.values(), key=lambda each: each.last_used),
        _plans.library(),
    )
    operands = type(plan.operands).from_buffer_copy(plan.operands)

    def bare():
        assert not prepares or lib.gt_tuned_prepare(plan.handle, operands, None) == 0
        assert lib.gt_tuned_run(plan.handle, operands, None) == 0

    return 1e6 * statistics.median(host_time(call) - host_time(bare) for _ in range(400))


def added_by_each(place, sparse):
    rng = np.random.default_rng(1)
    a, x = place(rng.random((64, 8, 8)) + 8 * np.eye(8)), place(rng.random((64, 8)))
    small, b, series = a[0] / 20, place(rng.random(500)), place(rng.standard_normal(500))
    matrix = sparse(scipy.sparse.diags([-1, 3.0, -1], [-1, 0, 1], (500, 500)))
    solver = gputune.Solver(matrix)
    return {
        "gemm": added_us(lambda: gputune.gemm(a, a)),
        "inverse": added_us(lambda: gputune.inverse(a)),
        "chain": added_us(lambda: gputune.chain(a, a, x, x)),
        "quadform": added_us(lambda: gputune.quadform(a, x), prepares=True),
        "expm": added_us(lambda: gputune.expm(small)),
        "expmv": added_us(lambda: gputune.expmv(matrix, b), prepares=True),
        "solve": added_us(lambda: gputune.solve(matrix, b), prepares=True),
        "Solver": added_us(lambda: solver(b), solver),
        "fit": added_us(lambda: gputune.fit(series)),
    }


def to_torch(x):
    return torch.tensor(x).cuda()


def calls():
    rows = {
        "NumPy": added_by_each(np.array, scipy.sparse.csr_matrix),
        "PyTorch": added_by_each(to_torch, lambda a: to_torch(a.toarray()).to_sparse_csr()),
        "CuPy": added_by_each(cupy.array, cupyx.scipy.sparse.csr_matrix),
    }
    print("| us added |", " | ".join(rows["NumPy"]), "|")
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(f"{us:.1f}" for us in row.values()), "|")


def cycles_in_a_microsecond():
    began, ended, cycles = torch.cuda.Event(True), torch.cuda.Event(True), 200_000_000
    for _ in range(2):
        began.record()
        torch.cuda._sleep(cycles)
        ended.record()
        ended.synchronize()
    return cycles / (1e3 * began.elapsed_time(ended))


def readings():
    rate, x = cycles_in_a_microsecond(), torch.ones(1, device="cuda")
    print("| a kernel that spins for | launched by | time | device_time | do_bench |")
    for us in (10, 100):
        cycles = int(us * rate)
        candidates = {
            "PyTorch": lambda x: (torch.cuda._sleep(cycles), 1)[1],
            "CuPy": lambda x: (SPIN((1,), (1,), (cycles,)), 1)[1],
            "Triton": lambda x: (spin[(1,)](cycles), 1)[1],
        }
        result = gputune.race(candidates, (x,), db=None)
        for name, function in candidates.items():
            theirs = 1e3 * do_bench(lambda: function(x), return_mode="median")
            ours = f"{1e6 * result[name].time:.1f} | {1e6 * result[name].device_time:.1f}"
            print(f"| {us} us | {name} | {ours} | {theirs:.1f} |")


warnings.filterwarnings("ignore", "scaling the arguments")
readings()
calls()
