"""Times gputune.expm beside torch.linalg.matrix_exp, on the same batches on the GPU.

It needs the gputune package and PyTorch. A time is the median of the host's clock around one call
and the wait for it. An error is the worst member's, against PyTorch in float64.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import product

import gputune
import torch


def microseconds(call: Callable[[], object], samples: int) -> float:
    times = []
    for _ in range(1 + samples):
        torch.cuda.synchronize()
        began = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - began)
    return 1e6 * statistics.median(times[1:])


def worst_error(got: torch.Tensor, want: torch.Tensor) -> float:
    return float((torch.linalg.matrix_norm(got - want) / torch.linalg.matrix_norm(want)).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, nargs="+", default=[16, 64])
    parser.add_argument("--batch", type=int, nargs="+", default=[10000])
    parser.add_argument("--samples", type=int, default=15)
    parser.add_argument("--table", help="a tuning table, in place of the default")
    given = parser.parse_args()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| n | batch | dtype | entries | gputune | PyTorch | ratio | our error | its error |")
    print("| --- " * 9 + "|")
    torch.manual_seed(1)
    for n, batch, dtype in product(given.n, given.batch, ("float32", "float64")):
        normal = torch.randn(batch, n, n, dtype=getattr(torch, dtype), device="cuda")
        # The first are those of matrix=dense. The second have sqrt(n) times the norm.
        for entries, a in (("N(0, 1/n)", normal / n**0.5), ("N(0, 1)", normal)):
            calls = partial(gputune.expm, a, table=given.table), partial(torch.linalg.matrix_exp, a)
            ours, theirs = (microseconds(call, given.samples) for call in calls)
            want = torch.linalg.matrix_exp(a.double())
            errors = " | ".join(f"{worst_error(call(), want):.1e}" for call in calls)
            print(
                f"| {n} | {batch} | {dtype} | {entries} | {ours:.0f} us | {theirs:.0f} us "
                f"| {theirs / ours:.1f} | {errors} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
