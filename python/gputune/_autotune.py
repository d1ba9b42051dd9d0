"""triton.autotune's decorator, with a race behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import Any

from ._contest import must_be_limits
from ._native import FilePath


@dataclass(frozen=True)
class Options:
    """The arguments of autotune that Triton's lacks."""

    reference: Callable[[dict[str, Any]], Any] | None
    tolerance: float | None
    ignore: Sequence[str]
    search: int | None
    budget: float | None
    name: str | None
    db: FilePath | None | EllipsisType
    table: FilePath | None
    retry: bool


def autotune(
    configs: Sequence[Any],
    key: Sequence[str],
    prune_configs_by: dict[str, Any] | None = None,
    reset_to_zero: Sequence[str] | None = None,
    restore_value: Sequence[str] | None = None,
    pre_hook: Callable[..., Any] | None = None,
    post_hook: Callable[..., Any] | None = None,
    warmup: int | None = None,
    rep: int | None = None,
    use_cuda_graph: bool = False,
    do_bench: Callable[..., Any] | None = None,
    cache_results: bool = False,
    *,
    reference: Callable[[dict[str, Any]], Any] | None = None,
    tolerance: float | None = None,
    ignore: Sequence[str] = (),
    search: int | None = None,
    budget: float | None = None,
    name: str | None = None,
    db: FilePath | None | EllipsisType = ...,
    table: FilePath | None = None,
    retry: bool = False,
) -> Callable[[Any], Any]:
    """Takes the place of triton.autotune, and its arguments.

    warmup, rep, use_cuda_graph, do_bench and cache_results have no effect, since the race does its
    own timing and always remembers.

    Args:
        reference: Takes the kernel's arguments as a dict, and writes the right outputs into them.
            By default the answer that most configs give is the right one.
        tolerance: The relative error allowed. By default that of the narrowest type among the
            arguments, of 16 bits or more.
        ignore: Arguments that may differ from config to config, such as workspace.
        search: The most configs to try. By default 256 of over 512.
        budget: The seconds to spend on each key.
        name: The operation's name in the database. By default triton.NAME, after the kernel.
        db: The database. By default one in the user's cache, and with None there is none.
        table: A tuning table to take each config from, with no tuning at all.
        retry: Whether to race a stored key again, with any config that ended an earlier process.
    """
    from ._triton import Tuner

    must_be_limits(tolerance, search, budget)
    ignore = [ignore] if isinstance(ignore, str) else ignore
    options = Options(reference, tolerance, ignore, search, budget, name, db, table, retry)
    return lambda kernel: Tuner(
        kernel,
        options,
        configs=configs,
        key=key,
        reset_to_zero=reset_to_zero,
        restore_value=restore_value,
        pre_hook=pre_hook,
        post_hook=post_hook,
        prune_configs_by=prune_configs_by,
    )
