"""Describes callables and cases as C's operations, variants and axes: see binding/definition.h."""

import hashlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from types import FunctionType
from typing import Any

from ._errors import InvalidError

LONGEST_NAME = 63
MOST_AXES = 80
COMMON_AXES = ("data", "cache", "reuse")
# The built-in matmul and spmv yield their names.
BUILT_IN = ("chain", "expm", "expmv", "fit", "gemm", "inverse", "quadform", "solve")

Axes = dict[str, float | str]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def word(value: object) -> str:
    """A name that C takes: up to 63 letters, digits, '-', '_' and '.'."""
    is_function = isinstance(getattr(value, "fn", value), FunctionType) or isinstance(value, type)
    text = getattr(value, "__name__", "") if is_function else str(value).removeprefix("torch.")
    text = re.sub(r" at 0x\w+", "", text)  # An address differs in the next process.
    plain = re.sub(r"[^\w.-]+", "_", text, flags=re.ASCII).strip("_")
    return plain if plain == text and 0 < len(text) <= LONGEST_NAME else short(plain, text)


def short(plain: str, text: str) -> str:
    """The hash keeps apart two texts that have the same plain form."""
    return f"{plain[: LONGEST_NAME - 7]}-{digest(text)[:6]}".lstrip("-")


def operation_name(name: str) -> str:
    if name in BUILT_IN:
        raise InvalidError(f"'{name}' is the name of a built-in operation: choose another")
    return word(name)


def axes_of(values: Mapping[str, object]) -> Axes:
    """A number stays one, so that sizes have neighbours. None leaves its axis out."""
    axes: Axes = {}
    for name, value in values.items():
        if value is not None:
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            is_exact = is_number and math.fabs(value) < 2**53  # type: ignore[arg-type]
            name = word(name + "_" if name in COMMON_AXES else name)
            axes[name] = float(value) if is_exact else word(value)  # type: ignore[arg-type]
    if len(axes) <= MOST_AXES:
        return axes
    items = list(axes.items())
    return dict(items[:MOST_AXES]) | {"others": "x" + digest(items[MOST_AXES:])}


def dtype_axis(names: Iterable[str]) -> str | None:
    names = list(names)
    return ".".join(names if len(set(names)) > 1 else names[:1]) or None


@dataclass
class Space:
    """A variant's parameters, and the candidates that they make."""

    variant: str
    words: dict[str, list[str]] = field(default_factory=dict)  # of each parameter
    values: dict[str, dict[str, Any]] = field(default_factory=dict)  # by parameter and word
    listed: list[list[int]] | None = None  # None allows every combination

    def index(self, param: str, value: Any) -> int:
        words, values = self.words.setdefault(param, []), self.values.setdefault(param, {})
        text = plain = "unset" if value is ... else word(value)
        while text in values and values[text] is not value and repr(values[text]) != repr(value):
            text = short(plain, text)  # as for 1 and "1", or for two lambdas
        if text not in values:
            words.append(text)
            values[text] = value
        return words.index(text)

    @classmethod
    def of_grid(cls, variant: str, grid: Mapping[str, Iterable[Any]]) -> "Space":
        space = cls(variant)
        for param, values in grid.items():
            is_list = isinstance(values, Iterable) and not isinstance(values, str)
            if not is_list or not [space.index(param, value) for value in values]:
                raise InvalidError(f"{variant}: the parameter {param} needs a list of values")
        return space

    @classmethod
    def of_list(cls, variant: str, points: Sequence[Mapping[str, Any]]) -> "Space":
        """A parameter that a point lacks has the value Ellipsis there, and is not passed."""
        space, params = cls(variant), list({param: 0 for point in points for param in point})
        if not points:
            raise InvalidError(f"{variant}: its list of parameters is empty")
        space.listed = [[space.index(p, point.get(p, ...)) for p in params] for point in points]
        return space

    def name_of(self, choices: Sequence[int]) -> str:
        pins = (f"{word(p)}={words[i]}" for (p, words), i in zip(self.words.items(), choices))
        return ":".join((self.variant, *pins))

    def params_of(self, name: str) -> dict[str, Any]:
        chosen = (pin.partition("=")[2] for pin in name.split(":")[1:])
        params = {p: values[text] for (p, values), text in zip(self.values.items(), chosen)}
        return {param: value for param, value in params.items() if value is not ...}

    def as_json(self, revision: str, description: str, is_baseline: bool = False) -> dict[str, Any]:
        return {
            "name": self.variant,
            "revision": revision,
            "description": description,
            "is_baseline": is_baseline,
            "params": {word(param): words for param, words in self.words.items()},
            "listed": self.listed,
        }
