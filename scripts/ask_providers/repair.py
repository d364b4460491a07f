"""Finds a configuration that a type will plan, when its required arguments are not enough."""

import re
from collections.abc import Iterator
from itertools import islice

from .planner import Planner
from .plugin import Refused
from .samples import Samples
from .schema import Object, collect, value_at

MOST_STEPS = 8
MOST_TRIES = 30


def repair(planner: Planner, samples: Samples, config: Object) -> Object:
    """Changes one argument at a time, and takes a new complaint for progress."""
    complaint = _complaint(planner, config)
    heard = {complaint}
    for _ in range(MOST_STEPS):
        if not complaint:
            break
        progress = None
        for candidate in islice(_candidates(samples, config, complaint), MOST_TRIES):
            if not (answer := _complaint(planner, candidate)):
                return candidate
            if answer not in heard:
                heard.add(answer)
                progress = progress or (candidate, answer)
        if not progress:
            break
        config, complaint = progress
    if complaint:
        raise Refused(complaint)
    return config


def _complaint(planner: Planner, config: Object) -> str:
    try:
        planner.update(config, config)
    except Refused as refusal:
        return str(refusal)
    return ""


def _candidates(samples: Samples, config: Object, complaint: str) -> Iterator[Object]:
    """The arguments that the complaint names come first, and of those the unset ones."""
    named = set(re.findall(r"\w+", complaint.lower()))
    reachable = [path for path in samples.arguments if not path[:-1] or value_at(config, path[:-1])]
    reachable.sort(key=lambda path: (path[-1] not in named, value_at(config, path) is not None))
    for path in reachable:
        if path in samples.values:
            values = samples.values[path]
            for value in values[:4] if path[-1] in named or len(values) > 2 else values[1:]:
                yield samples.put(config, path, samples.wrap(path, value))
        else:
            smallest = collect(samples.arguments[path], [samples.required(path)])
            yield samples.put(config, path, smallest)
