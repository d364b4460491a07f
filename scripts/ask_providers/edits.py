"""Plans many edits in one call, and works out which of them forced the replacement."""

from dataclasses import dataclass
from enum import Enum

from .planner import Planner, Update
from .plugin import Crashed, Refused
from .samples import Samples
from .schema import Object, Path, value_at


class Outcome(Enum):
    REPLACED = "replaced"
    UPDATED = "updated"
    # The provider asked the cloud, whose answer may have made it a replacement.
    DOUBTFUL = "doubtful"
    IGNORED = "ignored"
    REFUSED = "refused"


@dataclass(frozen=True)
class Edit:
    path: Path
    old: object
    new: object


@dataclass(frozen=True)
class Answer:
    edit: Edit
    outcome: Outcome
    refusal: str = ""


class Editor:
    def __init__(self, planner: Planner, samples: Samples, base: Object) -> None:
        self.planner, self.samples, self.base = planner, samples, base
        # Arguments that have spoilt a question for the others.
        self.loners: set[Path] = set()
        # Those that crash the provider.
        self.fatal: set[Path] = set()

    def ask(self, edits: list[Edit]) -> list[Answer]:
        """No edit may be of another's argument, or inside another's block."""
        together = [edit for edit in edits if edit.path not in self.loners]
        alone = [edit for edit in edits if edit.path in self.loners]
        return self._together(together) + self.ask_singly(alone)

    def ask_singly(self, edits: list[Edit]) -> list[Answer]:
        safe = (edit for edit in edits if edit.path not in self.fatal)
        return [answer for edit in safe for answer in self._together([edit])]

    def _together(self, edits: list[Edit]) -> list[Answer]:
        if not edits:
            return []
        before = after = self.base
        for edit in edits:
            before = self.samples.put(before, edit.path, edit.old)
            after = self.samples.put(after, edit.path, edit.new)
        try:
            update = self.planner.update(before, after)
            forcing = update.forcing
            asked_cloud = update.calls and update.calls > self.planner.update(before, before).calls
            if forcing - {edit.path for edit in edits}:
                # A made-up state can force a replacement with no edit at all.
                unprovoked = self.planner.update(before, before).forcing
                forcing -= unprovoked - {edit.path for edit in edits}
        except Refused as refusal:
            crashed = isinstance(refusal, Crashed)
            if len(edits) > 1:
                return self.ask_singly(edits) if crashed else self._in_halves(edits)
            if crashed:
                self.fatal.add(edits[0].path)
            self.loners.add(edits[0].path)
            return [Answer(edits[0], Outcome.REFUSED, str(refusal))]
        if asked_cloud and len(edits) > 1:
            return self._in_halves(edits)
        if asked_cloud and not forcing:
            self.loners.add(edits[0].path)
            return [Answer(edits[0], Outcome.DOUBTFUL)]
        if len(edits) == 1:
            return [_answer(edits[0], update, bool(forcing))]
        return self._attribute(edits, update, forcing)

    def _in_halves(self, edits: list[Edit]) -> list[Answer]:
        middle = len(edits) // 2
        return self._together(edits[:middle]) + self._together(edits[middle:])

    def _attribute(self, edits: list[Edit], update: Update, paths: frozenset[Path]) -> list[Answer]:
        if any(not any(_related(edit.path, path) for edit in edits) for path in paths):
            return self._in_halves(edits)
        answers, unclear = [], []
        for edit in edits:
            named = any(_within(path, edit.path) for path in paths)
            if not named and any(_within(edit.path, path) for path in paths):
                # The provider named only a block around it, as it does for a set.
                unclear.append(edit)
            else:
                answers.append(_answer(edit, update, named))
        return answers + self.ask_singly(unclear)


def _within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def _related(one: Path, other: Path) -> bool:
    return _within(one, other) or _within(other, one)


def _answer(edit: Edit, update: Update, replaced: bool) -> Answer:
    if replaced:
        return Answer(edit, Outcome.REPLACED)
    same = value_at(update.prior, edit.path) == value_at(update.planned, edit.path)
    return Answer(edit, Outcome.IGNORED if same else Outcome.UPDATED)
