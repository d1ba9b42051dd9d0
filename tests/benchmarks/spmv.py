"""Our spmv against cuSPARSE's best, and against the memory's bandwidth, at reuse=1000.

Usage: spmv.py GPUTUNE FOLDER [FILE...]

It races every candidate on the GPU, on the files and a power-law graph. Then it races the likely
winners on a grid that is far larger than L2. CACHE=hot keeps the data in the cache between runs.
"""

import os
import pathlib
import sqlite3
import statistics
import subprocess
import sys

GRAPH, GRID = "matrix=powerlaw n=1000000", "matrix=poisson3d n=200"
ON_THE_GPU = "cusparse-*, balanced, rows, sliced"
ON_THE_GRID = "cusparse-csr:algorithm=1:preprocess=yes, cusparse-sell:slice=32, rows:lanes=1, sliced:lanes=1:cluster=0"
NOMINAL_BYTES_PER_S = {"NVIDIA H100 80GB HBM3": 3.35e12, "NVIDIA H200": 4.8e12}
LEAST_GAIN, LEAST_SHARE = 1.2, 0.8

BEST = """SELECT rtrim(variant || ':' || params, ':'), score_s, prepare_s, run_s, outcome_id FROM results
          WHERE case_name = ? AND status = 'ok' AND kind = ? AND variant GLOB ? ORDER BY score_s LIMIT 1"""
BROKEN = """SELECT case_label, variant, params, status, reason FROM results
            WHERE status IN ('wrong', 'failed', 'crashed', 'timeout')"""
GRID_FACTS = """SELECT bytes, device, value FROM results JOIN cases ON cases.id = case_id
                JOIN run_ceilings USING (run_id) WHERE case_name = 'grid' AND run_ceilings.name = 'copy_bytes_per_s'"""


def sweep(gputune, folder, cases):
    """`cases` has each section's axes, as lines, and its variants."""
    config, database, log = (pathlib.Path(folder, f"spmv.{end}") for end in ("ini", "db", "log"))
    shared = f"op = spmv\nreuse = 1000\ncache = {os.environ.get('CACHE', 'cold')}"
    config.write_text(
        "".join(
            f"[{name}]\n{shared}\n{axes}\nvariants = {variants}\n"
            for name, (axes, variants) in cases.items()
        )
    )
    database.unlink(missing_ok=True)
    with log.open("w") as to:
        if subprocess.run(
            [gputune, "sweep", config, "--db", database], stdout=to, stderr=to
        ).returncode:
            sys.exit(f"the sweep failed: see {log}")
    return sqlite3.connect(database)


def best(results, name, kind, variants="*"):
    return results.execute(BEST, (name, kind, variants)).fetchone() or sys.exit(
        f"{name}: no {kind} candidate was correct; this needs a GPU"
    )


def print_gains(results, labels):
    print("| matrix | ours | us | cuSPARSE's best | us | gain | gain over its CSR |")
    gains = []
    for name, label in labels.items():
        ours, theirs = best(results, name, "custom"), best(results, name, "vendor")
        on_csr = best(results, name, "vendor", "cusparse-csr")
        gains.append((theirs[1] / ours[1], on_csr[1] / ours[1]))
        times = " | ".join(f"{row[0]} | {1e6 * row[1]:.3g}" for row in (ours, theirs))
        print(f"| {label} | {times} | {gains[-1][0]:.2f} | {gains[-1][1]:.2f} |")
    gain, over_csr = map(statistics.geometric_mean, zip(*gains, strict=True))
    print(f"| geometric mean | | | | | {gain:.2f} | {over_csr:.2f} |\n")
    return gain >= LEAST_GAIN


def print_bandwidth(results):
    """A rate counts the bytes of CSR, x and y once each. Narrow indices move fewer than that."""
    operands, device, copy = results.execute(GRID_FACTS).fetchone()
    nominal = NOMINAL_BYTES_PER_S.get(device, copy)
    print(
        f"{GRID}: {operands / 1e6:.0f} MB in CSR, on the {device}, which copies {copy / 1e12:.2f} TB/s"
    )
    print(f"| candidate | us | bytes counted | TB/s | of {nominal / 1e12:.2f} TB/s | of a copy |")
    ours, theirs = best(results, "grid", "custom"), best(results, "grid", "vendor")
    stored = results.execute(
        "SELECT value FROM metrics WHERE outcome_id = ? AND name = 'moved_bytes'", ours[4:]
    ).fetchone()
    rows = [(theirs, "CSR's", operands), (ours, "CSR's", operands)]
    for row, counted, size in rows + ([(ours, "its own", stored[0])] if stored else []):
        rate = size / row[3]
        shares = f"{rate / nominal:.0%} | {rate / copy:.0%}"
        print(f"| {row[0]} | {1e6 * row[3]:.0f} | {counted} | {rate / 1e12:.2f} | {shares} |")
    return rate / nominal >= LEAST_SHARE


def main(gputune, folder, *files):
    paths = {f"file-{i}": pathlib.Path(file).resolve() for i, file in enumerate(files)}
    cases = {name: (f'matrix = "{path}"', ON_THE_GPU) for name, path in paths.items()}
    cases["graph"] = GRAPH.replace(" ", "\n"), ON_THE_GPU
    cases["grid"] = GRID.replace(" ", "\n"), ON_THE_GRID
    results = sweep(gputune, folder, cases)
    labels = {name: path.name for name, path in paths.items()} | {"graph": GRAPH}
    verdicts = {
        f"A gain of {LEAST_GAIN}": print_gains(results, labels),
        f"{LEAST_SHARE:.0%} of the bandwidth": print_bandwidth(results),
    }
    broken = results.execute(BROKEN).fetchall()
    for row in broken:
        print(*row)
    for bar, is_met in verdicts.items():
        print(f"{bar}: {'met' if is_met else 'missed'}")
    return bool(broken) or not all(verdicts.values())


sys.exit(main(*sys.argv[1:]))
