"""What a race or a sweep found. Times are in seconds."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any

from ._errors import InvalidError


@dataclass(frozen=True)
class Outcome:
    """One candidate on one case. A figure that was not measured is None."""

    name: str  # "variant:param=value:..."
    variant: str
    status: str  # "ok", "wrong", "failed", "declined", "crashed", "timeout" or "skipped"
    reason: str  # why it is not ok, or a warning if it is
    time: float | None  # its score, a median
    low: float | None  # and that median's 95% interval
    high: float | None
    device_time: float | None  # by graph replay, so with none of the host's launch cost
    samples: int
    error: float | None
    tolerance: float | None
    winner: bool
    tied: bool
    flawed: bool  # It ranks last, as for escaping its stream or remembering its answer.
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """`outcomes` has the winner, then the rest by time, then those with none."""

    op: str
    label: str
    axes: dict[str, float | str]
    outcomes: list[Outcome]

    @property
    def best(self) -> Outcome | None:
        return next((each for each in self.outcomes if each.winner), None)

    @property
    def winner(self) -> str | None:
        return self.best.name if self.best else None

    def __getitem__(self, name: str) -> Outcome:
        """A candidate by its whole name, or else a variant's best."""
        whole = (each for each in self.outcomes if each.name == name)
        found = next(whole, None) or next((e for e in self.outcomes if e.variant == name), None)
        if found is None:
            raise KeyError(name)
        return found


def params_in(name: str) -> dict[str, int | str]:
    """A whole number becomes an int. Any other value stays as it was written."""
    pins = (pin.split("=", 1) for pin in name.split(":")[1:])
    return {p: int(text) if re.fullmatch("0|-?[1-9][0-9]*", text) else text for p, text in pins}


def case_from_json(found: dict[str, Any]) -> Case:
    outcomes = [Outcome(**row, params=params_in(row["name"])) for row in found["rows"]]
    return Case(found["op"], found["label"], found["axes"], outcomes)


def say_time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = next((u for u in ((1, "s"), (1e-3, "ms")) if seconds >= u[0]), (1e-6, "us"))
    return f"{seconds / scale:.4g} {unit}"


def cells_of(case: Case) -> list[list[str]]:
    """A heading, and a row for each outcome, with no column that is empty."""
    best = case.best and case.best.time
    rows = [["candidate", "status", "time", "ratio", "no launch", "error", "note"]] + [
        [
            each.name,
            "winner" if each.winner else "tied" if each.tied else each.status,
            say_time(each.time),
            f"{each.time / best:.2f}" if each.time and best else "",
            say_time(each.device_time),
            "" if each.error is None else f"{each.error:.2g}",
            " ".join(each.reason.split()),
        ]
        for each in case.outcomes
    ]
    used = [i for i in range(len(rows[0])) if i == 0 or any(row[i] for row in rows[1:])]
    return [[row[i] for i in used] for row in rows]


@dataclass(frozen=True, repr=False)
class Result:
    cases: list[Case]

    @property
    def winners(self) -> dict[str, str | None]:
        """By each case's label. None where no candidate is correct."""
        return {case.label: case.winner for case in self.cases}

    @property
    def winner(self) -> str | None:
        """The name of the candidate that won every case."""
        names = set(self.winners.values())
        if len(names) != 1:
            raise InvalidError(f"the cases have {len(names)} different winners: see .winners")
        return names.pop()

    @property
    def best(self) -> Outcome | None:
        return self._only_case().best

    @property
    def outcomes(self) -> list[Outcome]:
        return [each for case in self.cases for each in case.outcomes]

    def __getitem__(self, name: str) -> Outcome:
        return self._only_case()[name]

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.outcomes)

    def _only_case(self) -> Case:
        if len(self.cases) != 1:
            raise InvalidError(f"there are {len(self.cases)} cases: choose one from .cases")
        return self.cases[0]

    def to_pandas(self) -> Any:
        """A row for each outcome, with a column for each axis, field and parameter."""
        import pandas

        rows = []
        for case in self.cases:
            for each in case.outcomes:
                row = {"case": case.label} | asdict(Outcome(**vars(each) | {"params": {}}))
                del row["params"]
                for name, value in (*case.axes.items(), *each.params.items()):
                    row[name + "_" if name in row else name] = value
                rows.append(row)
        return pandas.DataFrame(rows)

    def __repr__(self) -> str:
        lines = []
        for case in self.cases:
            rows = cells_of(case)
            widths = [max(map(len, column)) for column in zip(*rows)]
            lines += [case.label, *("  " + "  ".join(map(str.ljust, row, widths)) for row in rows)]
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        """For a notebook."""

        def row_of(cells: list[str], tag: str) -> str:
            start = f'<{tag} style="text-align:left">'
            return "<tr>" + "".join(f"{start}{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        tables = []
        for case in self.cases:
            heading, *rows = cells_of(case)
            body = "".join(row_of(row, "td") for row in rows)
            tables.append(
                f"<table><caption>{escape(case.label)}</caption>"
                f"<thead>{row_of(heading, 'th')}</thead><tbody>{body}</tbody></table>"
            )
        return "\n".join(tables)
