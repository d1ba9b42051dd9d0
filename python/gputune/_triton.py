"""A Triton Autotuner that races its configs. Only autotune imports this, since it needs Triton."""

import copy
import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cached_property, partial
from itertools import cycle
from typing import Any

import triton
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.runtime.autotuner import Autotuner
from triton.runtime.errors import OutOfResources, PTXASError

from ._answers import Answer, Tolerances, tolerance_of
from ._arguments import UNLIKE_FACTORS, Arguments, arrays_in, is_array, package_of
from ._arrays import FLOATS, HOST, Kind, dtype_name
from ._autotune import Options
from ._contest import ROUNDS, Contest, place_of
from ._definition import Space, axes_of, digest, dtype_axis, operation_name
from ._errors import Error, InvalidError, warn
from ._native import FilePath, call_for_json, library
from ._results import Result
from ._revision import is_triton_kernel, revision_of
from ._vote import hold_vote

VARIANT = "triton"
MOST_VOTERS = 64
UNCHECKED = "the kernel changes none of its arguments, so its configs could not be compared, and the race is not stored"


def settings_of(config: Any) -> dict[str, Any]:
    settings = dict(config.all_kwargs())
    if settings.get("num_ctas") == 1:
        del settings["num_ctas"]
    return settings


def name_configs(configs: list[Any]) -> tuple[Space, dict[str, Any]]:
    """Configs that differ only in their hooks are told apart by a number."""
    points: list[dict[str, Any]] = []
    for config in configs:
        point = settings_of(config)
        while point in points:
            point["repeat"] = point.get("repeat", 0) + 1
        points.append(point)
    space = Space.of_list(VARIANT, points)
    return space, dict(zip(map(space.name_of, space.listed or ()), configs, strict=True))


def second_values(factors: Iterator[float], kind: Kind, x: Any) -> Any:
    """A multiple of the first. An array of nothing but zeros or NaN, as a warm-up passes, gets a pattern:
    configs would agree on it whatever they did."""
    if (abs(x) > 0).any():
        return x * next(factors)
    places = kind.count_to(x.reshape(-1).shape[0], x).reshape(x.shape)
    return kind.cast(places * 7919 % 251 + 1, "float32") / 252


def is_zeros(value: Any) -> bool:
    return is_array(value) and not value.any()


def has_filled(named: dict[str, Any], zeros: list[str]) -> bool:
    kind, device = place_of(named)
    if device != HOST and kind.is_capturing():
        return False
    return not all(is_zeros(named.get(name)) for name in zeros)


def dtypes_in(names: list[str], named: dict[str, Any]) -> list[Any]:
    """A tensor descriptor has that of its base."""
    found = (named.get(name) for name in names)
    typed = (x if hasattr(x, "dtype") else getattr(x, "base", None) for x in found)
    return [x.dtype for x in typed if x is not None]


class Tuning(Contest):
    """The race of a kernel's configs on the arguments of one call."""

    keeps_only_checked = True

    def __init__(
        self, tuner: "Tuner", configs: dict[str, Any], values: dict[str, Any], positional: int
    ):
        super().__init__(values, positional)
        self.tuner, self.configs = tuner, configs
        self.compiled: set[str] = set()
        self.hooked: dict[str, Any] | None = None  # the arguments that await the post_hook
        self.first_error: BaseException | None = None
        # Sums in another order differ by the rounding of the narrowest type that they pass through.
        floats = [tolerance_of(x.dtype) for _, x in arrays_in("", values) if x.itemsize > 1]
        self.tolerances = Tolerances(max(floats, default=0.0), tuner.options.tolerance)

    def bind(self, name: str, arguments: Arguments) -> Callable[[], Any]:
        tuner, config = self.tuner, self.configs[name]
        args, kwargs = arguments.split()
        launch = partial(tuner.fn.run, *args, **kwargs, **config.all_kwargs())
        named = arguments.values | config.all_kwargs()
        self.zero(arguments)

        def run() -> None:
            if config.pre_hook:
                config.pre_hook(named)
            if tuner.user_defined_pre_hook:
                tuner.pre_hook(named)
            self.hooked = named
            launch()

        return run

    def zero(self, arguments: Arguments) -> None:
        """Triton's own pre_hook does this, unless the user's has taken its place."""
        for name in () if self.tuner.user_defined_pre_hook else self.tuner.reset_to_zero:
            arguments.values[name].zero_()

    def end_run(self, error: BaseException | None = None) -> None:
        """The post_hook waits for the check, since it may put back what the kernel wrote."""
        named, self.hooked = self.hooked, None
        if error and (not self.first_error or self.declines(self.first_error)):
            self.first_error = error
        if named is not None and self.tuner.user_defined_post_hook:
            self.tuner.post_hook(named, exception=error)

    def declines(self, error: BaseException) -> bool:
        return isinstance(error, (OutOfResources, CompileTimeAssertionFailure, PTXASError))

    def compile(self, names: list[str]) -> None:
        """In threads: Triton's compiler leaves Python's lock free for most of its time."""
        super().compile(names)
        names = [name for name in names if name not in self.compiled]
        self.compiled.update(names)
        if self.device == HOST or not names:  # as under TRITON_INTERPRET
            return
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            try:
                self.warm_up_triton(pool)
                for job in as_completed([pool.submit(self.compiler_of(name)) for name in names]):
                    with suppress(Exception):  # It fails again when it runs, and says why then.
                        _ = job.result().run  # which builds the launcher, and loads the code
            finally:
                pool.shutdown(cancel_futures=True)

    def warm_up_triton(self, pool: ThreadPoolExecutor) -> None:
        """What Triton sets up at its first use, which the threads would each do."""
        from triton.runtime import cache

        hashing = pool.submit(getattr(cache, "triton_key", int))
        _ = self.tuner.kernel.device_caches[triton.runtime.driver.active.get_current_device()]
        hashing.result()

    def compiler_of(self, name: str) -> Callable[[], Any]:
        """A config's pre_hook may set the block shape of a descriptor, so each gets its own."""
        config, arguments = self.configs[name], self.arguments(0)
        own = copy.copy(arguments)
        own.values = {
            key: copy.copy(value)
            if package_of(value) == "triton" and hasattr(value, "base")
            else value
            for key, value in arguments.values.items()
        }
        if config.pre_hook:
            with suppress(Exception):
                config.pre_hook(own.values | config.all_kwargs())
        args, kwargs = own.split()

        def compile_one() -> Any:
            with self.kind.on_device(self.device):
                return self.tuner.fn.run(*args, **kwargs | config.all_kwargs() | {"warmup": True})

        return compile_one

    def make_round(self, number: int) -> Arguments:
        """A kernel cannot remember its inputs, so the second ones serve as unseen ones too."""
        if number >= ROUNDS:
            return self.arguments(1)
        if number == 0:
            made = Arguments(self.values, self.positional)
        else:
            made = self.arguments(0).varied(partial(second_values, cycle(UNLIKE_FACTORS)))
        made.save_surroundings(self.tuner.options.ignore)
        return made

    def find_answer(self, number: int) -> Answer:
        arguments, options = self.arguments(number), self.tuner.options

        def answer() -> Answer:
            return Answer(None, arguments, self.tolerances, set(options.ignore))

        if options.reference:
            self.zero(arguments)
            named = {
                name: arguments.values[name]
                for name in self.tuner.arg_names
                if name in arguments.values
            }
            returned = self.run_alone("the reference", partial(options.reference, named))
            if (found := answer()).is_empty and returned is not None and number:
                raise InvalidError("the reference must write its answer into the arguments")
            return found
        names = [name for name in self.configs if name not in self.culprits]
        voters = names[:: 1 + (len(names) - 1) // min(options.search or MOST_VOTERS, MOST_VOTERS)]
        self.compile(voters)
        return hold_vote(voters, partial(self.cast_vote, arguments), arguments, answer)

    def cast_vote(self, arguments: Arguments, name: str) -> bool:
        """Leaves its answer in the arguments, or gives False."""
        self.restore(thoroughly=True)
        try:
            self.run_alone(name, self.bind(name, arguments))
        except Exception as error:
            if self.box.has_faulted:
                raise
            self.end_run(error)
            return False
        return True


class Tuner(Autotuner):  # type: ignore[misc]
    """It has the attributes of Triton's. `results` has a Result for each key that it has looked up."""

    def __init__(self, fn: Any, options: Options, **tritons: Any):
        super().__init__(fn, fn.arg_names, **tritons)
        self.options, self.lock = options, threading.RLock()
        self.results: dict[tuple[Any, ...], Result] = {}
        self.blank: dict[tuple[Any, ...], tuple[Any, list[str]]] = {}  # see choose
        self.kernel = fn
        while not is_triton_kernel(self.kernel):  # under triton.heuristics
            self.kernel = self.kernel.fn
        self.op = operation_name(options.name or f"triton.{self.base_fn.__name__}")
        if unknown := {*options.ignore, *self.reset_to_zero, *self.restore_value} - {
            *self.arg_names
        }:
            raise InvalidError(f"{self.base_fn.__name__} has no argument {sorted(unknown)}")

    @cached_property
    def revisions(self) -> tuple[str, str]:
        """Of the kernel, which a table is held to; and of all else that a stored race depends on."""
        options, hooks = self.options, [config.pre_hook for config in self.configs]
        heuristics = getattr(self.fn, "values", {}).values()
        callables = revision_of(
            options.reference, self.pre_hook, self.post_hook, *hooks, *heuristics
        )
        settings = (
            options.tolerance,
            sorted(options.ignore),
            self.reset_to_zero,
            triton.__version__,
        )
        return revision_of(self.kernel), digest(
            callables, settings, list(name_configs(self.configs)[1])
        )

    @property
    def database(self) -> FilePath | None:
        """By default a file in the cache, for this kernel's code and configs."""
        if self.options.db is not ...:
            return self.options.db
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        cache = os.environ.get("GPUTUNE_CACHE") or os.path.join(home, "gputune")
        folder = os.path.join(cache, "autotune")
        with suppress(OSError):
            os.makedirs(folder, exist_ok=True)
        if os.access(folder, os.W_OK):
            return os.path.join(folder, f"{self.op}-{digest(self.revisions)}.db")
        warn(
            f"{folder} cannot be written, so nothing is remembered: set GPUTUNE_CACHE, or give db="
        )
        return None

    def run(self, *args: Any, **kwargs: Any) -> Any:
        named = dict(zip(self.arg_names, args)) | kwargs
        config = self.configs[0]
        if len(self.configs) > 1:
            values = (named[name] for name in self.keys if name in named)
            key = (*values, *map(str, dtypes_in(self.arg_names, named)))
            config = self.cache.get(key) or self.choose(key, named, len(args), kwargs)
        self.best_config = config
        if config.pre_hook:
            config.pre_hook(named | config.all_kwargs())
        return self.fn.run(*args, **kwargs, **config.all_kwargs())

    def choose(
        self, key: tuple[Any, ...], named: dict[str, Any], positional: int, kwargs: dict[str, Any]
    ) -> Any:
        with self.lock:
            if key in self.cache:
                return self.cache[key]
            if key in self.blank and not has_filled(named, self.blank[key][1]):
                return self.blank[key][0]
            _ = self.revisions  # before pruning, which may change the configs
            self.nargs: dict[str, Any] | None = dict(list(named.items())[:positional])
            try:
                pruned = list(self.prune_configs(kwargs))
            finally:
                self.nargs = None
            if conflicts := {name for config in pruned for name in config.kwargs} & named.keys():
                raise InvalidError(
                    f"{sorted(conflicts)} are given both by the call and by a config"
                )
            if kwargs.get("warmup"):  # It only compiles, so there is nothing to race.
                return pruned[0]
            # Names come from the whole list, so that they do not depend on what was pruned.
            whole = [*self.configs, *(config for config in pruned if config not in self.configs)]
            space, by_name = name_configs(whole)
            configs = {name: config for name, config in by_name.items() if config in pruned}
            space.listed = [row for row in space.listed or () if space.name_of(row) in configs]
            tuning = Tuning(self, configs, named, positional)
            definition = self.define(space, named)
            table = self.options.table
            name = (
                look_up(table, definition, tuning) if table else self.race(key, definition, tuning)
            )
            self.pre_hook(named | configs[name].all_kwargs(), reset_only=True)  # as Triton does
            # Configs that could not be compared on arrays of zeros race again once those are filled.
            zeros = [name for name in named if tuning.was_unchecked and is_zeros(named[name])]
            if zeros:
                self.blank[key] = configs[name], zeros
            else:
                self.cache[key] = configs[name]
            return configs[name]

    def define(self, space: Space, named: dict[str, Any]) -> dict[str, Any]:
        names = map(dtype_name, dtypes_in(self.arg_names, named))
        dtype = dtype_axis(FLOATS.get(name, name) for name in names)
        keys = {name + "_" * (name == "dtype"): named[name] for name in self.keys if name in named}
        return {
            "op": self.op,
            "revision": self.revisions[1],
            "description": "a Triton kernel",
            "axes": axes_of(keys | {"dtype": dtype}),
            "libraries": {"triton": triton.__version__},
            "variants": [space.as_json(self.revisions[0], "its configs")],
        }

    def race(self, key: tuple[Any, ...], definition: dict[str, Any], tuning: Tuning) -> str:
        began, options = time.perf_counter(), self.options
        case, has_raced = tuning.run(
            definition,
            self.database,
            search=options.search,
            budget=options.budget,
            hides_launch=True,
            reuses=not options.retry,
            retries=options.retry,
            replays=False,
        )
        self.results[key] = Result([case])
        if not case.winner:
            raise tuning.first_error or Error(
                f"no config is correct. With retry=True, any that crashed run again.\n{self.results[key]}"
            )
        self.configs_timings = {
            tuning.configs[each.name]: [
                1e3 * (t or float("inf")) for t in (each.time, each.low, each.high)
            ]
            for each in case.outcomes
            if each.name in tuning.configs
        }
        if has_raced:
            self.bench_time = time.perf_counter() - began
            report_on(self.results[key], tuning)
        return case.winner


def report_on(result: Result, tuning: Tuning) -> None:
    label = result.cases[0].label
    if rejected := [each for each in result if each.status in ("wrong", "failed")]:
        listed = "".join(f"\n  {each.name}: {each.reason}" for each in rejected[:5])
        warn(f"{label}: {len(rejected)} of {len(result.outcomes)} configs are rejected{listed}")
    if tuning.was_unchecked:
        warn(f"{label}: {UNCHECKED}")
    if os.environ.get("TRITON_PRINT_AUTOTUNING") == "1":
        print(result)


def look_up(table: FilePath, definition: dict[str, Any], tuning: Tuning) -> str:
    request = json.dumps(definition | {"on_device": tuning.device != HOST}).encode()
    with tuning.kind.on_device(tuning.device):
        picks: list[str] = call_for_json(library().binding_lookup, request, os.fsencode(table))
    if not picks:
        raise InvalidError(
            f"{table} has no entry for {definition['op']} with this code, one of these configs and "
            f"{definition['axes']}. Tune that case, and write the table again"
        )
    return picks[0]
