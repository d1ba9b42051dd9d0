"""Finds the fastest correct way to do something on a GPU. See docs/python.md."""

from ._autotune import autotune
from ._commands import Comparison, compare, report, results, sweep, table
from ._errors import DeviceFault, Error, InvalidError, SingularError, TuningWarning
from ._fit import Fit, fit
from ._loss import LossFit
from ._matmul import Linear, matmul
from ._operations import chain, expm, gemm, inverse, quadform
from ._plans import clear_plans
from ._race import race
from ._results import Case, Outcome, Result
from ._sparse import Solver, expmv, solve
from ._spmv import SparseMatrix, spmv

__all__ = [
    "Case",
    "Comparison",
    "DeviceFault",
    "Error",
    "Fit",
    "InvalidError",
    "Linear",
    "LossFit",
    "Outcome",
    "Result",
    "SingularError",
    "Solver",
    "SparseMatrix",
    "TuningWarning",
    "autotune",
    "chain",
    "clear_plans",
    "compare",
    "expm",
    "expmv",
    "fit",
    "gemm",
    "inverse",
    "matmul",
    "quadform",
    "race",
    "report",
    "results",
    "solve",
    "spmv",
    "sweep",
    "table",
]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'gputune' has no attribute {name!r}")
    from importlib.metadata import version  # which is slow to import

    return version("gputune")
