"""Our sparse direct solver against cuDSS, on Matrix Market files. Usage: sparse.py GPUTUNE FOLDER FILE...

Each variant is timed by its best correct candidate for a matrix that is solved 1,000 times. cuDSS is
also called directly, with that candidate's settings. RIGHT_SIDES sets how many are solved at once,
and VARIANTS narrows the candidates.
"""

import os
import pathlib
import sqlite3
import subprocess
import sys

NAMES = ["multifrontal-device", "cudss"]
VARIANTS = os.environ.get("VARIANTS", ",".join(NAMES))
COLUMNS = int(os.environ.get("RIGHT_SIDES", "1"))
BEST = f"""SELECT params, prepare_s, run_s FROM results WHERE variant = ? AND status = 'ok'
           ORDER BY prepare_s / 1000 + run_s / {COLUMNS} LIMIT 1"""


def sweep(gputune, database, matrix):
    """Gives the parameters and the two times of each variant's best."""
    database.unlink(missing_ok=True)
    case = ["solve", f"matrix={matrix}", "cache=hot", f"columns={COLUMNS}"]
    with open(database.with_suffix(".log"), "w") as log:
        command = [gputune, "sweep", *case, "--variants", VARIANTS, "--db", database]
        if subprocess.run(command, stdout=log, stderr=log).returncode > 1:
            sys.exit(f"the sweep of {matrix} failed: see {log.name}")
    found = {name: sqlite3.connect(database).execute(BEST, (name,)).fetchone() for name in NAMES}
    return {name: best for name, best in found.items() if best}


def cells(prepare_s, run_s):
    return f"{1e3 * prepare_s:.0f} ms | {1e6 * run_s / COLUMNS:.1f} us"


def cudss_alone(gputune, matrix, params):
    program = pathlib.Path(gputune).parent / "tests/benchmarks/cudss_alone"
    printed = subprocess.check_output([program, matrix, params, str(COLUMNS)])
    prepare_s, run_s, error = map(float, printed.split())
    return f"{cells(prepare_s, run_s)} | x is off by {error:.1g}"


def main(gputune, folder, *matrices):
    print("| matrix | solver | prepare | each right-hand side | |")
    for matrix in map(pathlib.Path, matrices):
        timed = sweep(gputune, pathlib.Path(folder, f"{matrix.name}.{COLUMNS}.db"), matrix)
        rows = [f"{name} | {cells(*times)} | {params}" for name, (params, *times) in timed.items()]
        if "cudss" in timed:
            rows.append(f"cuDSS alone | {cudss_alone(gputune, matrix, timed['cudss'][0])}")
        print("\n".join(f"| {matrix.name} | {row} |" for row in rows), flush=True)


main(*sys.argv[1:])
