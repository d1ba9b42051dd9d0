"""Races any callables against a reference."""

import inspect
import itertools
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Number
from typing import Any, Literal

from ._answers import Answer, Expected, Tolerances, tolerance_of
from ._arguments import UNLIKE_FACTORS, Arguments, SavedArray, arrays_in
from ._arrays import FLOATS, HOST, NUMPY, dtype_name, kind_of
from ._commands import DEFAULT_DATABASE
from ._contest import ROUNDS, Contest, must_be_limits
from ._definition import Axes, Space, axes_of, digest, dtype_axis, operation_name, word
from ._errors import Error, InvalidError, warn
from ._native import FilePath
from ._results import Case, Result
from ._revision import revision_of

Function = Callable[..., Any]
Parameters = Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]]

OUTSIDE_REFERENCE = "the reference"  # No candidate's name has a space.
UNCHECKED = "the reference returns nothing and changes no argument, so no answer was checked"
ONE_ANSWER = (
    "scaling the arguments gives no other answer, so a candidate that keeps its last would pass. "
    "To check that too, let args be a function that makes new ones"
)
KEPT_UNSEEN_BYTES = 256 << 20


@dataclass(frozen=True)
class Entrants:
    """What all the cases of a race share."""

    functions: dict[str, Function]
    spaces: dict[str, Space]
    reference: Function
    reference_name: str
    fixed: set[str]
    ignored: set[str]
    tolerance: float | None


class Race(Contest):
    def __init__(
        self,
        entrants: Entrants,
        values: dict[str, Any],
        positional: int,
        remake: Callable[[], dict[str, Any]] | None,
    ):
        super().__init__(values, positional)
        self.entrants, self.remake = entrants, remake
        self.has_one_answer = False  # for both sets of inputs
        self.writable: set[str] = set()  # what the reference changes, and what is ignored
        floats = [t for _, x in arrays_in("", values) if (t := tolerance_of(x.dtype))]
        self.tolerances = Tolerances(min(floats, default=0.0), entrants.tolerance)

    def bind(self, name: str, arguments: Arguments) -> Callable[[], Any]:
        variant = name.partition(":")[0]
        args, kwargs = arguments.split()
        params = self.entrants.spaces[variant].params_of(name)
        call = partial(self.entrants.functions[variant], *args, **kwargs | params)
        if jax := sys.modules.get("jax"):  # It works in threads and on streams of its own.
            return lambda: jax.block_until_ready(call())
        return call

    def declines(self, error: BaseException) -> bool:
        return isinstance(error, NotImplementedError)

    def make_round(self, number: int) -> Arguments:
        if number == 0:
            return Arguments(self.values, self.positional)
        first, fixed = self.arguments(0), self.entrants.fixed
        if number >= ROUNDS:
            self.forget_unseen()
            return first.varied(lambda kind, x: x * (1 + number * self.unit(x)), fixed)
        if self.remake:
            made = Arguments(self.remake() | {n: self.values[n] for n in fixed}, self.positional)
            if not are_alike(made, first):
                return made
        # One factor keeps how the arguments relate, as a bound does to what it bounds.
        answer = self.answers[0]
        is_pure = answer.returned and not answer.written and not answer.returns_argument
        return self.scaled([0.5] if is_pure else UNLIKE_FACTORS)

    def scaled(self, factors: Sequence[float]) -> Arguments:
        """Scaling down keeps signs, symmetries, order and the range from 0 to 1."""
        each = itertools.cycle(factors)
        return self.arguments(0).varied(lambda kind, x: x * next(each), self.entrants.fixed)

    def flipped(self) -> Arguments:
        """Reversing every dimension keeps a matrix symmetric, and definite."""
        first, fixed = self.arguments(0), self.entrants.fixed
        return first.varied(lambda kind, x: kind.xp.flip(x, tuple(range(x.ndim))), fixed)

    def replace_second(self, arguments: Callable[[], Arguments]) -> Answer:
        self.restore(thoroughly=True)
        self.rounds[1] = arguments()
        return self.ask_reference(1)

    def unit(self, x: Any) -> float:
        """About a round-off, so that such inputs are as valid as the caller's."""
        return 2.0**-52 if tolerance_of(x.dtype) < 1e-8 else 2.0**-23

    def forget_unseen(self) -> None:
        """Small ones stay alive, so that the next do not get their addresses."""
        size = sum(x.nbytes for _, x in arrays_in("", self.values))
        old = [number for number in self.rounds if number >= ROUNDS]
        if size * len(old) > KEPT_UNSEEN_BYTES:
            del self.rounds[old[0]]

    def find_answer(self, number: int) -> Answer:
        name = self.entrants.reference_name
        if reason := self.culprits.pop(name, None):
            raise Error(f"{name} cannot judge the others: {reason}. With retry=True it runs again")
        try:
            answer = self.ask_reference(number)
            if number and answer.equals(self.answers[0]):  # as that of a quotient does
                answer = self.replace_second(partial(self.scaled, UNLIKE_FACTORS))
            if number and answer.equals(self.answers[0]):  # as that of a ranking does
                answer = self.replace_second(self.flipped)
                self.has_one_answer = answer.equals(self.answers[0])
            if number == 0 or not is_all_nan(answer):
                return answer
        except Exception:
            if number == 0 or self.box.has_faulted:
                raise
        # The reference does not take the second inputs, so copies of the first must do.
        self.has_one_answer = True
        return self.replace_second(partial(self.scaled, [1.0]))

    def ask_reference(self, number: int) -> Answer:
        entrants, arguments = self.entrants, self.arguments(number)
        args, kwargs = arguments.split()
        returned = self.run_alone(
            entrants.reference_name, partial(entrants.reference, *args, **kwargs)
        )
        tolerances = self.tolerances
        if isinstance(returned, float) and not tolerances.least:  # It may have come from float32.
            tolerances = replace(tolerances, least=tolerance_of("float32"))
        answer = Answer(returned, arguments, tolerances, entrants.ignored)
        if number == 0 and is_all_nan(answer):
            raise InvalidError("the reference gives nothing but NaN, so it cannot judge the others")
        self.writable |= answer.changed | arguments.saved.keys() - answer.counted
        if number:
            self.answers[0].write_over(returned)
        return answer


def is_all_nan(answer: Answer) -> bool:
    arrays: list[Expected] = answer.arrays()
    return bool(arrays) and all(each.is_all_nan for each in arrays)


def are_alike(new: Arguments, old: Arguments) -> bool:
    """Whether they have the same floating-point arrays, as a seeded generator gives."""
    pairs = [(new.saved.get(name), saved) for name, saved in old.saved.items()]
    return all(
        isinstance(a, SavedArray)
        and a.live.shape == b.live.shape
        and b.kind.are_identical(a.live, b.live)
        for a, b in pairs
        if isinstance(b, SavedArray)
    )


def positional_of(function: Function) -> list[str]:
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each.name for each in found if each.kind <= each.POSITIONAL_OR_KEYWORD]


def positional_names(function: Function, count: int, taken: Collection[str]) -> list[str]:
    """The function's own names for its arguments, where it has them."""
    names = [name for name in positional_of(function) if name not in taken]
    return [names[i] if i < len(names) else f"arg{i}" for i in range(count)]


def grid_of(sizes: Any, make: Function) -> list[dict[str, Any]]:
    if isinstance(sizes, Mapping):
        lists = [[v] if isinstance(v, (str, Number)) else list(v) for v in sizes.values()]
        return [dict(zip(sizes, values, strict=True)) for values in itertools.product(*lists)]
    found = []
    for size in sizes:
        is_several = isinstance(size, (tuple, list)) and len(positional_of(make)) != 1
        row = size if is_several else (size,)
        named = zip(positional_names(make, len(row), ()), row, strict=True)
        found.append(dict(size if isinstance(size, Mapping) else named))
    return found


def case_axes(values: dict[str, Any], size: dict[str, Any]) -> Axes:
    """The sizes that were given, or else every array's shape and every number."""
    arrays = [found for name, value in values.items() for found in arrays_in(name, value)]
    axes = dict(size)
    for name, value in {} if size else values.items():
        if isinstance(value, (Number, str)):
            axes[name] = value
        shaped = (
            arrays_in(name, value)
            if kind_of(value) or not hasattr(value, "shape")
            else [(name, value)]
        )
        for path, array in shaped:
            path = path.replace("[", ".").replace("]", "").replace("'", "")
            axes |= {f"{path}.{i}": extent for i, extent in enumerate(array.shape)}
    if strided := [path for path, x in arrays if not (kind_of(x) or NUMPY).is_packed(x)]:
        axes["strided"] = ".".join(strided)
    names = (dtype_name(array.dtype) for _, array in arrays)
    return axes_of({"dtype": dtype_axis(FLOATS.get(name, name) for name in names)} | axes)


def spaces_of(
    candidates: Mapping[str, Function], params: Mapping[str, Parameters]
) -> dict[str, Space]:
    if unknown := params.keys() - candidates.keys():
        raise InvalidError(
            f"params names {sorted(unknown)}, and the candidates are {list(candidates)}"
        )
    spaces = {}
    for name, function in candidates.items():
        if not isinstance(name, str) or not callable(function):
            raise InvalidError(f"a candidate is a name and a callable, not {name!r}: {function!r}")
        space = params.get(name, {})
        spaces[name] = (
            Space.of_grid(word(name), space)
            if isinstance(space, Mapping)
            else Space.of_list(word(name), space)
        )
    return spaces


def reference_of(
    reference: str | Function | None, candidates: Mapping[str, Function], spaces: dict[str, Space]
) -> tuple[Function, str]:
    """Gives the function and its candidate's name. One with parameters takes the first of each."""
    if callable(reference):
        return reference, OUTSIDE_REFERENCE
    name = next(iter(candidates)) if reference is None else reference
    if name not in candidates:
        raise InvalidError(f"the reference {name!r} is none of the candidates: {list(candidates)}")
    space = spaces[name]
    first = space.name_of(space.listed[0] if space.listed else [0] * len(space.words))
    params = space.params_of(first)
    return (partial(candidates[name], **params) if params else candidates[name]), first


def argument_names(chosen: Iterable[int | str], names: list[str]) -> set[str]:
    chosen = [chosen] if isinstance(chosen, (int, str)) else list(chosen)
    for each in chosen:
        if each not in names and each not in range(len(names)):
            raise InvalidError(f"there is no argument {each!r}; they are {names}")
    return {names[each] if isinstance(each, int) else each for each in chosen}


def default_name(reference: Function) -> str:
    name = getattr(getattr(reference, "func", reference), "__name__", "")
    return f"race.{name if name.isidentifier() else revision_of(reference)[:6]}"


def as_given(case: Case, spaces: dict[str, Space]) -> Case:
    """With the caller's own names and values, in place of the words that C has for them."""
    names = {space.variant: name for name, space in spaces.items()}
    outcomes = [
        replace(
            each,
            name=names[each.variant] + each.name.removeprefix(each.variant),
            variant=names[each.variant],
            params=spaces[names[each.variant]].params_of(each.name),
        )
        for each in case.outcomes
    ]
    return replace(case, outcomes=outcomes)


def race(
    candidates: Mapping[str, Function],
    args: Sequence[Any] | Function = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    reference: str | Function | None = None,
    params: Mapping[str, Parameters] | None = None,
    sizes: Mapping[str, Iterable[Any]] | Iterable[Any] | None = None,
    tolerance: float | None = None,
    fixed: Iterable[int | str] = (),
    ignore: Iterable[int | str] = (),
    launch: Literal["included", "excluded"] = "included",
    replay: bool = True,
    cache: Literal["cold", "hot"] = "cold",
    search: int | None = None,
    budget: float | None = None,
    name: str | None = None,
    db: FilePath | None = DEFAULT_DATABASE,
    retry: bool = False,
) -> Result:
    """Checks each candidate against the reference, times the correct ones, and stores the results.

    Args:
        candidates: The callables, by name.
        args: Their arguments, or a function that makes them from one of `sizes`.
        kwargs: More arguments, by keyword.
        reference: A candidate's name, or another callable. By default the first candidate.
        params: For a candidate, a list of values for each keyword parameter, or a list of dicts.
        sizes: A list of values for each argument of `args`, or a list of values, tuples or dicts.
        tolerance: The relative error allowed. By default it follows from the types.
        fixed: Arguments, by name or position, that stay the same for the second check.
        ignore: Arguments whose contents after a call are not compared, such as workspace.
        launch: Whether the host's cost of launching the work counts in the ranking.
        replay: Whether to capture each candidate in a graph too, for `device_time`.
        cache: "cold" flushes the caches before each timed call.
        search: The most candidates of one callable to try. By default 256 of over 512.
        budget: The seconds to spend on each size.
        name: The operation's name in the database. By default race.NAME, after the reference.
        db: The database. None stores nothing.
        retry: Whether to run a candidate that ended an earlier process.
    """
    if not isinstance(candidates, Mapping) or not candidates:
        raise InvalidError('the candidates are a dict, such as {"eager": f, "mine": g}')
    must_be_usable(args, sizes, launch, tolerance, search, budget)
    spaces = spaces_of(candidates, params or {})
    judge, judge_name = reference_of(reference, candidates, spaces)
    op = operation_name(name or default_name(judge))
    variants = [
        space.as_json(
            digest(revision_of(candidates[given]), space.words, space.listed),
            given,
            judge_name.partition(":")[0] == space.variant,
        )
        for given, space in spaces.items()
    ]

    def values_at(size: dict[str, Any]) -> dict[str, Any]:
        made = call_with(args, size) if callable(args) else args
        made = made if isinstance(made, (tuple, list)) else (made,)
        names = positional_names(judge, len(made), kwargs or ())
        return dict(zip(names, made, strict=True)) | dict(kwargs or {})

    cases = []
    for size in grid_of(sizes, args) if callable(args) and sizes is not None else [{}]:
        values = values_at(size)
        entrants = Entrants(
            functions={space.variant: candidates[given] for given, space in spaces.items()},
            spaces={space.variant: space for space in spaces.values()},
            reference=judge,
            reference_name=judge_name,
            fixed=argument_names(fixed, list(values)),
            ignored=argument_names(ignore, list(values)),
            tolerance=tolerance,
        )
        remake = partial(values_at, size) if callable(args) else None
        contest = Race(entrants, values, len(values) - len(kwargs or ()), remake)
        hides_launch = launch == "excluded" and contest.device != HOST
        definition = {
            "op": op,
            "revision": digest(revision_of(judge), tolerance),
            "description": "callables raced from Python",
            "axes": case_axes(values, size) | ({"launch": launch} if hides_launch else {}),
            "cache": None if cache == "cold" else cache,
            "libraries": {kind.name: kind.xp.__version__ for kind in {NUMPY, contest.kind}},
            "variants": variants,
        }
        case, _ = contest.run(
            definition,
            db,
            search=search,
            budget=budget,
            hides_launch=hides_launch,
            reuses=False,
            retries=retry,
            replays=replay and contest.device != HOST,
        )
        must_agree_with_itself(case, judge_name)
        if contest.was_unchecked or contest.has_one_answer:
            warn(UNCHECKED if contest.was_unchecked else ONE_ANSWER)
        cases.append(as_given(case, spaces))
        if overwritten := contest.writes.get(case.winner or "", set()) - contest.writable:
            warn(
                f"the winner, {cases[-1].winner}, overwrites {', '.join(sorted(overwritten))}, and "
                "the reference does not. If that is as intended, name it in ignore="
            )
    return Result(cases)


def must_agree_with_itself(case: Case, reference: str) -> None:
    for each in case.outcomes:
        if each.name == reference and each.status == "wrong":
            raise InvalidError(
                f"the reference does not give the same answer twice: {each.reason}. Seed any random "
                "numbers inside it, return something that can be compared, or give tolerance="
            )


def call_with(make: Function, size: dict[str, Any]) -> Any:
    """By keyword, unless the function has no names for its arguments."""
    is_unnamed = all(name == f"arg{i}" for i, name in enumerate(size))
    return make(*size.values()) if is_unnamed else make(**size)


def must_be_usable(
    args: Any,
    sizes: Any,
    launch: str,
    tolerance: float | None,
    search: int | None,
    budget: float | None,
) -> None:
    if not callable(args) and not isinstance(args, (tuple, list)):
        raise InvalidError("args is a tuple, such as (a,), or a function that makes one")
    if sizes is not None and not callable(args):
        raise InvalidError("with sizes, args is a function that makes the arguments for one size")
    if launch not in ("included", "excluded"):
        raise InvalidError(f"launch is {launch!r}: it must be 'included' or 'excluded'")
    must_be_limits(tolerance, search, budget)
