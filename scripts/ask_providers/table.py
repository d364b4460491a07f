"""The lines of the table for one provider."""

import re
import sys
import tomllib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from .edits import Outcome
from .effects import describe
from .interview import Evidence, Interview
from .plugin import Plugin, Refused
from .providers import LARGE, ONLY_AT_STAKE, ROOT, provider_of
from .schema import Block, Path, walk


def ask_plugin(name: str, plugin: Plugin, pattern: str, verbose: bool) -> dict[str, list[str]]:
    # Only a type at stake can give an error, so those get the most questions.
    at_stake = _at_stake(provider_of(name), plugin.types)
    kinds = at_stake if name in ONLY_AT_STAKE else set(plugin.types)
    return {
        kind: list(_ask_type(plugin, kind, kind in at_stake or name not in LARGE, verbose))
        for kind in sorted(kinds)
        if re.fullmatch(pattern, kind)
    }


def _at_stake(provider: str, kinds: Iterable[str]) -> set[str]:
    facts = tomllib.loads((ROOT / f"src/knowledge/providers/{provider}.toml").read_text())
    names = [name for stake in ("data", "critical", "routine") for name in facts.get(stake, [])]
    names += [name for name, keys in facts.items() if isinstance(keys, dict) and "stakes" in keys]
    return {kind for kind in kinds if any(fnmatchcase(kind, name) for name in names)}


def _ask_type(plugin: Plugin, kind: str, thorough: bool, verbose: bool) -> Iterator[str]:
    interview = Interview(plugin, kind, thorough)
    try:
        evidence = interview.run()
        yield kind
    except Refused as refusal:
        evidence = {}
        _note(f"{kind} is unasked: {refusal}")
        yield f"{kind} unasked"
    if interview.planner.crashes:
        _note(f"{kind} crashed the provider {interview.planner.crashes} times")
    if verbose:
        _show(kind, evidence)
    if thorough:
        _note_gaps(kind, evidence)
    yield from _arguments(plugin.types[kind], evidence)


def _arguments(block: Block, evidence: dict[Path, Evidence]) -> list[str]:
    forcing = [path for path, own in evidence.items() if own.may_force()]
    around = {path[:length] for path in forcing for length in range(1, len(path))}
    lines = []
    for path, argument in walk(block):
        if path in evidence or argument.sensitive or argument.write_only:
            if words := describe(argument, evidence.get(path, Evidence()), path in around):
                lines.append(f"  {'.'.join(path)} {' '.join(words)}")
    return sorted(lines)


def _note_gaps(kind: str, evidence: dict[Path, Evidence]) -> None:
    """Names the arguments that need a hint."""
    for path, own in evidence.items():
        if own.answers and not (own.may_force() or own.has(Outcome.UPDATED)):
            _note(f"{kind}.{'.'.join(path)} has no answer: {own.answers[0].refusal or 'ignored'}")


def _show(kind: str, evidence: dict[Path, Evidence]) -> None:
    for path, own in sorted(evidence.items()):
        for answer in own.answers:
            edit = f"{answer.edit.old!r:.60} -> {answer.edit.new!r:.60}"
            _note(f"{kind}.{'.'.join(path)}: {edit} {answer.outcome.value} {answer.refusal}")


def _note(text: str) -> None:
    print(" ".join(text.split())[:300], file=sys.stderr)
