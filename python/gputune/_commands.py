"""The program's commands. They run in a process of their own, so no candidate can end this one.

Each takes the command's options as keywords: budget="90s" is --budget 90s, fresh=True is --fresh,
and a list repeats its option.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._errors import Error, InvalidError
from ._native import NATIVE, FilePath, call_for_json, library
from ._results import Result, case_from_json

DEFAULT_DATABASE = "results/gputune.db"
FOUND_FAULT = 1  # The exit status for a case with no correct candidate, or for a regression.
BAD_INPUT = 2


def flags_of(options: dict[str, Any]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        if name == "variants" and isinstance(given, (list, tuple)):
            given = ",".join(given)
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is not None and value is not False:
                yield flag if value is True else f"{flag}={value}"


def as_word(path: FilePath) -> str:
    """So that a file's name is never taken for an option."""
    text = os.fspath(path)
    return "./" + text if text.startswith("-") else text


def run(command: str, words: list[str], options: dict[str, Any], echoes: bool = False) -> int:
    """Its output goes through sys.stdout, which a notebook shows."""
    line = [str(NATIVE / "bin/gputune"), command, *words, *flags_of(options)]
    said = ""
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as program:
        try:
            for text in program.stdout or ():
                said = text if text.startswith("gputune: ") else said + text
                if echoes:
                    print(text, end="", file=sys.stdout, flush=True)
        except BaseException:
            program.send_signal(signal.SIGINT)  # It keeps the cases that it has finished.
            program.communicate()
            raise
    if program.returncode not in (0, FOUND_FAULT):
        why = said.removeprefix("gputune: ").strip()[-2000:]
        failure = InvalidError if program.returncode == BAD_INPUT else Error
        raise failure(why or f"gputune {command} ended with status {program.returncode}")
    return program.returncode


def results(db: FilePath = DEFAULT_DATABASE, *, device: str | None = None) -> Result:
    """Every current result in a database. `device` is part of a name, where it holds several."""
    cases = call_for_json(library().binding_results, os.fsencode(db), device and device.encode())
    return Result([case_from_json(case) for case in cases])


def sweep(
    config: FilePath,
    *axes: str,
    db: FilePath = DEFAULT_DATABASE,
    quiet: bool = False,
    **options: Any,
) -> None:
    """`gputune sweep`, of a config or as in sweep("gemm", "n=16,32", "batch=1000").

    It raises Error if a case has no correct candidate. `results(db)` reads what it stored.
    """
    if run("sweep", [as_word(config), *axes], {"db": db} | options, not quiet) == FOUND_FAULT:
        raise Error(f"a case has no correct candidate; gputune.results({os.fspath(db)!r}) says why")


def report(db: FilePath, output: FilePath) -> None:
    """Writes the HTML report."""
    run("report", [], {"db": db, "output": output})


def table(db: FilePath, output: FilePath, **options: Any) -> None:
    """Writes the tuning table, in the format of the extension: .json, .h, .csv or .txt."""
    run("table", [], {"db": db, "output": output} | options)


@dataclass(frozen=True)
class Comparison:
    passed: bool  # Nothing broke, or is surely slower.
    details: dict[str, Any]  # as in the JSON of docs/compare.md


def compare(old: FilePath, new: FilePath, **options: Any) -> Comparison:
    """`gputune compare`, of two databases."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "comparison.json")
        status = run("compare", [as_word(old), as_word(new)], options | {"output": output})
        return Comparison(status == 0, json.loads(output.read_text()))
