"""Times a config's cases in gputune and its peers, on the same input files. See docs/peers.md."""

import argparse
import ctypes
import dataclasses
import fnmatch
import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import summary
from case import Case
from inputs import make_cases
from summary import Row

LIBRARY = "lib/libgputune.so.1"
PEERS = ["torch", "cupy", "jax", "scipy"]
KEPT_AXES = ("cache", "reuse", "tol", "window", "windows")  # the files give the others


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


def gputune(build: Path, *arguments: str) -> str:
    done = subprocess.run([build / "gputune", *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise ValueError(f"gputune {' '.join(arguments)}:\n{done.stdout}{done.stderr}")
    return done.stdout


def contenders(build: Path, case: Case) -> str:
    """Our own kernels among the config's variants; with no GPU, the CPU's."""
    cuda = ctypes.CDLL(str(build / LIBRARY))
    kind = "custom" if cuda.cudaGetDeviceCount(ctypes.byref(ctypes.c_int())) == 0 else "cpu"
    listed = gputune(build, "list", case.op)
    ours = re.findall(rf"^  (\S+) +{kind} (?!.*heuristic)", listed, re.MULTILINE)
    chosen = []
    for pattern in case.axes.get("variants", "*").replace(" ", "").split(","):
        glob, pinned, _ = pattern.partition(":")
        names = fnmatch.filter(ours, glob)
        chosen += [pattern] if names and pinned else names
    return ",".join(chosen or ours)


def write_table(build: Path, case: Case) -> None:
    words = [f"{axis}={Path(case.folder, name)}" for axis, name in case.files.items()]
    words += [f"{axis}={case.axes[axis]}" for axis in KEPT_AXES if axis in case.axes]
    if case.op == "matmul":  # Its times do not depend on the numbers, and drawing them is quicker.
        words = [f"{a}={value}" for a, value in case.axes.items() if a != "variants"]
    database = ["--db", str(Path(case.folder, "sweep.db"))]
    gputune(build, "sweep", case.op, *words, "--variants", contenders(build, case), *database)
    gputune(build, "table", *database, "-o", str(Path(case.folder, "table.json")))


def measure(build: Path, library: str, folder: Path) -> list[Row]:
    settings = {"GPUTUNE_LIBRARY": str(build / LIBRARY)}
    if library == "scipy":
        settings |= {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    command = [sys.executable, "-B", Path(__file__).with_name("worker.py"), library, folder]
    rows = []
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE) as done:
        for row in (json.loads(line) for line in done.stdout if line.startswith(b"{")):
            outcome = row.get("failed") or summary.say_time(row["seconds"])
            say(f"  {row['case']}, {row['way']}: {outcome}")
            rows.append(row)
    if done.returncode != 0:
        why = f"it ended with status {done.returncode}"
        rows.append({"library": library, "case": "the rest", "way": "its process", "failed": why})
    return rows


def compare(
    build: Path, config: str, peers: list[str], folder: Path
) -> tuple[list[Row], list[str]]:
    say("Writing the input files")
    cases, rows = make_cases(config, folder), []
    (folder / "cases.json").write_text(json.dumps([dataclasses.asdict(case) for case in cases]))
    for case in cases:
        say(f"Sweeping {case.name}")
        try:
            write_table(build, case)
        except ValueError as error:
            say(str(error))  # and the case fails below, for want of a table
    for library in ["gputune", *peers]:
        say(f"Timing {library}")
        rows += measure(build, library, folder)
    return rows, [case.name for case in cases]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("config")
    parser.add_argument("out", type=Path, help="a JSON file, for every way's time")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--keep", type=Path, help="a new folder, for the inputs and our answers")
    asked = parser.parse_args()
    peers = [name for name in asked.peers if importlib.util.find_spec(name)]
    for name in sorted(set(asked.peers) - set(peers)):
        say(f"{sys.executable} has no {name}, so that is left out")
    asked.out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=asked.out.parent) as scratch:
        if asked.keep:
            asked.keep.mkdir()
        rows, names = compare(
            asked.build.resolve(), asked.config, peers, (asked.keep or Path(scratch)).resolve()
        )
    asked.out.write_text(json.dumps(rows, indent=1))
    summary.write(rows, names)
    say(f"Every way's time: {asked.out}")
    return int(any("failed" in row for row in rows))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError) as error:
        say(f"peers: {error}")
        sys.exit(2)
