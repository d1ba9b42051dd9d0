"""Python's side of one race. C decides who runs when, times it and stores it. It calls back here
for whatever touches the callables or their arguments: see harness/binding/binding.h."""

import ctypes as c
import json
import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import ExitStack
from functools import cache
from numbers import Real
from typing import Any

from . import _native
from ._answers import Answer, Disagreement
from ._arguments import Arguments, arrays_in
from ._arrays import HOST, NUMPY, Kind, kind_of, kinds_using_gpu
from ._errors import DeviceFault, InvalidError, warn
from ._native import OK, FilePath, Mailbox, Performer, Task, call, library
from ._results import Case, case_from_json

# Round 0 of the inputs is the caller's, and is timed. Round 1 is for a second check. Each later
# one is for timing a leader on inputs that it has not seen.
ROUNDS = 2

MOST_SEARCHED = 100_000
ROOM_BYTES = 1 << 30  # that C and the copies of the arguments should find free on the GPU


@cache
def capture_stream(device: int) -> int:
    """It is never destroyed, since libraries keep memory and handles for each stream."""
    stream = c.c_void_p()
    call(library().gt_cuda_status, library().cudaStreamCreate(c.byref(stream)), b"a new stream")
    return stream.value or 0


def place_of(values: dict[str, Any]) -> tuple[Kind, int]:
    """The library and the GPU that the calls work on. With no arrays, whichever is in use."""
    arrays = [(kind_of(x) or NUMPY, x) for _, x in arrays_in("", values)]
    if not arrays:
        return next(((kind, kind.current_device()) for kind in kinds_using_gpu()), (NUMPY, HOST))
    on_gpus = {kind.device(x): kind for kind, x in reversed(arrays) if kind.device(x) != HOST}
    if len(on_gpus) > 1:
        raise InvalidError(f"the arguments are on different GPUs: {sorted(on_gpus)}")
    return next(((kind, device) for device, kind in on_gpus.items()), (arrays[0][0], HOST))


def must_be_limits(tolerance: float | None, search: int | None, budget: float | None) -> None:
    if tolerance is not None and not (isinstance(tolerance, Real) and tolerance >= 0):
        raise InvalidError(f"tolerance is {tolerance!r}: it must be a number, of 0 or more")
    if search is not None and not (isinstance(search, int) and 1 <= search <= MOST_SEARCHED):
        raise InvalidError(f"search is {search!r}: give a whole number from 1 to {MOST_SEARCHED}")
    if budget is not None and not (isinstance(budget, (int, float)) and 0 < budget < math.inf):
        raise InvalidError(f"budget is {budget!r}: it must be a number of seconds, above 0")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip()


class Contest(ABC):
    """Use it once. A subclass supplies the candidates, the inputs and the right answers."""

    keeps_only_checked = False

    def __init__(self, values: dict[str, Any], positional: int):
        self.values, self.positional = values, positional
        self.kind, self.device = place_of(values)
        self.box = Mailbox()
        self.rounds: dict[int, Arguments] = {}
        self.answers: dict[int, Answer] = {}
        self.round = 0
        self.culprits: dict[str, str] = {}
        self.writes: dict[
            str, set[str]
        ] = {}  # the arguments that each candidate is known to change
        self.name, self.is_checked = "", False
        self.call: Callable[[], Any] = lambda: None
        self.returned: Any = None
        self.unrestored: set[str] | None = set()  # None if any argument may have changed
        self.streams = ExitStack()
        self.was_unchecked = False  # There was no answer to compare.
        self.stopped_by: BaseException | None = None

    @abstractmethod
    def bind(self, name: str, arguments: Arguments) -> Callable[[], Any]:
        """The call to time. Anything that should come before it, untimed, is done now."""

    @abstractmethod
    def make_round(self, number: int) -> Arguments:
        """The inputs of a round."""

    @abstractmethod
    def find_answer(self, number: int) -> Answer:
        """The right answer for one of the first ROUNDS."""

    @abstractmethod
    def declines(self, error: BaseException) -> bool:
        """Whether it means that the candidate does not apply, as opposed to a failure."""

    def compile(self, names: list[str]) -> None:
        """These are about to be tried."""
        if self.device == HOST:
            return
        if self.kind.is_capturing():
            raise InvalidError("a race cannot be captured in a graph: make the call once before")
        if self.kind.free_bytes() < ROOM_BYTES:
            self.kind.make_room()

    def end_run(self, error: BaseException | None = None) -> None:
        """After each run, and after its check if it has one. It may be called again."""

    def arguments(self, number: int) -> Arguments:
        if number not in self.rounds:
            self.rounds[number] = self.make_round(number)
        return self.rounds[number]

    def run_alone(self, name: str, work: Callable[[], Any]) -> Any:
        """Runs the user's code outside the race, so that a fault is still laid at its door."""
        call(library().binding_enter, c.byref(self.box), name.encode())
        try:
            return work()
        finally:
            if self.device != HOST:
                call(library().binding_drain, c.byref(self.box))

    def restore(self, thoroughly: bool) -> None:
        self.end_run()
        self.returned = None
        if self.round in self.rounds:
            self.rounds[self.round].restore(None if thoroughly else self.unrestored)
            self.rounds[self.round].give_gradients()
        self.unrestored = set()

    def load(self, number: int) -> None:
        self.restore(thoroughly=True)
        self.round = number
        self.arguments(number).give_gradients()
        if number < ROUNDS and number not in self.answers:
            self.answers[number] = self.find_answer(number)
            self.restore(thoroughly=True)
            call(library().binding_enter, c.byref(self.box), b"")
            self.was_unchecked = all(each.is_empty for each in self.answers.values())
            self.box.is_discarded = self.was_unchecked and self.keeps_only_checked

    def reset(self, is_checked: bool) -> None:
        self.restore(thoroughly=is_checked)
        self.is_checked = is_checked
        if is_checked:
            self.answers[self.round].spoil_free_memory()
        self.call = self.bind(self.name, self.rounds[self.round])
        self.unrestored = None if is_checked else self.writes.get(self.name)

    def check(self) -> int:
        arguments, box = self.rounds[self.round], self.box
        changed = arguments.changed()
        self.writes.setdefault(self.name, set()).update(changed)
        self.unrestored = set(changed)
        try:
            box.error, box.tolerance = self.answers[self.round].check(
                self.returned, arguments, changed
            )
        except Disagreement as why:
            box.error, box.tolerance = why.error, why.tolerance
            return self.refuse(_native.WRONG, str(why))
        except (TypeError, ValueError) as why:
            return self.refuse(_native.WRONG, f"its answer cannot be compared: {describe(why)}")
        if self.round and self.answers[0].returned:
            self.answers[0].write_over(self.returned)
            self.unrestored = None  # It may have returned an argument.
        return OK

    def refuse(self, status: int, message: str) -> int:
        text = message.encode(errors="replace").replace(b"\0", b" ")[: _native.MESSAGE_BYTES - 1]
        self.box.message = text.decode(errors="ignore").encode()
        return status

    def fail(self, error: BaseException) -> int:
        self.unrestored = None
        self.end_run(error)
        status = _native.DECLINED if self.declines(error) else _native.FAILED
        return self.refuse(status, describe(error))

    def perform(self, task: int) -> int:
        box = self.box
        if task == Task.RESET:
            self.reset(bool(box.number))
        elif task == Task.ENTER:
            self.name = box.name.decode()
        elif task == Task.EVICT:
            self.rounds[self.round].evict()
        elif task == Task.CHECK:
            return self.check()
        elif task == Task.MAKE:
            self.restore(thoroughly=True)  # New inputs are made from the first.
            self.arguments(box.number)
        elif task == Task.LOAD:
            self.load(box.number)
        elif task == Task.STREAM:
            self.streams.close()
            for kind in {self.kind, *kinds_using_gpu()} if box.number else ():
                self.streams.enter_context(kind.on_stream(capture_stream(self.device)))
        elif task == Task.COMPILE:
            self.compile(box.name.decode().split())
        elif task == Task.CULPRIT:
            self.culprits[box.name.decode()] = box.message.decode(errors="replace")
        return OK

    def serve(self) -> Generator[None, int, None]:
        """C calls its `send`. An exception cannot pass through C, and Ctrl-C can raise one at the
        very start of a function. A generator is inside its `try` from the moment that it resumes.
        """
        box, run = self.box, int(Task.RUN)
        try:
            while True:
                if (task := (yield)) != run:
                    box.status = self.perform(task)
                    continue
                try:
                    if self.is_checked:
                        self.returned = self.call()
                    else:
                        self.call()
                    box.status = OK
                except (Exception, SystemExit) as error:
                    box.status = self.fail(error)
        except GeneratorExit:
            raise
        except BaseException as error:
            self.stopped_by = error
        yield

    def run(
        self, definition: dict[str, Any], db: FilePath | None, **settings: Any
    ) -> tuple[Case, bool]:
        """Gives the results, and whether it had to race for them."""
        on_device = self.device != HOST
        with self.kind.on_device(self.device):
            request = definition | {
                "on_device": on_device,
                "command": " ".join(["python", *sys.argv]).encode(errors="replace").decode(),
                "device": self.device,
                "stream": self.kind.stream(self.device) if on_device else 0,
                "capture_stream": capture_stream(self.device) if settings["replays"] else 0,
                "database": db and os.path.realpath(db),
                **settings,
            }
            found = self.call_c({k: v for k, v in request.items() if v is not None})
        case = case_from_json(found["case"])
        late = sum(each.status == "skipped" for each in case.outcomes)
        if late and found["has_raced"]:
            warn(f"{case.label}: the budget ran out with {late} of {len(case.outcomes)} not tried")
        return case, found["has_raced"]

    def call_c(self, request: dict[str, Any]) -> Any:
        server, text, message = self.serve(), c.c_char_p(), _native.message_buffer()
        next(server)
        passed = (json.dumps(request).encode(), Performer(server.send), c.byref(self.box))
        try:
            status = _native.DECLINED  # which means that a signal came while it waited its turn
            while status == _native.DECLINED:
                status = library().binding_race(*passed, c.byref(text), message)
        finally:
            server.close()
            self.streams.close()
            if not self.box.has_faulted:
                self.restore(thoroughly=True)
            for number in sorted(self.rounds, reverse=True):
                self.rounds[number].give_gradients(is_last=True)
            self.rounds, self.answers, self.call = {}, {}, lambda: None
        for name, reason in self.culprits.items():
            warn(f"{name} is left out: {reason}. With retry=True it runs again")
        if self.box.has_faulted:
            raise DeviceFault(
                f"{message.value.decode(errors='replace')}. This process cannot use the GPU again."
                + (" The next one will go on without it." if "database" in request else "")
            ) from None
        if self.stopped_by:
            raise self.stopped_by
        _native.raise_for(status, message.value)
        return _native.take_json(text)
