"""Puts the entries of one sweep in a tuning table, in place of any for the same cases.

Usage: entries.py GPUTUNE DATABASE TABLE.json

A score is prepare / reuse + run, and a sweep times those two apart. So a case of matmul, solve or
spmv that was swept at reuse=1000, or read from a file, gives entries for other values of reuse too.
"""

import json
import pathlib
import re
import sqlite3
import subprocess
import sys
from typing import Any

Entry = dict[str, Any]

REUSES = {
    "matmul": (8, 30, 1000),
    "solve": (3, 6, 10, 18, 30, 55, 100, 180, 300, 550, 1000),
    "spmv": (1, 10, 30, 100, 300, 1000),
}
REUSES_OF_A_FILE = (1, 10, 100, 1000)
MARGIN = 1.5
CLOSE = 1.15
TIMES = """SELECT variant, params, kind, prepare_s, run_s FROM results
           WHERE case_key = ? AND status = 'ok' AND is_current AND cause IS NULL"""


def method_of(choice: Entry) -> tuple[str, ...]:
    """Another form, or another number of lanes, takes matrices that this one declines."""
    return choice["variant"], *re.findall(r"(?:form|lanes)=\w+", choice["params"])


def is_of_a_file(entry: Entry) -> bool:
    return "=#" in entry["key"]  # the file's hash


def ranked(entry: Entry, rows: list[Any], reuse: int) -> list[Any]:
    """A matrix like a file's takes about as long to factor, but may need many times the iterations.
    So there an iteration that beats the direct solvers only narrowly is left out."""

    def score(row: Any) -> float:
        return float(row[3] / reuse + row[4])

    if not is_of_a_file(entry):
        return sorted(rows, key=score)
    direct = min((score(row) for row in rows if "precond=" not in row[1]), default=0)
    kept = [r for r in rows if "precond=" not in r[1] or not score(r) < direct < MARGIN * score(r)]
    return sorted(kept, key=score)


def close_or_first(winner: Entry, fallbacks: list[Entry]) -> list[Entry]:
    """Those that are close to the winner, and each other variant's best."""
    seen, kept = {winner["variant"]}, []
    for choice in fallbacks:
        if choice["variant"] not in seen or choice["score_s"] < CLOSE * winner["score_s"]:
            kept.append(choice)
        seen.add(choice["variant"])
    return kept


def at_reuse(entry: Entry, rows: list[Any], reuse: int) -> Entry:
    named = {choice["variant"] for choice in (entry["winner"], *entry["fallbacks"])}
    best: dict[tuple[str, ...], Entry] = {}
    for variant, params, kind, prepare_s, run_s in ranked(entry, rows, reuse):
        score_s = float(f"{prepare_s / reuse + run_s:.4g}")
        choice = {"variant": variant, "params": params, "kind": kind, "score_s": score_s}
        if variant in named:  # Any other is not safe to dispatch.
            best.setdefault(method_of(choice), choice)
    winner, *fallbacks = best.values()
    if entry["op"] == "spmv":
        fallbacks = close_or_first(winner, fallbacks)
    return entry | {
        "key": re.sub(r" reuse=\d+", "", entry["key"]) + (f" reuse={reuse}" if reuse > 1 else ""),
        "axes": entry["axes"] | {"reuse": reuse},
        "winner": winner,
        "fallbacks": fallbacks,
    }


def replace_in(path: pathlib.Path, entries: list[Entry]) -> None:
    """A table has a line for each entry. Of two entries for one case, the later is kept."""
    lines = path.read_text().splitlines()
    head = [line for line in lines[:-2] if not line.startswith("    ")]
    by_key = {entry["key"]: entry for entry in entries}
    earlier = [line.rstrip(",") for line in lines[len(head) : -2]]
    kept = [line for line in earlier if json.loads(line)["key"] not in by_key]
    body = ",\n".join(kept + [f"    {json.dumps(entry)}" for entry in by_key.values()])
    path.write_text("\n".join([*head, body, *lines[-2:], ""]))


def main(gputune: str, database: str, table: str) -> None:
    swept = subprocess.check_output([gputune, "table", "--db", database, "--format", "json"])
    results = sqlite3.connect(database)
    entries = []
    for entry in json.loads(swept)["entries"]:
        if is_of_a_file(entry) or (entry["op"] in REUSES and entry["axes"]["reuse"] == 1000):
            rows = results.execute(TIMES, (entry["key"],)).fetchall()
            reuses = REUSES_OF_A_FILE if is_of_a_file(entry) else REUSES[entry["op"]]
            entries += [at_reuse(entry, rows, reuse) for reuse in reuses]
        else:
            entries.append(entry)
    replace_in(pathlib.Path(table), entries)


main(*sys.argv[1:])
