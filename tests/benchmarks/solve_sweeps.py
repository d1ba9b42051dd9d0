"""How long a default sweep of solve takes, and how good its winner is.

Usage: solve_sweeps.py GPUTUNE FOLDER FILE...

The last column is from a second sweep, an exhaustive one: the winner's time there, over the best.
"""

import pathlib
import sqlite3
import subprocess
import sys
import time

SCORES = """SELECT variant || iif(params = '', '', ':' || params), score_s, winner FROM results
            WHERE status = 'ok'"""


def sweep(gputune, database, *words):
    """Gives the seconds that it took, each correct candidate's score, and the winner."""
    database.unlink(missing_ok=True)
    began = time.perf_counter()
    with open(database.with_suffix(".log"), "w") as log:
        command = [gputune, "sweep", "solve", *words, "--db", database]
        if subprocess.run(command, stdout=log, stderr=log).returncode:
            sys.exit(f"a sweep failed: see {log.name}")
    seconds, rows = (
        time.perf_counter() - began,
        sqlite3.connect(database).execute(SCORES).fetchall(),
    )
    return seconds, {name: s for name, s, _ in rows}, next(name for name, _, won in rows if won)


def main(gputune, folder, *matrices):
    print("| matrix | the sweep | its winner | over the best |")
    for matrix in map(pathlib.Path, matrices):
        stem, case = pathlib.Path(folder, matrix.name), f"matrix={matrix}"
        seconds, scores, winner = sweep(gputune, pathlib.Path(f"{stem}.default.db"), case)
        # A step that takes this long has lost, whatever follows it.
        thorough = ["--exhaustive", "--timeout", f"{1 + 3 * scores[winner]:.1f}s"]
        every = sweep(gputune, pathlib.Path(f"{stem}.exhaustive.db"), case, *thorough)[1]
        ratio = every.get(winner, float("nan")) / min(every.values())
        print(f"| {matrix.name} | {seconds:.1f} s | {winner} | {ratio:.2f} |", flush=True)


main(*sys.argv[1:])
