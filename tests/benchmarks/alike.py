"""Times quadform's screen on matrices that defeat it. Usage: alike.py GPUTUNE FOLDER [INPUT...]

Each input is swept with the screen and with the unscreened product on tensor cores, and each is
timed by its best correct candidate. DTYPE, D, VECTORS and MATRICES change the case.
"""

import math
import os
import pathlib
import sqlite3
import subprocess
import sys

import numpy as np

DTYPES = {"f32": np.float32, "f64": np.float64, "c64": np.complex64, "c128": np.complex128}
DTYPE = DTYPES[os.environ.get("DTYPE", "c64")]
D = int(os.environ.get("D", "16"))
VECTORS = int(os.environ.get("VECTORS", "10000"))
MATRICES = int(os.environ.get("MATRICES", "20000"))
INPUTS = ["distinct", "alike", "scan", "hidden", "late"]
WAYS = "tensor:way=screen,tensor:way=split,tensor:way=fp64"
BEST = """SELECT min(prepare_s + run_s) FROM results
          WHERE status = 'ok' AND (params LIKE 'way=screen%') = ?"""


def draw(random, *shape):
    real, imaginary = random.standard_normal((2, *shape))
    return real + 1j * imaginary if np.issubdtype(DTYPE, np.complexfloating) else real


def first_vectors(count):
    """Those that golden_step picks first, in kernels/quadratic/screen.cu."""
    step = int(VECTORS * 0.6180339887)
    while math.gcd(step, VECTORS) != 1:
        step += 1
    return np.arange(count) * step % VECTORS


def make(name):
    """Gives Q and W. Each matrix is a a^H, for an a of two columns."""
    random = np.random.default_rng(1)
    w, a = draw(random, VECTORS, D), draw(random, MATRICES, D, 2)
    if name == "scan":  # one parameter, in fine steps
        angles = np.linspace(0, 3, MATRICES)[:, None, None]
        a = np.cos(angles) * a[0] + np.sin(angles) * a[1]
    elif name != "distinct":
        a = a[0] + 1e-4 * a
    if name in ("hidden", "late"):
        a[3::8] *= 1e-3  # a vector then seems crowded only after a second look
        # Zeros are never crowded. They get the screen past its pilot, or past its middle stage too.
        w[first_vectors(256 if name == "hidden" else VECTORS * 7 // 16)] = 0
    return (a @ a.conj().swapaxes(1, 2)).astype(DTYPE), w.astype(DTYPE)


def sweep(gputune, folder, name):
    """Gives the times of the screen and of the unscreened product."""
    q, w, database = (pathlib.Path(folder, f"{name}.{end}") for end in ("q.npy", "w.npy", "db"))
    for path, array in zip((q, w), make(name)):
        np.save(path, array)
    database.unlink(missing_ok=True)
    with open(database.with_suffix(".log"), "w") as log:
        case = ["quadform", f"q={q}", f"w={w}", "cache=hot"]
        command = [gputune, "sweep", *case, "--variants", WAYS, "--db", database]
        if subprocess.run(command, stdout=log, stderr=log).returncode != 0:
            sys.exit(f"the sweep of {name} failed: see {log.name}")
    results = sqlite3.connect(database)
    return [results.execute(BEST, (screens,)).fetchone()[0] for screens in (True, False)]


def main(gputune, folder, *names):
    if unknown := set(names) - set(INPUTS):
        sys.exit(f"no input is called {unknown.pop()}: there are {', '.join(INPUTS)}")
    pathlib.Path(folder).mkdir(parents=True, exist_ok=True)
    print("| input | screen | unscreened | ratio |")
    for name in names or INPUTS:
        screen, plain = sweep(gputune, folder, name)
        if screen is None:
            sys.exit("the screen declines this case")
        times = f"{1e3 * screen:.3f} ms | {1e3 * plain:.3f} ms"
        print(f"| {name} | {times} | {screen / plain:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
