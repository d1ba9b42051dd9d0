"""triton.autotune against gputune.autotune, each in a new process with empty caches."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

SIZES = [
    (4096, 4096, 4096),
    (1024, 1024, 1024),
    (2048, 2048, 2048),
    (512, 4096, 2048),
    (8192, 8192, 4096),
]


def tune(package, count):
    """Prints the time of the first call at each size, and its pick."""
    import matmul
    import torch

    kernel = __import__(package).autotune(configs=matmul.CONFIGS, key=["M", "N", "K"])(
        matmul.matmul
    )
    found = []
    for size in SIZES[:count]:
        a, b, c = matmul.operands(*size)
        torch.cuda.synchronize()
        began = time.perf_counter()
        matmul.launch(kernel, a, b, c)
        torch.cuda.synchronize()
        seconds, has_timed = time.perf_counter() - began, hasattr(kernel, "bench_time")
        found.append([seconds, matmul.CONFIGS.index(kernel.best_config), has_timed])
        torch.testing.assert_close(c, a @ b, rtol=1e-2, atol=0.5)
    print(json.dumps(found))


def in_new_process(folder, package, count):
    caches = {name: f"{folder}/{package}/{name}" for name in ("TRITON_CACHE_DIR", "GPUTUNE_CACHE")}
    line = [sys.executable, "-B", __file__, package, str(count)]
    return json.loads(subprocess.check_output(line, env=os.environ | caches))


def ratio_of_picks(size, ours, theirs):
    """By Triton's own timer, in turns."""
    import matmul
    from triton.testing import do_bench

    operands, times = matmul.operands(*size), {ours: [], theirs: []}
    for pick in [ours, theirs, theirs, ours] * 3 if ours != theirs else []:
        settings = matmul.CONFIGS[pick].all_kwargs()
        run = lambda: matmul.launch(matmul.matmul, *operands, **settings)  # noqa: E731
        times[pick].append(do_bench(run, warmup=10, rep=50, return_mode="median"))
    return statistics.median(times[ours]) / statistics.median(times[theirs]) if times[ours] else 1


def main():
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours = (in_new_process(folder, name, len(SIZES)) for name in ("triton", "gputune"))
        ((again_s, _, has_timed),) = in_new_process(folder, "gputune", 1)
        os.environ["TRITON_CACHE_DIR"] = f"{folder}/triton/TRITON_CACHE_DIR"
        print("| M, N, K | triton.autotune | gputune.autotune | our pick's time over Triton's |")
        print("| --- | --- | --- | --- |")
        for size, (their_s, their_pick, _), (our_s, our_pick, _) in zip(SIZES, theirs, ours):
            ratio = ratio_of_picks(size, our_pick, their_pick)
            first = ", with empty caches" if size == SIZES[0] else ""
            print(f"| {str(size)[1:-1]}{first} | {their_s:.2f} s | {our_s:.2f} s | {ratio:.3f} |")
    print(
        f"A new process, at the first size: {again_s:.2f} s, with {'a' if has_timed else 'no'} race"
    )


if __name__ == "__main__":
    tune(sys.argv[1], int(sys.argv[2])) if len(sys.argv) > 1 else main()
