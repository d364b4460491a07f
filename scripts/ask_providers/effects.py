"""Sums up the answers about an argument as its line of the table."""

import json
import re

from .edits import Answer, Outcome
from .interview import Evidence
from .schema import Argument, objects


def describe(argument: Argument, evidence: Evidence, forces_inside: bool) -> list[str]:
    """The effect and the flags, or nothing if the argument needs no line."""
    answers = [answer for answer in evidence.answers if answer.outcome is not Outcome.REFUSED]
    secret = ["sensitive"] if argument.sensitive or argument.write_only else []
    if argument.inner:
        words = _block(answers, evidence.computed, forces_inside)
        return [*(words or ["never"]), *secret, "block"] if words or secret else []
    words = _attribute(answers, evidence)
    if not words:
        return ["never", *secret] if secret else []
    default = json.dumps(evidence.default, separators=(",", ":"), sort_keys=True)
    shown = evidence.default and not secret
    return [*words, *secret, *([f"default={default}"] if shown else [])]


def _attribute(answers: list[Answer], evidence: Evidence) -> list[str]:
    adds = [answer for answer in answers if answer.edit.old is None]
    drops = [answer for answer in answers if answer.edit.new is None]
    changes = [answer for answer in answers if None not in (answer.edit.old, answer.edit.new)]
    main = _effect(_noticed(changes))
    words = [main, *(["computed"] if evidence.computed else [])]
    for name, group in (("add", _noticed(adds) or adds), ("drop", _noticed(drops) or drops)):
        if main != "sometimes" and not _explains(main, group, evidence.default):
            words.append(f"{name}={_frequency(group)}")
    return [*words, *evidence.flags] if evidence.may_force() else []


def _block(answers: list[Answer], computed: bool, forces_inside: bool) -> list[str]:
    adds = [answer for answer in answers if _count(answer.edit.new) > _count(answer.edit.old)]
    drops = [answer for answer in answers if _count(answer.edit.new) < _count(answer.edit.old)]
    removals = [answer for answer in drops if answer.edit.new is None]
    # If the state keeps a block that the code drops, it may have had one before the code did.
    computed = computed or (bool(removals) and not _noticed(removals))
    if computed:
        drops = [answer for answer in drops if answer not in removals]
    else:
        # The same goes for a block of defaults, if dropping only that one changes nothing.
        kept = [answer.edit.old for answer in removals if answer.outcome is Outcome.IGNORED]
        adds = [
            Answer(answer.edit, Outcome.IGNORED) if answer.edit.new in kept else answer
            for answer in adds
        ]
    add = _frequency(adds)
    drop = _frequency(drops) if drops else add
    if not answers or (add == drop == "never" and not forces_inside):
        return []
    if add == drop == "sometimes" and forces_inside and not computed:
        # It depends on what is in the block, which the lines of its arguments tell better.
        return []
    return [add, *(["computed"] if computed else []), *([f"drop={drop}"] if drop != add else [])]


def _count(blocks: object) -> int:
    return len(objects(blocks))


def _noticed(answers: list[Answer]) -> list[Answer]:
    """Where the provider saw no difference, the answer says nothing about one."""
    return [answer for answer in answers if answer.outcome is not Outcome.IGNORED]


def _frequency(answers: list[Answer]) -> str:
    if any(answer.outcome is Outcome.DOUBTFUL for answer in answers):
        return "sometimes"
    replaced = [answer.outcome is Outcome.REPLACED for answer in answers]
    return "never" if not any(replaced) else "always" if all(replaced) else "sometimes"


def _effect(changes: list[Answer]) -> str:
    frequency = _frequency(changes)
    directions = ("shrinks", "grows") if frequency == "sometimes" else ()
    return next((effect for effect in directions if _explains(effect, changes, None)), frequency)


def _explains(effect: str, answers: list[Answer], default: object) -> bool:
    return all(
        answer.outcome is not Outcome.DOUBTFUL
        and _predict(effect, answer, default) == (answer.outcome is Outcome.REPLACED)
        for answer in answers
    )


def _predict(effect: str, answer: Answer, default: object) -> bool | None:
    if effect in ("always", "never"):
        return effect == "always"
    old, new = (
        _magnitude((default or 0) if value is None else value)
        for value in (answer.edit.old, answer.edit.new)
    )
    if old is None or new is None:
        return None
    return new < old if effect == "shrinks" else new > old


def _magnitude(value: object) -> list[float] | None:
    if isinstance(value, int | float):
        return [value]
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)*", value):
        return [int(part) for part in value.split(".")]
    return None
