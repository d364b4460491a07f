"""Runs the benchmarks, and exits 1 if a figure misses its target."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import check
import diff
import lint
import look_ahead
import migrate
import provider
import repository
from measure import Figure

BENCHMARKS: dict[str, Callable[[Path, Path], Iterator[Figure]]] = {
    "startup": provider.startup,
    "instances": provider.instances,
    "keys": provider.keys,
    "look_ahead": look_ahead.against_a_plain_plan,
    "lint": lint.against_tflint,
    "check": check.against_jq,
    "plans": check.many_plans,
    "diff": diff.against_plan,
    "repository": repository.against_a_loop,
    "estates": repository.growth,
    "growth": diff.growth,
    "memory": diff.memory,
    "migrate": migrate.against_plan,
    "rewrites": migrate.growth,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guard", type=Path)
    parser.add_argument("names", nargs="*", help=", ".join(BENCHMARKS))
    arguments = parser.parse_args()
    for unknown in set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark {unknown}; choose from {', '.join(BENCHMARKS)}")

    missed = False
    for name in arguments.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in BENCHMARKS[name](arguments.guard, Path(scratch)):
                print(f"{name:10} {figure}", flush=True)
                missed |= not figure.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
