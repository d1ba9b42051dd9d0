"""Large products with a bias and an activation, down to 8-bit floats. See docs/matmul.md."""

from collections.abc import Hashable, Sequence
from functools import cache
from math import prod
from typing import Any, Literal

from ._arrays import Kind, dtype_name, kind_of
from ._errors import InvalidError
from ._native import FilePath
from ._operands import as_array, common_type, gather, handed_back
from ._plans import Layout, Output, Plan, Shape, case_text, remake, run, table_key

Activation = Literal["relu", "gelu"] | None

FP8 = "float8_e4m3fn"
NARROW = ("float16", "bfloat16", FP8)
MOST_PLANS_OF_A_LAYER = 8


def output_type(dtype: str) -> str:
    return "bfloat16" if dtype == FP8 else dtype


@cache
def product_types(a: str, b: str, *bias: str) -> tuple[str, ...]:
    """The factors decide, and the bias follows the output. Narrow floats are never promoted."""
    if any(name.startswith("complex") for name in (a, b, *bias)):
        raise InvalidError("matmul takes real numbers; gemm takes complex ones")
    if odd := [name for name in (a, b) if name.startswith("float8") and name != FP8]:
        raise InvalidError(f"matmul does not take {odd[0]}: its 8-bit type is {FP8}")
    if a != b and (a in NARROW or b in NARROW):
        raise InvalidError(f"matmul cannot mix {a} and {b}: convert one of them")
    dtype = a if a in NARROW else common_type(a, b)
    return dtype, dtype, *[output_type(dtype) for _ in bias]


def gather_product(given: Sequence[Any]) -> tuple[Kind, int, list[Any]]:
    return gather(given, product_types)


def lay_out(dtype: str, is_transposed: bool, a: Shape, b: Shape, *bias: Shape) -> Layout:
    """`b` is as it is stored."""
    k, n = (b[-1], b[-2]) if is_transposed and len(b) > 1 else (0, 0, *b)[-2:]
    is_batch = len(b) > 2
    if not k or a[-1:] != (k,) or (is_batch and a[:-2] != b[:-2]) or bias not in ((), ((n,),)):
        raise InvalidError(
            "matmul takes a shaped (..., k) and b shaped (k, n), or one batch of (..., m, k) and "
            f"(..., k, n), with k above 0 and any bias shaped (n,); but a is {a}, b is "
            f"{(*b[:-2], k, n) if len(b) > 1 else b}" + "".join(f", bias is {x}" for x in bias)
        )
    rows = (prod(a[:-2]), a[-2]) if is_batch else (prod(a[:-1]),)
    out = output_type(dtype)
    return Layout(
        [(*rows, k), (*rows[:-1], *b[-2:]), *bias],
        [*([] if bias else [Output((0,), out)]), Output((*rows, n), out, (*a[:-1], n))],
        prepares_each_run=True,  # since b may have changed in place
        input_dtypes=(dtype, dtype, out),
    )


def as_stored(b: Any) -> tuple[Any, bool]:
    """A transposed view, such as weights.T, is read where it is."""
    if (kind := kind_of(b)) and b.ndim > 1 and not kind.is_packed(b):
        if kind.is_packed(stored := b.swapaxes(-1, -2)):
            return stored, True
    return b, False


@cache
def case_of(is_transposed: bool, activation: Activation, tf32: bool, reuse: int) -> str:
    if activation not in (None, "relu", "gelu"):
        raise InvalidError(f"the activation is 'relu', 'gelu' or None, and not {activation!r}")
    transb, dtype = "t" if is_transposed else "n", "tf32" if tf32 else None
    return case_text("matmul", transb=transb, activation=activation, dtype=dtype, reuse=reuse)


def matmul(
    a: Any,
    b: Any,
    bias: Any = None,
    *,
    activation: Activation = None,
    tf32: bool = False,
    table: FilePath | None = None,
) -> Any:
    """activation(a @ b + bias), added up in float32, or in float64 for that type.

    Two factors of float8_e4m3fn give bfloat16. `tf32` lets float32 factors be rounded to 11 bits.
    """
    b, is_transposed = as_stored(b)
    given = (a, b) if bias is None else (a, b, bias)
    case = case_of(is_transposed, activation, tf32, 1)
    return run(case, table, lay_out, is_transposed, *given, gather=gather_product)[0]


class Linear:
    """A layer, activation(x @ weights.T + bias), whose weights are shaped (n, k) as in PyTorch.

    It holds a copy of the weights and the bias. `reuse` is about how many calls are to come with
    each shape of x.
    """

    def __init__(
        self,
        weights: Any,
        bias: Any = None,
        *,
        activation: Activation = None,
        tf32: bool = False,
        reuse: int = 1000,
        table: FilePath | None = None,
    ):
        given = (weights,) if bias is None else (weights, bias)
        self.kind, self.device, arrays = gather(
            given, lambda first, *rest: product_types(first, first, *rest)[1:]
        )
        shapes = [tuple(x.shape) for x in arrays]
        if len(shapes[0]) != 2 or shapes[1:] not in ([], [shapes[0][:1]]):
            raise InvalidError(
                f"the weights must be shaped (n, k), and any bias (n,); but their shapes are {shapes}"
            )
        self.case, self.table = case_of(True, activation, tf32, reuse), table_key(table)
        self.options = {"activation": activation, "tf32": tf32, "reuse": reuse}
        # Some plans repack the weights and others read them in place, so a change to the caller's
        # arrays would reach only some shapes of x.
        with self.kind.on_device(self.device):
            self.fixed = [*map(self.kind.copy, arrays)]
        self.pointers = [*map(self.kind.pointer, self.fixed)]
        self.plans: dict[Hashable, Plan] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return remake(type(self), self.table, self.options, *self.fixed)

    def plan_for(self, x: Any) -> Plan:
        arrays = [x, *self.fixed]
        layout = lay_out(dtype_name(x.dtype), True, *(tuple(each.shape) for each in arrays))
        plan = Plan(self.case, self.table, layout, self.kind, self.device, arrays)
        plan.prepares_each_run = False
        plan.prepare(arrays)
        plan.kept += self.fixed  # A graph that has captured the plan may outlive the layer.
        return plan

    def __call__(self, x: Any) -> Any:
        """x is shaped (..., k), on the device of the weights. It is promoted to their type."""
        kind, given, dtype = self.kind, x, self.fixed[0].dtype
        if not (probed := kind.probe((x,))) or x.dtype != dtype:
            found, x = as_array(x)
            x = found.packed(x)
            if product_types(dtype_name(x.dtype), name := dtype_name(dtype))[0] == name:
                x = found.cast(x, name)
            probed = kind.probe((x,))
        if not probed or x.dtype != dtype or kind.device(x) != self.device:
            raise InvalidError(
                f"x must be like the weights: an array of {kind.name}, of {dtype}, "
                f"on the same device; but it is of {x.dtype}"
            )
        if not (plan := self.plans.get(probed[0])):
            plan = self.plan_for(x)
            latest = sorted(self.plans.items(), key=lambda item: -item[1].last_used)
            self.plans = dict(latest[: MOST_PLANS_OF_A_LAYER - 1]) | {probed[0]: plan}
        outputs = plan.run([*probed[1], *self.pointers])
        return outputs[0] if x is given else handed_back(outputs, (given,))[0]
