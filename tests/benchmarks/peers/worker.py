"""Times one library's ways, and holds their answers against gputune's. Prints a JSON line for each.

Usage: worker.py gputune|torch|cupy|jax|scipy FOLDER
Each library has a process of its own, so that none holds memory or threads while another runs.
"""

import gc
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from agreement import gap_from_ours
from case import Case, Way, read_cases

SAMPLE_S, ENOUGH_S, MOST_SAMPLES = 0.02, 0.3, 11
TOO_SLOW_TO_REPEAT_S = 2  # on the CPU, where nothing is compiled


def time_calls(library: Any, function: Callable[[], Any], calls: int) -> tuple[float, Any]:
    """Calls follow one another as in a program's loop, with one wait at the end."""
    start = time.perf_counter()
    for _ in range(calls):
        answer = function()
    library.wait(answer)
    return (time.perf_counter() - start) / calls, answer


def median_time(library: Any, function: Callable[[], Any]) -> tuple[float, Any]:
    first, answer = time_calls(library, function, 1)
    if first > TOO_SLOW_TO_REPEAT_S and library.__name__ == "with_scipy":
        return first, answer
    calls, samples = 1, []
    while sum(samples) * calls < ENOUGH_S and len(samples) < MOST_SAMPLES:
        each, answer = time_calls(library, function, calls)
        if each * calls < SAMPLE_S / 2:
            calls, samples = round(SAMPLE_S / each), []
        else:
            samples.append(each)
    return statistics.median(samples), answer


def score(library: Any, way: Way, reuse: int) -> tuple[float, Any]:
    """prepare / reuse + run, and the answer of the last timed call."""
    if way.prepare and reuse == 1:
        return median_time(library, lambda: (way.prepare(), way.run())[1])
    shared = median_time(library, way.prepare)[0] / reuse if way.prepare else 0
    each, answer = median_time(library, way.run)
    return shared + each, answer


def fetched(library: Any, answer: Any) -> Any:
    return [*map(library.fetch, answer)] if isinstance(answer, tuple) else library.fetch(answer)


def failure(error: Exception) -> dict[str, Any]:
    return {"failed": f"{type(error).__name__}: {error}"[:300]}


def measure_ours(library: Any, case: Case) -> Iterator[dict[str, Any]]:
    for way in library.ways(case, *case.load()):
        seconds, answer = score(library, way, case.reuse)
        np.save(case.answer_path, library.answer_of(case, fetched(library, answer)))
        yield {"way": way.name, "seconds": seconds}


def measure_peer(library: Any, case: Case) -> Iterator[dict[str, Any]]:
    if not hasattr(library, case.op):
        return
    inputs = case.load()
    gap = gap_from_ours(case, inputs)
    for way in getattr(library, case.op)(case, *inputs):
        row = {"way": way.name, "knows_grid": way.knows_grid}
        try:
            row["seconds"], answer = score(library, way, case.reuse)
            row["gap"] = float(gap(fetched(library, answer)))
            if not row["gap"] <= 1:
                row["failed"] = f"differs from gputune by {row['gap']:.3g} times the limit"
        except Exception as error:
            row |= failure(error)
        yield row


def main(name: str, folder: str) -> None:
    library = importlib.import_module(f"with_{name}")
    measure = measure_ours if name == "gputune" else measure_peer
    for case in read_cases(Path(folder)):
        known = {"library": name, "version": library.VERSION, "case": case.name, "way": "set-up"}
        try:
            for row in measure(library, case):
                print(json.dumps(known | row), flush=True)
        except Exception as error:
            print(json.dumps(known | failure(error)), flush=True)
        gc.collect()


if __name__ == "__main__":
    main(*sys.argv[1:])
