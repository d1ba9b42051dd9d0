"""A case with its input files, and a way to compute it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse


@dataclass
class Case:
    name: str
    op: str
    axes: dict[str, str]  # as in the config
    files: dict[str, str]  # by the axis that takes each, in the order of the operands
    folder: str

    @property
    def reuse(self) -> int:
        return int(self.axes.get("reuse", 1))

    @property
    def tol(self) -> float:
        return float(self.axes.get("tol", {"solve": 1e-8, "expm": 1e-12}[self.op]))

    @property
    def answer_path(self) -> Path:
        """Where gputune's answer is kept, for the others to be held against."""
        return Path(self.folder, "answer.npy")

    def load(self) -> list[Any]:
        return [read(Path(self.folder, name)) for name in self.files.values()]


@dataclass
class Way:
    """`run` returns the answer. What `prepare` does is shared by `reuse` runs."""

    name: str
    run: Callable[[], Any]
    prepare: Callable[[], Any] | None = None
    knows_grid: bool = False  # it is told what a general solver would have to find in the matrix


def read(path: Path) -> Any:
    if path.suffix == ".mtx":
        return scipy.io.mmread(path).tocsr()
    if path.suffix == ".npz":
        return scipy.sparse.load_npz(path)
    if path.suffix == ".csv":
        return np.ascontiguousarray(np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2).T)
    return np.load(path)


def read_cases(folder: Path) -> list[Case]:
    return [Case(**each) for each in json.loads((folder / "cases.json").read_text())]
