"""The provider under real Terraform."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import LINEAR, Command, Figure, medians, peak_in, ratio, tool, under_time

GUARD = 'guard = { source = "terraform.local/local/guard" }'
ONE_GUARD = 'resource "guard_instances" "g" {\naddress = "t.n"\nids = "id"\n}'


def terraform(folder: Path, *words: str, exit_code: int = 0) -> Command:
    return Command([tool("terraform=1.15.5") / "bin/terraform", *words], folder, exit_code)


def initialised(folder: Path, mirror: Path, requirement: str, main: str) -> Path:
    folder.mkdir(exist_ok=True)
    header = f"terraform {{\nrequired_providers {{\n{requirement}\n}}\n}}\n"
    (folder / "main.tf").write_text(header + main)
    terraform(folder, "init", f"-plugin-dir={mirror}").run()
    return folder


def installed(guard: Path, mirror: Path) -> Path:
    Command([guard, "install", "--dir", mirror], mirror.parent).run()
    return mirror


def logged_seconds(log: bytes) -> float:
    """The time that guard logs for all the calls of one plan, decoding and encoding included."""
    calls = re.findall(rb"micros=(\d+)", log)
    if not calls:
        raise SystemExit(f"guard logged no call:\n{log[-2000:]!r}")
    return sum(map(int, calls)) / 1e6


def own_seconds(plan: Command) -> Callable[[], float]:
    return lambda: logged_seconds(plan.run(TF_LOG_PROVIDER="debug").stderr)


def startup(guard: Path, scratch: Path) -> Iterator[Figure]:
    ours = initialised(scratch / "guard", installed(guard, scratch / "mirror"), GUARD, ONE_GUARD)
    null_mirror = tool("terraform-provider-null=3.3.0") / "plugins"
    theirs = initialised(scratch / "null", null_mirror, "", 'resource "null_resource" "n" {}')
    for folder in (ours, theirs):
        terraform(folder, "apply", "-auto-approve").run()
    times = medians(21, terraform(ours, "plan").seconds, terraform(theirs, "plan").seconds)
    yield ratio("plan time, one guard / one null_resource", *times, at_most=0.70)

    mirror, log = installed(guard, scratch / "wrapped"), scratch / "peak"
    wrapper = next(mirror.rglob("terraform-provider-*"))
    wrapper.write_text(f"#!/bin/sh\nexec {shlex.join([*under_time(log), str(guard)])}\n")
    terraform(initialised(scratch / "memory", mirror, GUARD, ONE_GUARD), "plan").run()
    yield Figure("provider's peak memory, MB", peak_in(log), at_most=15)


def instances(guard: Path, scratch: Path) -> Iterator[Figure]:
    mirror = installed(guard, scratch / "mirror")
    main = """
        locals { fleet = jsondecode(file("fleet.json")) }
        resource "guard_instances" "g" {
          address = "t.n"
          ids     = local.fleet.ids
          names   = local.fleet.names
        }"""

    def shifted_plan(size: int) -> Command:
        def write_fleet(first_name: int) -> None:
            ids = {n: f"id-{n}" for n in range(size)}
            names = {n: f"name-{n + first_name}" for n in range(size)}
            (folder / "fleet.json").write_text(json.dumps({"ids": ids, "names": names}))

        folder = initialised(scratch / str(size), mirror, GUARD, main)
        write_fleet(0)
        terraform(folder, "apply", "-auto-approve").run()
        write_fleet(1)
        return terraform(folder, "plan", exit_code=1)

    times = medians(5, *(own_seconds(shifted_plan(size)) for size in (50_000, 5_000)))
    yield ratio("own time on a shift, 50,000 / 5,000 instances", *times, at_most=LINEAR)


def keys(guard: Path, scratch: Path) -> Iterator[Figure]:
    mirror = installed(guard, scratch / "mirror")
    main = 'resource "guard_keys" "k" {\nsets = jsondecode(file("sets.json"))\n}'

    def plan(size: int, other: str) -> Command:
        folder = initialised(scratch / f"{other}{size}", mirror, GUARD, main)
        sets = {"a": [f"key-{n}" for n in range(size)], "b": [f"{other}-{n}" for n in range(size)]}
        (folder / "sets.json").write_text(json.dumps(sets))
        return terraform(folder, "plan", exit_code=int(other != "key"))

    for what, other in (("equal", "key"), ("disjoint", "keyed")):
        times = medians(5, *(own_seconds(plan(size, other)) for size in (100_000, 10_000)))
        yield ratio(f"own time on {what} sets, 100,000 / 10,000 keys", *times, at_most=LINEAR)
