"""Finds the right answer where there is no reference: it is the one that most candidates give."""

from collections.abc import Callable
from dataclasses import dataclass

from ._answers import Answer, Disagreement
from ._arguments import Arguments
from ._errors import Error

MOST_ANSWERS = 8  # that are kept at once, since each is a copy of the outputs


@dataclass
class Party:
    answer: Answer
    voters: list[str]
    dissent: str  # how it differs from the first party


def hold_vote(
    voters: list[str],
    run: Callable[[str], bool],
    arguments: Arguments,
    answer: Callable[[], Answer],
) -> Answer:
    """`run` leaves a voter's outputs in the arguments, or gives False; `answer` copies them."""
    parties: list[Party] = []
    for done, name in enumerate(voters):
        sizes = sorted([0, 0, *(len(party.voters) for party in parties)])
        if sizes[-1] > sizes[-2] + len(voters) - done:
            break
        if run(name):
            join(parties, name, arguments, answer)
    if not parties:
        return answer()  # Each will fail again in the race, which records why.
    first, *others = sorted(parties, key=lambda party: -len(party.voters))
    if others and len(others[0].voters) == len(first.voters):
        raise Error(
            f"the configs disagree, and no answer has the most votes. Against {parties[0].voters[0]}, "
            f"{parties[1].voters[0]} has: {parties[1].dissent}. If that argument may depend on the "
            "config, name it in ignore=[...]. Otherwise give reference= to judge them, or tolerance="
        )
    return first.answer


def join(
    parties: list[Party], name: str, arguments: Arguments, answer: Callable[[], Answer]
) -> None:
    changed, dissent = arguments.changed(), ""
    for party in parties:
        try:
            party.answer.check(None, arguments, changed)
        except Disagreement as why:
            dissent = dissent or str(why)
        else:
            party.voters.append(name)
            return
    lone = [party for party in parties[2:] if len(party.voters) == 1]
    if len(parties) >= MOST_ANSWERS and lone:
        parties.remove(lone[0])
    parties.append(Party(answer(), [name], dissent))
