"""Writes the .mat and .npz files that the tests read, with SciPy, NumPy, hdf5storage and h5py.

Usage: python3 tests/files/generate.py
"""

import os
from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import scipy.io
import scipy.sparse as sp

random = np.random.default_rng(1)

# Each element is its place in C order, so a reader that transposes is caught.
COUNTING = np.arange(6).reshape(2, 3)
SPARSE = np.array([[4.0, 0, 1, 0], [0, 5, 0, 2], [3, 0, 6, 0], [0, 0, 7, 8]])


def whole(*shape):
    return random.integers(-9, 10, shape).astype(float)


def whole_complex(*shape):
    return whole(*shape) + 1j * whole(*shape)


def save_v7(path, arrays):
    scipy.io.savemat(path, arrays, do_compression=True)


def save_v73(path, arrays):
    Path(path).unlink(missing_ok=True)
    hdf5storage.savemat(path, arrays, format="7.3", store_python_metadata=False)


def pages_first(array):
    """(rows, columns, ..., pages) as NumPy's users have it."""
    return np.moveaxis(array.squeeze(), -1, 0)


def write_pages():
    """The operations' inputs."""
    arrays = {
        "Q": whole_complex(16, 16, 1, 3).astype(np.complex64),
        "W": whole_complex(16, 1, 5).astype(np.complex64),
        "A": whole_complex(3, 3, 4),
        "B": whole(3, 3, 1, 4),
        "x": whole_complex(3, 1, 4),
        "y": whole(3, 4),
    }
    arrays["y_pages"] = arrays["y"].reshape(3, 1, 4)
    scipy.io.savemat("pages5.mat", arrays)
    save_v7("pages7.mat", arrays)
    save_v73("pages73.mat", arrays)
    np.savez_compressed("pages.npz", **{name: pages_first(a) for name, a in arrays.items()})
    returns = random.standard_normal((60, 2)).astype(np.float32)
    save_v7("series.mat", {"R": returns, "wide": returns.T, "row": returns[:, 1]})
    np.savez("series.npz", R=returns)


def write_classes():
    names = "float64 float32 int8 uint8 int16 uint16 int32 uint32 int64 uint64".split()
    arrays = {name: COUNTING.astype(name) for name in names}
    arrays["complex"] = COUNTING * (1 - 2j)
    arrays["logical"] = COUNTING % 2 == 1
    arrays["large"] = np.array([[2**62 + 1]])
    save_v7("classes7.mat", arrays)
    save_v73("classes73.mat", arrays)
    np.savez_compressed(
        "classes.npz",
        fortran=np.asfortranarray(COUNTING),
        big_endian=COUNTING.astype(">f8"),
        **arrays,
    )


def add_v73_sparse(file, name, matrix):
    """As MATLAB lays one out. A matrix of zeros has only its column starts."""
    group = file.create_group(name)
    group.attrs["MATLAB_class"] = np.bytes_("double")
    group.attrs["MATLAB_sparse"] = np.uint64(matrix.shape[0])
    group["jc"] = matrix.indptr.astype(np.uint64)
    if matrix.nnz:
        is_complex = np.iscomplexobj(matrix.data)
        pairs = [("real", float), ("imag", float)]
        group["data"] = matrix.data.view(pairs) if is_complex else matrix.data
        group["ir"] = matrix.indices.astype(np.uint64)


def write_sparse():
    matrices = {
        "S": sp.csc_matrix(SPARSE),
        "C": sp.csc_matrix(SPARSE * (1 - 2j)),
        "Z": sp.csc_matrix((4, 4)),
        "b": sp.csc_matrix([[0.0], [1], [0], [2]]),
    }
    dense = {"D": SPARSE, "v": np.array([[1.0, 2, 3, 4]])}
    save_v7("sparse7.mat", {**matrices, **dense, "L": sp.csc_matrix(SPARSE != 0)})
    save_v73("sparse73.mat", dense)
    with h5py.File("sparse73.mat", "a") as file:
        for name, matrix in matrices.items():
            add_v73_sparse(file, name, matrix)

    csr = sp.csr_matrix(SPARSE)
    for name in "csr", "csc", "dia":
        sp.save_npz(f"{name}.npz", csr.asformat(name))
    sp.save_npz("bsr.npz", csr.tobsr((2, 1)).astype(np.float32), compressed=False)
    sp.save_npz("complex.npz", csr * (1 - 2j))
    # Each entry comes as two halves, in no order.
    order = random.permutation(2 * csr.nnz) % csr.nnz
    coo = csr.tocoo()
    sp.save_npz("coo.npz", sp.coo_matrix((coo.data[order] / 2, (coo.row[order], coo.col[order]))))
    sp.save_npz("boolean.npz", sp.coo_matrix((order >= 0, (coo.row[order], coo.col[order]))))
    unsorted = csr.astype(np.int16)
    swapped = np.arange(csr.nnz) ^ 1
    unsorted.data, unsorted.indices = unsorted.data[swapped], csr.indices[swapped].astype(np.int64)
    unsorted.indptr = csr.indptr.astype(np.int64)
    sp.save_npz("unsorted.npz", unsorted)
    csr.indices[-1] = 4
    sp.save_npz("outside.npz", csr)


def write_awkward():
    """Arrays that are refused, or that are easy to misread."""
    with_nan = np.ones((2, 2, 1, 3))
    with_nan[1, 0, 0, 2] = np.nan
    others = {"record": {"Q": COUNTING}, "cells": np.array([1, "a"], object), "text": "words"}
    others["empty"] = np.zeros((0, 3))
    shapes = {
        "grid": np.arange(24.0).reshape(2, 2, 2, 3),
        "other_grid": np.ones((2, 2, 3, 2)),
        "numpy_order": np.ones((5, 2, 2)),
        "doubtful": np.ones((1, 1, 2, 2)),
        "scalars": np.array([[[2.0, 4, 8]]]),
        "rows": np.ones((5, 16)),
        "square_pages": np.ones((3, 1, 3)),
        "with_nan": with_nan,
        "singular": np.dstack([np.eye(2), np.ones((2, 2))]),
    }
    save_v7("awkward7.mat", {**others, **shapes})
    save_v73("awkward73.mat", others)
    with h5py.File("awkward73.mat", "a") as file:
        file["h5py_complex"] = COUNTING * 1j  # whose parts h5py names r and i
        file["h5py_complex"].attrs["MATLAB_class"] = np.bytes_("double")
        # HDF5 stores nothing for chunks that were never written, so these take no room.
        huge = file.create_dataset("huge", (10**8, 16, 16), float, chunks=True)
        huge.attrs["MATLAB_class"] = np.bytes_("double")
        add_v73_sparse(file, "huge_sparse", sp.csc_matrix((4, 4)))
        for part in "data", "ir":
            file["huge_sparse"].create_dataset(part, (10**9,), float, chunks=True)
    np.savez("awkward.npz", pickled=sp.csr_matrix(SPARSE), text="words", empty=np.zeros((0, 3)))
    save_v7("zeros.mat", {"Z": np.zeros((200, 200))})
    np.savez_compressed("zeros.npz", np.zeros((200, 200)))
    scipy.io.savemat("version4.mat", {"A": SPARSE}, format="4")


os.chdir(Path(__file__).parent)
write_pages()
write_classes()
write_sparse()
write_awkward()
