"""Reads what `gputune run` wrote, with SciPy or NumPy, and holds it to NumPy's own answer.

Usage: check.py OPERATION FILE
"""

import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.linalg

HERE = Path(__file__).parent
Q, W, A, B, x, y = (np.load(HERE / "pages.npz")[name] for name in "QWABxy")
S = scipy.io.loadmat(HERE / "sparse7.mat")["D"]
FORMS = np.einsum("vi,mij,vj->vm", W.conj(), Q, W).real
STATUS = np.zeros(4, np.int32)

operation, path = sys.argv[1:]
is_matlab = path.lower().endswith(".mat")


def fit():
    """From the CSV that the same command wrote, which goes column by column."""
    table = np.loadtxt("fits.csv", delimiter=",", skiprows=1, usecols=range(1, 7)).reshape(2, -1, 6)
    start = table[0, :, 0].astype(np.int32) + is_matlab
    return {"fits": table[:, :, 1:].swapaxes(0, 1), "info": None, "start": start}


# Each array as NumPy has it. None stands for one whose values are not checked.
expected = {
    "maxima": lambda: {
        "values": FORMS.max(1),
        "index": FORMS.argmax(1).astype(np.int32) + is_matlab,
    },
    "table": lambda: {"values": FORMS},
    "gemm": lambda: {"c": A @ B},
    "inverse": lambda: {"inverse": np.linalg.inv(A), "status": STATUS},
    "chain": lambda: {
        "z": np.einsum("pi,pij,pj->p", y.conj(), np.linalg.inv(A @ B), x),
        "status": STATUS,
    },
    "expm": lambda: {"p": scipy.linalg.expm(S), "info": None},
    "exponentials": lambda: {"p": scipy.linalg.expm(A), "info": None},
    "expmv": lambda: {"y": scipy.linalg.expm(S) @ [0, 1, 0, 2], "info": None},
    "spmv": lambda: {"y": S @ [0, 1, 0, 2]},
    "fit": fit,
    "apply": lambda: {
        "products": np.einsum("pij,pj->pi", B, y),
        "copy": B.astype(np.float32 if is_matlab else np.float16),
    },
}[operation]()

written = scipy.io.loadmat(path, appendmat=False) if is_matlab else np.load(path)
assert sorted(name for name in written if not name.startswith("__")) == sorted(expected)
for name, want in expected.items():
    if want is None:
        continue
    if is_matlab and want.ndim != 2:
        want = want[:, None] if want.ndim == 1 else np.moveaxis(want, 0, -1)
    got = written[name]
    assert (got.shape, got.dtype) == (want.shape, want.dtype), (name, got.shape, got.dtype)
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-5 * abs(want).max(), err_msg=name)
