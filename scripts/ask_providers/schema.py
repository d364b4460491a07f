"""A resource type's arguments, as a tree."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from .wire import Message

Path = tuple[str, ...]
Object = dict[str, Any]
NESTING = {2: "list", 3: "set", 4: "map"}


@dataclass(frozen=True)
class Argument:
    """An attribute or, if it has `inner` arguments, a nested block."""

    collection: str = ""  # list, set, map, or nothing for a single value
    primitive: str = ""  # string, number, bool, or nothing for what is not asked about
    inner: dict[str, "Argument"] = field(default_factory=dict)
    required: bool = False
    settable: bool = True
    computed: bool = False
    sensitive: bool = False
    write_only: bool = False
    repeats: bool = True
    empty_when_unset: bool = False


Block = dict[str, Argument]


@cache  # Some types repeat the same blocks thousands of times.
def read_block(data: bytes) -> Block:
    message = Message(data)
    block = {attribute.text(1): _attribute(attribute) for attribute in message.messages(2)}
    for nested in message.messages(3):
        collection = NESTING.get(nested.number(3), "")
        block[nested.text(1)] = Argument(
            collection=collection,
            inner=read_block(nested.chunk(2)),
            required=nested.number(4) > 0,
            repeats=bool(collection) and nested.number(5) != 1,
            empty_when_unset=bool(collection),
        )
    return dict(sorted(block.items()))


def _attribute(message: Message) -> Argument:
    flags = {
        "required": bool(message.number(4)),
        "settable": bool(message.number(4) or message.number(5)),
        "computed": bool(message.number(6)),
        "sensitive": bool(message.number(7)),
        # Protocol 6 has moved this to field 11, and put nested attributes in its place.
        "write_only": bool(message.number(10) or message.number(11)),
    }
    if not message.chunk(10):
        return _typed(json.loads(message.chunk(2)), **flags)
    nested = Message(message.chunk(10))
    inner = {member.text(1): _attribute(member) for member in nested.messages(1)}
    return Argument(NESTING.get(nested.number(3), ""), "", dict(sorted(inner.items())), **flags)


def _typed(kind: str | list[Any], **flags: bool) -> Argument:
    collection, primitive, inner = "", "", {}
    if kind[0] in ("list", "set", "map"):
        collection, kind = kind[0], kind[1]
    if kind[0] == "object":
        secret = flags.get("sensitive", False)
        members = sorted(dict[str, Any](kind[1]).items())  # type: ignore[arg-type]
        inner = {name: _typed(member, sensitive=secret) for name, member in members}
    elif kind in ("string", "number", "bool"):
        primitive = str(kind)
    return Argument(collection, primitive, inner, **flags)


def walk(block: Block, depth: int = 99, above: Path = ()) -> Iterator[tuple[Path, Argument]]:
    """Every argument that code can set, down to `depth` names."""
    for name, argument in block.items():
        path = (*above, name)
        if argument.settable and path not in (("id",), ("timeouts",), ("tags_all",)):
            yield path, argument
            if argument.inner and depth > 1:
                yield from walk(argument.inner, depth - 1, path)


def complete(block: Block, values: Object) -> Object:
    """The protocol wants every argument named, set or not."""
    whole: Object = {}
    for name, argument in block.items():
        value = values.get(name)
        if value is None:
            if argument.empty_when_unset:
                value = {} if argument.collection == "map" else []
        elif argument.inner:
            value = collect(argument, [complete(argument.inner, one) for one in objects(value)])
        whole[name] = value
    return whole


def objects(value: object) -> list[Object]:
    """The nested blocks in a value, whether it is one or a list of them."""
    if isinstance(value, dict):
        return [value]
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def collect(argument: Argument, blocks: list[Object]) -> list[Object] | Object | None:
    if argument.collection:
        return blocks
    return blocks[0] if blocks else None


def value_at(values: Object, path: Path) -> object:
    """Follows the first block at each level."""
    value: object = values
    for name in path:
        blocks = objects(value)
        value = blocks[0].get(name) if blocks else None
    return value
