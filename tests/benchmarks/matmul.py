"""matmul's winners against cuBLASLt's first heuristic. Usage: matmul.py GPUTUNE FOLDER CONFIG

It sweeps the config's bf16 layers with a cold cache: each at 1 and at 16 tokens, and those whose
rows are misaligned at 2,048 and 8,192. TOKENS replaces the first two, as in TOKENS=1,4,8,16.
"""

import configparser
import os
import pathlib
import sqlite3
import statistics
import subprocess
import sys

LARGE_BYTES = 20e6  # With smaller weights, cuBLASLt's time can be that of its call on the host.
ROWS = """SELECT case_label, variant || ':' || params, score_s, winner FROM results
          WHERE status = 'ok' AND is_current ORDER BY score_s"""


def write_config(source, path):
    config = configparser.ConfigParser()
    config.read_string(pathlib.Path(source).read_text())
    for name in config.sections():
        layer = config[name]
        is_ragged = any(int(n) % 8 for n in layer["n"].split(","))
        layer["m"] = os.environ.get("TOKENS", "1, 16") + (", 2048, 8192" if is_ragged else "")
        layer["variants"] = "cublaslt, streaming, ragged:panel=64"
        if layer.get("dtype", "bf16") != "bf16":
            config.remove_section(name)
    with open(path, "w") as file:
        config.write(file)


def sweep(gputune, folder, source):
    """Gives each case's candidates, the fastest first."""
    config, database = pathlib.Path(folder, "matmul.ini"), pathlib.Path(folder, "matmul.db")
    write_config(source, config)
    database.unlink(missing_ok=True)
    with open(database.with_suffix(".log"), "w") as log:
        command = [gputune, "sweep", config, "--db", database]
        if subprocess.run(command, stdout=log, stderr=log).returncode:
            sys.exit(f"the sweep failed: see {log.name}")
    cases = {}
    for label, *row in sqlite3.connect(database).execute(ROWS):
        cases.setdefault(label, []).append(row)
    return cases


def main(gputune, folder, source):
    few, aligned, large, ragged, every = [], [], [], [], []
    print("| m | n | k | cuBLASLt | the winner | gain | |")
    cases = []
    for label, rows in sweep(gputune, folder, source).items():
        axes = dict(word.split("=") for word in label.split()[1:])
        cases.append((*(int(axes[name]) for name in "knm"), rows))
    for k, n, m, rows in sorted(cases):
        baseline_s = next(time for name, time, _ in rows if name == "cublaslt:")
        name, winner_s, _ = next(row for row in rows if row[2])
        gain = baseline_s / winner_s
        times = f"{1e6 * baseline_s:.1f} us | {1e6 * winner_s:.1f} us"
        print(f"| {m} | {n} | {k} | {times} | {gain:.2f}x | {name.rstrip(':')} |")
        every.append(gain)
        (few if m <= 16 else ragged).append(gain)
        aligned += [gain] if n % 8 == 0 else []
        large += [gain] if n % 8 == 0 and 2 * n * k >= LARGE_BYTES else []
    if not few or not ragged:
        sys.exit("there is nothing to compare: it needs a GPU, and a layer with misaligned rows")
    bars = [
        ("m <= 16, in the geometric mean", statistics.geometric_mean(few), 1.15),
        ("the same without the misaligned layers", statistics.geometric_mean(aligned), 1.15),
        ("misaligned rows with m >= 2048, at the least", min(ragged), 3),
        ("any case, at the least", min(every), 1 / 1.02),
    ]
    for words, gain, bar in bars:
        print(f"{words}: {gain:.2f}x, {'over' if gain >= bar else 'UNDER'} the bar of {bar:.2f}x")
    if large:
        print(
            f"m <= 16 on aligned weights of 20 MB or more: {statistics.geometric_mean(large):.2f}x"
        )
    return any(gain < bar for _, gain, bar in bars)


sys.exit(main(*sys.argv[1:]))
