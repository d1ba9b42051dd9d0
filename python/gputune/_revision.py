"""A hash of a callable's code, which tells a stored result from a stale one."""

import inspect
import re
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ._definition import digest

# What wraps another callable, as functools.partial, torch.compile and Triton's decorators do.
WRAPPED = ("func", "__func__", "__wrapped__", "_torchdynamo_orig_callable", "fn")
SIMPLE = (int, float, str, tuple, type(None))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def referred_to(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """The values of its closure, and of the globals that it names, or their attributes."""
    names = list(dict.fromkeys(n for code in codes_in(function.__code__) for n in code.co_names))
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            yield name, cell.cell_contents
        except ValueError:  # It has no value yet.
            continue
    for name in names:
        value = function.__globals__.get(name)
        if not isinstance(value, ModuleType):
            yield name, value
        elif not value.__name__.startswith("triton"):
            yield from ((each, vars(value)[each]) for each in names if each in vars(value))


def is_triton_kernel(value: Any) -> bool:
    is_tritons = type(value).__module__.startswith("triton")
    return is_tritons and isinstance(getattr(value, "fn", None), FunctionType)


def triton_parts(kernel: Any, seen: set[int]) -> Iterator[object]:
    """Its source, and all that is compiled into it. Its place in its file does not count."""
    seen.add(id(kernel))
    source = getattr(kernel, "src", None) or inspect.getsource(kernel.fn)
    yield re.sub(r"(?s)\A.*?\bdef ", "", source, count=1)
    for name, value in referred_to(kernel.fn):
        if is_triton_kernel(value):
            yield from () if id(value) in seen else triton_parts(value, seen)
        elif type(value).__name__ in ("constexpr", "dtype") or isinstance(value, SIMPLE):
            yield name, re.sub(r" at 0x\w+", "", repr(value))


def parts_of(value: Any, seen: set[int], home: str | None) -> Iterator[object]:
    """Of values, only defaults and constants in capitals count, since others may differ from run to
    run. Other modules do not count."""
    if id(value) in seen or not callable(value) or isinstance(value, type):
        return
    if is_triton_kernel(value):
        yield from triton_parts(value, seen)
        return
    seen.add(id(value))
    inner = [inspect.getattr_static(value, name, None) and getattr(value, name) for name in WRAPPED]
    if any(each is not None for each in inner):
        for each in inner:
            yield from parts_of(each, seen, home)
    elif not isinstance(value, FunctionType):
        yield type(value).__qualname__, getattr(value, "__name__", "")
        if type(value).__module__.startswith("cupy"):
            yield getattr(value, "code", "")
        yield from parts_of(getattr(type(value), "forward", type(value).__call__), seen, home)
    elif home in (None, value.__module__):
        for code in codes_in(value.__code__):
            yield code.co_code, code.co_names, [c for c in code.co_consts if isinstance(c, SIMPLE)]
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        yield [each for each in defaults if isinstance(each, (int, float))]
        for name, other in referred_to(value):
            if name.isupper() and isinstance(other, (int, float)):
                yield name, other
            yield from parts_of(other, seen, value.__module__)


def revision_of(*callables: Any) -> str:
    return digest([list(parts_of(each, set(), None)) for each in callables])
