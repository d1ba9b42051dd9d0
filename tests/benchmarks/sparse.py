"""Our sparse direct solver against cuDSS, on Matrix Market files. Usage: sparse.py GPUTUNE FOLDER FILE...

Each column is of the variant's best correct candidate, when a matrix is solved 1,000 times.
"""

import pathlib
import sqlite3
import subprocess
import sys

VARIANTS = ["multifrontal-device", "cudss"]
BEST = """SELECT prepare_s, run_s, params FROM results WHERE variant = ? AND status = 'ok'
          ORDER BY score_s LIMIT 1"""


def best_of(database, variant):
    found = sqlite3.connect(database).execute(BEST, (variant,)).fetchone()
    return f"{1e3 * found[0]:.0f} ms | {1e6 * found[1]:.0f} us | {found[2]}" if found else " | | "


def main(gputune, folder, *matrices):
    heads = (f"{variant}: prepare | each solve | parameters" for variant in VARIANTS)
    print("| matrix |", " | ".join(heads), "|")
    for matrix in map(pathlib.Path, matrices):
        database = pathlib.Path(folder, f"{matrix.name}.db")
        database.unlink(missing_ok=True)
        case = ["solve", f"matrix={matrix}", "reuse=1000", "--variants", ",".join(VARIANTS)]
        with open(database.with_suffix(".log"), "w") as log:
            command = [gputune, "sweep", *case, "--db", database]
            if subprocess.run(command, stdout=log, stderr=log).returncode > 1:
                sys.exit(f"the sweep of {matrix} failed: see {log.name}")
        cells = " | ".join(best_of(database, variant) for variant in VARIANTS)
        print(f"| {matrix.name} | {cells} |", flush=True)


main(*sys.argv[1:])
