"""Values to try for each argument, learnt from what the provider says against a made-up one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from . import hints
from .plugin import Plugin, Refused
from .schema import Argument, Block, Object, Path, collect, complete, objects, walk

MOST_ARGUMENTS = 500
HUGE = 5000
WORDS = ["alpha", "bravo"]
JSON = ['{"alpha":"1"}', '{"bravo":"2"}']
POLICY = '{"Statement":[{"Effect":"Allow","Action":"s3:%s","Resource":"*"}]}'
UUIDS = [f"{digit * 8}-1111-4111-8111-111111111111" for digit in "12"]

BY_NAME: dict[str, Sequence[object]] = {
    r"^aws_.*[._]region$": ["us-east-1", "us-west-2"],
    r"^aws_.*[._]policy(_document)?$": [POLICY % "GetObject", POLICY % "PutObject"],
    r"[._]version$": ["6.2", "7.1"],
}
BY_COMPLAINT: dict[str, Sequence[object]] = {
    r"\bARN\b": [f"arn:aws:iam::123456789012:role/{word}" for word in WORDS],
    r"JSON|json": JSON,
    r"RFC ?3339": ["2090-01-01T00:00:00Z", "2091-01-01T00:00:00Z"],
    r"UUID": UUIDS,
    r"CIDR": ["10.1.0.0/16", "10.2.0.0/16"],
    r"\bIP(v4)?\b": ["10.0.0.1", "10.0.0.2"],
    r"ISO ?8601|P\(n\)": ["P1D", "P2D"],
    r"[Dd]uration": ["100000s", "200000s"],
    r"[Aa]ccount ID": ["111111111111", "222222222222"],
    r"mode permission": ["0640", "0600"],
    r"base64": ["YWxwaGE=", "YnJhdm8="],
    r"\b(URL|url)\b|to have a host": [f"https://{word}.example.test" for word in WORDS],
}
CONFLICT = re.compile(r"conflicts with|only one of|cannot be specified when")


class Samples:
    def __init__(self, kind: str, block: Block) -> None:
        self.kind, self.block = kind, block
        depth = _depth(block)
        self.arguments = {
            path: argument for path, argument in walk(block, depth) if self._askable(path)
        }
        for path, argument in self.arguments.items():
            if self._name(path) in hints.REQUIRED:
                self.arguments[path] = replace(argument, required=True)
        self.values = {
            path: self._guess(path, argument)
            for path, argument in self.arguments.items()
            if argument.primitive
        }

    def _askable(self, path: Path) -> bool:
        block = self.block
        for name in path:
            argument = block[name]
            if argument.inner and argument.collection == "map":
                return False
            block = argument.inner
        return bool(argument.primitive or argument.inner) and not argument.write_only

    def _name(self, path: Path) -> str:
        return ".".join((self.kind, *path))

    def _guess(self, path: Path, argument: Argument) -> list[object]:
        if hint := hints.VALUES.get(self._name(path)):
            return hint
        if argument.primitive == "bool":
            return [False, True]
        if argument.primitive == "number":
            return [11, 23]
        return _first_match(BY_NAME, self._name(path)) or list(WORDS)

    def learn(self, plugin: Plugin, thorough: bool) -> None:
        """A conflict between arguments hides what else is wrong, so those are shown alone."""
        complaints = self._complaints(plugin, list(self.values))
        conflicts = [path for path, complaint in complaints.items() if CONFLICT.search(complaint)]
        for path in conflicts if thorough else []:
            inside = [one for one in self.values if one[: len(path)] == path]
            alone = self._complaints(plugin, inside)
            complaints |= {one: alone.get(one, "") for one in inside}
        for path in self.values:
            complaint = complaints.get(path, "")
            if self._name(path) not in hints.VALUES:
                primitive = self.arguments[path].primitive
                self.values[path] = _suggested(complaint, primitive) or self.values[path]

    def _complaints(self, plugin: Plugin, paths: list[Path]) -> dict[Path, str]:
        config = self.required(())
        for path in paths:
            # No range holds this number, so the complaint names the range.
            number = self.arguments[path].primitive == "number"
            config = self.put(config, path, self.wrap(path, -7 if number else self.values[path][0]))
        found: dict[Path, str] = {}
        with suppress(Refused):
            errors = plugin.validate(self.kind, complete(self.block, config))
            for steps, text in sorted(errors, key=str):
                if path := self._blamed(tuple(s for s in steps if isinstance(s, str)), text):
                    found[path] = f"{found.get(path, '')} {text}"
        return found

    def _blamed(self, names: Path, text: str) -> Path:
        """An error's path stops at a set, but its text goes on."""
        spelled = [
            tuple(name for name in dotted.split(".") if not name.isdigit())
            for dotted in re.findall(r"\w+(?:\.\w+)+", text)
        ]
        below = [path for path in spelled if path[: len(names)] == names]
        if named := re.search(r"expected (\w+) to", text):
            inside = [path for path in self.values if path[: len(names)] == names]
            below += [path for path in inside if path[-1] == named[1]]
        candidates = (names, names[:-1], *below)
        fallback = names if names in self.arguments else ()
        return next((path for path in candidates if path in self.values), fallback)

    def wrap(self, path: Path, *values: object) -> object:
        """Makes a value of the argument's type out of plain ones."""
        collection = self.arguments[path].collection
        if collection == "map":
            return dict(zip(WORDS, values, strict=False))
        return list(values) if collection else values[0]

    def required(self, path: Path, variant: int = 0, optional_too: bool = False) -> Object:
        """The smallest block at `path`."""
        config: Object = {}
        for name in self.arguments[path].inner if path else self.block:
            inner = (*path, name)
            argument = self.arguments.get(inner)
            if argument and argument.primitive and (argument.required or optional_too):
                config[name] = self.wrap(inner, self.values[inner][variant])
            elif argument and argument.required:
                config[name] = collect(argument, [self.required(inner, variant)])
        return config

    def put(self, config: Object, path: Path, value: object, level: int = 0) -> Object:
        """A copy with one argument set, inside the blocks that this takes."""
        name, here = path[level], path[: level + 1]
        if here != path:
            first, *others = objects(config.get(name)) or [self.required(here)]
            changed = self.put(first, path, value, level + 1)
            value = collect(self.arguments[here], [changed, *others])
        return config | {name: value}


def _depth(block: Block) -> int:
    """How deep to ask. A few types have so many arguments that one answer takes seconds."""
    if not _fits(block, 99, HUGE):
        return 1
    return next((depth for depth in range(9, 1, -1) if _fits(block, depth, MOST_ARGUMENTS)), 1)


def _fits(block: Block, depth: int, most: int) -> bool:
    return next(islice(walk(block, depth), most, None), None) is None


def _first_match(table: dict[str, Sequence[object]], text: str) -> list[object]:
    return next((list(values) for key, values in table.items() if re.search(key, text)), [])


def _suggested(complaint: str, primitive: str) -> list[object]:
    listed = re.search(r"(?:be one of|Valid Values):? \[(.*?)\]", complaint)
    choices = (re.findall(r'"([^"]*)"', listed[1]) or listed[1].split()) if listed else []
    choices = sorted({choice for choice in choices if choice and "UNSPECIFIED" not in choice})
    if primitive == "number":
        return list(_numbers(complaint, choices))
    if primitive != "string":
        return []
    if choices:
        return list(choices) if len(choices) > 1 else [*choices, WORDS[1]]
    if example := re.search(r"> (/subscriptions/\S+)", complaint):
        return [example[1], f"{example[1]}2"]
    return _first_match(BY_COMPLAINT, complaint)


def _numbers(complaint: str, choices: list[str]) -> list[int]:
    listed = sorted(int(choice) for choice in choices if choice.isdigit() and choice != "0")
    if len(listed) > 1:
        return listed
    if bounds := re.search(r"(?:range \(|between )(-?\d+)\S* (?:-|and) (\d+)", complaint):
        low, high = max(int(bounds[1]), 1), int(bounds[2])
        return [low, min(high, low * 2 + 21)] if low < high else [0, high]
    if least := re.search(r"at least \(?(\d+)", complaint):
        return [max(int(least[1]), 11), max(int(least[1]) * 2, 23)]
    return []
