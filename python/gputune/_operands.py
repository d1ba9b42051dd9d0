"""Turns what a caller passes to an operation into packed arrays of one library, device and type."""

import importlib
import importlib.util
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ._arrays import HOST, NUMPY, Kind, PyTorch, dtype_name, kind_of, kind_of_type, moved
from ._errors import InvalidError
from ._frames import is_frame, numbers_of

SUPPORTED = ("float32", "float64", "complex64", "complex128")
DLPACK_CPU = 1


def is_sparse(x: Any) -> bool:
    return not kind_of(x) and (hasattr(x, "tocoo") or hasattr(x, "to_sparse_coo"))


def is_foreign(x: Any) -> bool:
    """An array of another library that has DLPack and the array API, such as JAX."""
    return is_foreign_type(type(x))  # type: ignore[arg-type]


@cache
def is_foreign_type(of: type) -> bool:
    return hasattr(of, "__array_namespace__") and hasattr(of, "__dlpack__") and not kind_of_type(of)


def from_dlpack(x: Any) -> Any:
    if x.__dlpack_device__()[0] == DLPACK_CPU:
        return np.from_dlpack(x)
    for name in ("cupy", "torch"):
        if importlib.util.find_spec(name):
            return importlib.import_module(name).from_dlpack(x)
    raise InvalidError(f"a {type(x).__name__} on a GPU needs CuPy or PyTorch, to hold the result")


def as_array(x: Any) -> tuple[Kind, Any]:
    if is_sparse(x):
        raise InvalidError("a sparse matrix was given where a dense array is needed")
    if isinstance(x, np.ma.MaskedArray):
        raise InvalidError("a masked array has no values where it is masked: call .filled()")
    kind = kind_of(x)
    if isinstance(kind, PyTorch):
        refuse_unusable(kind, x)
        x = x.detach().as_subclass(kind.array_type)
    if kind and kind is not NUMPY:
        return kind, x
    if is_foreign(x):
        return as_array(from_dlpack(x))
    array = np.asarray(x)
    return NUMPY, numbers_of(x) if array.dtype == object and is_frame(x) else array


def refuse_unusable(kind: Kind, tensor: Any) -> None:
    if tensor.requires_grad and kind.xp.is_grad_enabled():
        raise InvalidError("gputune has no gradients: detach the tensor, or use torch.no_grad()")
    if not (tensor.is_cuda or tensor.is_cpu):
        raise InvalidError(f"a tensor on the device '{tensor.device}' cannot be used")


@cache
def common_type(*names: str) -> str:
    """As in NumPy, but that whole numbers alone give float64."""
    for name in names:
        if name not in SUPPORTED and not name.startswith(("int", "uint", "bool")):
            raise InvalidError(f"{name} is not supported: convert to one of {', '.join(SUPPORTED)}")
    common = np.result_type(*names).name
    return common if common in SUPPORTED else "float64"


def one_type(*names: str) -> Sequence[str]:
    return [common_type(*names)] * len(names)


def gather(
    given: Sequence[Any], types_for: Callable[..., Sequence[str]] = one_type
) -> tuple[Kind, int, list[Any]]:
    """Gives the library, the device and the arrays. Those on the host join any on a GPU.
    `types_for` takes the name of each one's type, and gives the types that they are to have."""
    found = [as_array(x) for x in given]
    gpus = {kind.device(x) for kind, x in found} - {HOST}
    if len(gpus) > 1:
        raise InvalidError(f"the arrays are on different GPUs: {sorted(gpus)}")
    device = gpus.pop() if gpus else HOST
    kinds = [kind for kind, x in found if kind.device(x) == device]
    to = next((kind for kind in kinds if kind is not NUMPY), NUMPY)
    names = types_for(*(dtype_name(x.dtype) for _, x in found))
    with to.on_device(device):
        arrays = [moved(kind.packed(x), kind, to, device) for kind, x in found]
        return to, device, [to.packed(to.cast(x, name)) for x, name in zip(arrays, names)]


def handed_back(outputs: list[Any], given: Sequence[Any]) -> list[Any]:
    """Through DLPack, if one of the given arrays came that way."""
    for x in given:
        if is_foreign(x):
            return [x.__array_namespace__().from_dlpack(output) for output in outputs]
    return outputs
