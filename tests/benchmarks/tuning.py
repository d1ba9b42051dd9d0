"""How long tuning sgemm.ini takes, and how good its winner is. Usage: tuning.py GPUTUNE FOLDER

It runs Kernel Tuner on the same space if that is installed. EXHAUSTIVE=1 adds an exhaustive sweep.
"""

import importlib.util
import os
import pathlib
import sqlite3
import subprocess
import sys
import tempfile
import time

EXAMPLES = pathlib.Path("docs/examples/kernels")
CONFIG = str(EXAMPLES / "sgemm.ini")
SPACE = {
    "BM": [64, 128],
    "BN": [32, 64, 128],
    "BK": [8, 16, 32],
    "TM": [4, 8],
    "TN": [4, 8],
    "PAD": [0, 4],
    "UNROLL": [2, 8],
}


def sweep(title, gputune, database, *words):
    began = time.monotonic()
    command = [gputune, "sweep", *words, "--db", database]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - began
    if done.returncode:
        sys.exit(done.stderr)
    spent = [line for line in done.stderr.splitlines() if line.startswith("Time:")]
    print(f"{title}: {seconds:.2f} s", *spent, flush=True)
    return seconds


def scores(database):
    """The times of the default case by parameters, and its winner's parameters."""
    with sqlite3.connect(database) as db:
        rows = db.execute(
            "SELECT params, score_s FROM results WHERE case_key LIKE '%m=2048%' "
            "AND variant = 'tiled' AND status = 'ok' ORDER BY winner DESC, score_s"
        ).fetchall()
    if not rows:
        sys.exit("No candidate of sgemm.ini ran: this benchmark needs a GPU.")
    return dict(rows), rows[0][0]


def with_kernel_tuner():
    """Its defaults, with every answer checked. Gives its times by parameters, and its own."""
    import kernel_tuner
    import numpy as np

    n = 2048
    a, b = np.random.default_rng(1).uniform(-1, 1, (2, n, n)).astype("f4")
    answer = a @ b
    began = time.monotonic()
    results, _ = kernel_tuner.tune_kernel(
        "sgemm",
        (EXAMPLES / "sgemm.cu").read_text(),
        (n, n),
        [np.int32(n)] * 3 + [a, b, np.zeros_like(a)],
        {**SPACE, "block_size_x": [64, 128, 256, 512]},
        grid_div_x=["BN"],
        grid_div_y=["BM"],
        restrictions=["block_size_x * TM * TN == BM * BN"],
        answer=[None] * 5 + [answer],
        atol=1e-3,
        lang=os.environ.get("BACKEND", "nvcuda"),
        quiet=True,
    )
    seconds = time.monotonic() - began
    print(f"Kernel Tuner {kernel_tuner.__version__}: {seconds:.1f} s", flush=True)
    timed = [each for each in results if isinstance(each["time"], float)]
    return {":".join(f"{p}={r[p]}" for p in SPACE): r["time"] / 1e3 for r in timed}, seconds


def compare(title, times, winner):
    best = min(times, key=times.get)
    print(
        f"  {title}: its best is {best}, and our winner takes {times[winner] / times[best]:.4f} of that"
    )


def main(gputune, folder):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        os.environ["GPUTUNE_CACHE"] = f"{scratch}/cache"
        database = f"{scratch}/tuning.db"
        cold = sweep("empty cache", gputune, database, CONFIG)
        ours, winner = scores(database)
        print(f"  the winner is {winner}, at {1e6 * ours[winner]:.0f} us")
        for n in (1024, 3072):
            sizes = [f"{axis}={n}" for axis in "mnk"]
            sweep(f"size {n}", gputune, database, "sgemm", *sizes, "--plugin", CONFIG)
        sweep("the same again", gputune, database, CONFIG)
        if os.environ.get("EXHAUSTIVE"):
            sweep("exhaustive", gputune, f"{scratch}/all.db", CONFIG, "--exhaustive")
            compare("exhaustive", scores(f"{scratch}/all.db")[0], winner)
    if not importlib.util.find_spec("kernel_tuner"):
        print("Kernel Tuner is not installed, so it is left out.")
        return
    theirs, seconds = with_kernel_tuner()
    print(f"  it takes {seconds / cold:.1f} times as long")
    compare("by its times", theirs, winner)


if __name__ == "__main__":
    main(*sys.argv[1:])
