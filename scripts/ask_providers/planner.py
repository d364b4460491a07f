"""Does Terraform's part of a plan: makes up a state, proposes a change, and reads the answer."""

from dataclasses import dataclass

from . import hints
from .loopback import Handler
from .plugin import Crashed, Plugin, Refused, Steps, is_unknown
from .schema import Argument, Block, Object, Path, collect, complete, objects

# Starting a provider again is slow.
MOST_CRASHES = 10
AZURE_ID = "/subscriptions/"


@dataclass(frozen=True)
class Update:
    prior: Object
    planned: Object
    forcing: frozenset[Path]
    # How often the provider called the cloud in vain.
    calls: int = 0


class Planner:
    def __init__(self, plugin: Plugin, kind: str) -> None:
        self.plugin, self.kind, self.block = plugin, kind, plugin.types[kind]
        self.crashes = 0
        self.states: dict[str, Object] = {}
        self.updates: dict[str, Update | Refused] = {}

    def _plan(self, prior: Object | None, config: Object) -> tuple[Object, list[Steps], bool]:
        if self.crashes >= MOST_CRASHES:
            raise Refused("too many crashes")
        whole = complete(self.block, config)
        proposed = _propose(self.block, prior, whole) if prior else whole
        try:
            plan = self.plugin.plan(self.kind, prior, proposed, whole)
        except Crashed:
            self.crashes += 1
            raise
        return plan.state, plan.replace_paths, plan.legacy_sdk

    def create(self, config: Object) -> Object:
        """The plan of a new object. It shows the defaults."""
        planned, _, legacy_sdk = self._plan(None, config)
        self.states[repr(config)] = _settle(self.block, planned, legacy_sdk)
        return planned

    def _state(self, config: Object) -> Object:
        if repr(config) not in self.states:
            try:
                self.create(config)
            except Crashed:
                raise
            except Refused:
                # Many checks apply only to new objects. An update fills in the defaults too.
                bare = self._applied(_settle(self.block, complete(self.block, config), True))
                planned, _, legacy_sdk = self._plan(bare, config)
                self.states[repr(config)] = _settle(self.block, planned, legacy_sdk)
        return self._applied(self.states[repr(config)])

    def _applied(self, state: Object) -> Object:
        # A provider may parse the id. In Azure, it continues that of the object's parent.
        parents = (f"{value}/" for value in state.values() if str(value).startswith(AZURE_ID))
        identity = {"id": state["id"] or f"{next(parents, '')}made-up"} if "id" in state else {}
        return state | identity | hints.STATE.get(self.kind, {})

    def update(self, before: Object, after: Object) -> Update:
        key = repr((before, after))
        if key not in self.updates:
            try:
                self.updates[key] = self._update(before, after)
            except Refused as refusal:
                self.updates[key] = refusal
        if isinstance(update := self.updates[key], Refused):
            raise update
        return update

    def _update(self, before: Object, after: Object) -> Update:
        prior = self._state(before)
        refusals = Handler.refusals
        planned, replace_paths, _ = self._plan(prior, after)
        # The old SDK adds `id` to any other path.
        forcing = frozenset(
            _names(self.block, steps)
            for steps in replace_paths
            if steps != ("id",) and _changes(_follow(prior, steps), _follow(planned, steps))
        )
        return Update(prior, planned, forcing, Handler.refusals - refusals)


def _settle(block: Block, planned: Object, legacy_sdk: bool) -> Object:
    """The state after an apply. The old SDK takes a null for a value that is yet to come."""
    state = dict(planned)
    for name, argument in block.items():
        value = planned[name]
        if is_unknown(value) or (value is None and argument.computed):
            state[name] = _zero(argument) if legacy_sdk else None
        elif argument.inner and argument.collection != "map" and objects(value):
            settled = [_settle(argument.inner, one, legacy_sdk) for one in objects(value)]
            state[name] = collect(argument, settled)
    return state


def _zero(argument: Argument) -> object:
    if argument.collection:
        return {} if argument.collection == "map" else []
    return {"string": "", "number": 0, "bool": False}.get(argument.primitive)


def _propose(block: Block, prior: Object, config: Object) -> Object:
    proposed = dict(config)
    for name, argument in block.items():
        if config[name] is None and argument.computed:
            proposed[name] = prior[name]
        elif argument.inner and (new := objects(config[name])) and argument.collection != "map":
            old = objects(prior[name])
            kept = [_propose(argument.inner, *pair) for pair in zip(old, new, strict=False)]
            proposed[name] = collect(argument, kept + new[len(kept) :])
    return proposed


def _changes(old: object, new: object) -> bool:
    """Terraform passes over a value that stays. So does this one if an apply would have set it."""
    return old != new and not (old is None and is_unknown(new))


def _follow(value: object, steps: Steps) -> object:
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int):
            value = value[step] if step < len(value) else None
        elif not is_unknown(value):
            return None
    return value


def _names(block: Block, steps: Steps) -> Path:
    """A path without indexes and map keys."""
    names = []
    for step in steps:
        if isinstance(step, str) and step in block:
            names.append(step)
            block = block[step].inner
    return tuple(names)
