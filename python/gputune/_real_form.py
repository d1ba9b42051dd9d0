"""A complex problem as a real one of twice the size, as in variants/common/real_form.h.

An entry p + iq becomes the block [[p, -q], [q, p]]. A complex vector is already in real form.
"""

from typing import Any

from ._arrays import Kind

COMPLEX_TYPES = {"float32": "complex64", "float64": "complex128"}


def sparse_to_real_form(kind: Kind, values: Any, starts: Any, columns: Any) -> list[Any]:
    """Takes and gives the parts of a Csr. Every block is whole, so new values keep the pattern."""
    n, count, starts = len(starts) - 1, len(values), kind.cast(starts, "int64")
    entries = kind.count_to(count, starts)
    rows = kind.xp.searchsorted(starts, entries, side="right") - 1
    top, bottom = 2 * (starts[rows] + entries), 2 * (starts[rows + 1] + entries)
    p, q = values.real, values.imag
    reals, places = (kind.empty((4 * count,), like.dtype, like) for like in (p, columns))
    for at, left, right in ((top, p, -q), (bottom, q, p)):
        reals[at], reals[at + 1] = left, right
        places[at], places[at + 1] = 2 * columns, 2 * columns + 1
    firsts = kind.empty((2 * n + 1,), starts.dtype, starts)
    firsts[::2], firsts[1::2] = 4 * starts, 2 * (starts[:-1] + starts[1:])
    return [reals, kind.cast(firsts, "int32"), places]


def dense_to_real_form(kind: Kind, a: Any) -> Any:
    p, q = a.real, a.imag
    real = kind.empty((*a.shape[:-2], 2 * a.shape[-2], 2 * a.shape[-1]), p.dtype, p)
    real[..., ::2, ::2], real[..., ::2, 1::2] = p, -q
    real[..., 1::2, ::2], real[..., 1::2, 1::2] = q, p
    return real


def dense_from_real_form(real: Any) -> Any:
    """A block has each part twice. Their mean is no further from the truth than the whole is."""
    half = real / 2
    top, bottom = half[..., ::2, :], half[..., 1::2, :]
    return (top[..., ::2] + bottom[..., 1::2]) + 1j * (bottom[..., ::2] - top[..., 1::2])
