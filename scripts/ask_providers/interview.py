"""Chooses the questions about one resource type."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import permutations, zip_longest

from . import hints
from .edits import Answer, Edit, Editor, Outcome
from .planner import AZURE_ID, MOST_CRASHES, Planner
from .plugin import Plugin, Refused, is_unknown
from .providers import CONFIGURED
from .repair import repair
from .samples import JSON, Samples
from .schema import Object, Path, collect, value_at

MOST_CHOICES = 6

# Each gives an old and a new spelling of one value.
RESPELLINGS: dict[str, Callable[[str], tuple[str, str]]] = {
    "caseless": lambda text: (text, text.swapcase()),
    "spaceless": lambda text: (text, f"{text[:2]} {text[2:]}"),
    "dotless": lambda text: (text, f"{text}."),
    "basename": lambda text: (f"projects/some/global/things/{text}", text),
}
USUAL_RESPELLINGS = {"azurerm": ("caseless", "spaceless"), "google": ("basename",)}


@dataclass
class Evidence:
    """All that the provider said about one argument."""

    answers: list[Answer] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    computed: bool = False
    default: object = None

    def has(self, outcome: Outcome) -> bool:
        return any(answer.outcome is outcome for answer in self.answers)

    def may_force(self) -> bool:
        return self.has(Outcome.REPLACED) or self.has(Outcome.DOUBTFUL)


class Interview:
    """A thorough one tries more values, and also asks about each argument alone."""

    def __init__(self, plugin: Plugin, kind: str, thorough: bool) -> None:
        self.kind, self.thorough = kind, thorough
        self.planner = Planner(plugin, kind)
        self.samples = Samples(kind, plugin.types[kind])
        self.samples.learn(plugin, thorough)
        self.evidence: defaultdict[Path, Evidence] = defaultdict(Evidence)

    def run(self) -> dict[Path, Evidence]:
        """Raises `Refused` if the type cannot be asked."""
        for index, settings in enumerate(hints.SETTINGS.get(self.kind, [{}])):
            base = repair(self.planner, self.samples, self.samples.required(()) | settings)
            self.editor = Editor(self.planner, self.samples, base)
            if self.thorough:
                # Such an argument shapes the made-up id, and with it the answers about the others.
                values = self.samples.values
                self.editor.loners |= {p for p in values if str(values[p][0]).startswith(AZURE_ID)}
            self._ask_changes()
            if index == 0:
                self._ask_defaults()
            self._ask_unset()
            self._ask_blocks()
            if index == 0:
                self._ask_spellings()
        if self.planner.crashes >= MOST_CRASHES:
            raise Refused("too many crashes")
        return self.evidence

    def _record(self, answers: list[Answer]) -> None:
        for answer in answers:
            self.evidence[answer.edit.path].answers.append(answer)

    def _ask_in_rounds(self, edits: list[list[Edit]]) -> None:
        """Takes a list of edits for each argument. A round has one from each list."""
        for one_each in zip_longest(*edits):
            self._record(self.editor.ask([edit for edit in one_each if edit]))

    def _forcing(self) -> list[Path]:
        return [path for path in self.samples.values if self.evidence[path].may_force()]

    def _relevant(self) -> set[Path]:
        """What is worth more questions: the arguments that force, and the blocks around them."""
        paths = list(self.samples.arguments) if self.thorough else self._forcing()
        return {path[: length + 1] for path in paths for length in range(len(path))}

    def _changes(self, path: Path) -> list[Edit]:
        samples = self.samples
        argument, values = samples.arguments[path], samples.values[path]
        first, second = values[:2]
        pairs: list[tuple[object, ...]] = [(first, second)]
        if self.thorough:
            spread = values[:: -(-len(values) // MOST_CHOICES)]
            pairs = list(permutations(spread, 2))
        elif argument.primitive != "string" or len(values) > 2 or str(first)[0].isdigit():
            pairs.append((second, first))
        edits = [Edit(path, samples.wrap(path, old), samples.wrap(path, new)) for old, new in pairs]
        if self.thorough and argument.collection:
            one, both = samples.wrap(path, first), samples.wrap(path, first, second)
            edits[2:2] = [Edit(path, one, both), Edit(path, both, one)]
        return edits

    def _ask_changes(self) -> None:
        changes = {path: self._changes(path) for path in self.samples.values}
        self._ask_in_rounds(list(changes.values()))
        for path, edits in changes.items():
            evidence = self.evidence[path]
            if evidence.has(Outcome.IGNORED):
                # Another argument may have hidden the change.
                self.editor.loners.add(path)
                if self.thorough:
                    hidden = [
                        one.edit for one in evidence.answers if one.outcome is Outcome.IGNORED
                    ]
                    self._record(self.editor.ask_singly(hidden))
            if self.thorough or evidence.has(Outcome.IGNORED):
                both_ways = self.thorough and evidence.has(Outcome.REPLACED)
                self._record(self.editor.ask_singly(edits[: 2 if both_ways else 1]))
            answered = evidence.may_force() or evidence.has(Outcome.UPDATED)
            if not answered and self.samples.arguments[path].primitive == "string":
                # Texts that are not JSON may all count as equal.
                old, new = (self.samples.wrap(path, text) for text in JSON)
                self._record(self.editor.ask([Edit(path, old, new)]))

    def _ask_defaults(self) -> None:
        """Plans a new object for each block, with all that is optional in it left out."""
        samples = self.samples
        plans: dict[Path, Object] = {}
        relevant = self._relevant()
        for path, argument in samples.arguments.items():
            parent = path[:-1]
            if argument.required or not (path in relevant or argument.inner and not parent):
                continue
            if parent not in plans:
                plans[parent] = self._plan_smallest(parent)
            planned, evidence = value_at(plans[parent], path), self.evidence[path]
            if is_unknown(planned) or any(value in str(planned) for value in CONFIGURED):
                evidence.computed = True
            elif value_at(self.editor.base, path) is not None or planned is None or argument.inner:
                evidence.computed = argument.computed
            elif "ExtType" not in repr(planned):
                evidence.default = planned

    def _plan_smallest(self, path: Path) -> Object:
        config = self.editor.base
        if path:
            smallest = collect(self.samples.arguments[path], [self.samples.required(path)])
            config = self.samples.put(config, path, smallest)
        try:
            return self.planner.create(config)
        except Refused:
            with suppress(Refused):
                return self.planner.update(config, config).planned
        return {}

    def _ask_unset(self) -> None:
        edits = []
        for path in self.samples.values if self.thorough else self._forcing():
            evidence = self.evidence[path]
            if self.samples.arguments[path].required or evidence.computed:
                continue
            values = [self.samples.wrap(path, value) for value in self.samples.values[path]]
            unusual = [value for value in values if value != (evidence.default or False)]
            tried = unusual[: 3 if self.thorough and len(values) > 2 else 1]
            edits.append([edit for value in tried for edit in _both_ways(path, None, value)])
        self._ask_in_rounds(edits)
        for own in edits:
            if own and self.thorough and self.evidence[own[0].path].has(Outcome.REPLACED):
                self._record(self.editor.ask_singly(own[:2]))

    def _block_edits(self, path: Path, relevant: bool) -> Iterator[Edit]:
        samples, argument = self.samples, self.samples.arguments[path]
        smallest, fullest = samples.required(path), samples.required(path, 1, optional_too=True)
        if not argument.required:
            yield from _both_ways(path, None, collect(argument, [smallest]))
            if relevant:
                yield from _both_ways(path, None, collect(argument, [fullest]))
        never_absent = argument.required or self.evidence[path].computed
        if relevant and never_absent and argument.collection and argument.repeats:
            yield from _both_ways(path, [smallest], [smallest, fullest])

    def _ask_blocks(self) -> None:
        by_depth = defaultdict(list)
        relevant = self._relevant()
        for path, argument in self.samples.arguments.items():
            if argument.inner:
                by_depth[len(path)].append(list(self._block_edits(path, path in relevant)))
        for edits in by_depth.values():
            self._ask_in_rounds(edits)

    def _ask_spellings(self) -> None:
        samples, forcing = self.samples, self._forcing()
        for flag, respell in RESPELLINGS.items():
            edits = []
            for path in forcing if self.thorough or self._is_usual(flag) else []:
                text = samples.values[path][0]
                if isinstance(text, str) and len(set(spellings := respell(text))) == 2:
                    edits.append(Edit(path, *(samples.wrap(path, one) for one in spellings)))
            self._flag(flag, edits, Outcome.IGNORED)
        reorderings = []
        for path in forcing:
            if samples.arguments[path].collection == "list":
                two = samples.values[path][:2]
                reorderings.append(Edit(path, two, two[::-1]))
        self._flag("ordered", reorderings, Outcome.REPLACED)

    def _is_usual(self, flag: str) -> bool:
        return flag in USUAL_RESPELLINGS.get(self.kind.split("_")[0], ())

    def _flag(self, flag: str, edits: list[Edit], sign: Outcome) -> None:
        for answer in self.editor.ask(edits):
            if answer.outcome is sign:
                self.evidence[answer.edit.path].flags.append(flag)


def _both_ways(path: Path, one: object, other: object) -> list[Edit]:
    return [Edit(path, one, other), Edit(path, other, one)]
