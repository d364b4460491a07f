"""What `guard_config` adds to a plan.

Only the guard is applied: it remembers code, so it needs no objects to have a snapshot.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import diff
import network
from measure import LINEAR, Command, Figure, medians, ratio
from provider import GUARD, initialised, installed, logged_seconds, own_seconds, terraform

INSTANCES = 5_000
FEWER = INSTANCES // 10
ONLY_THE_GUARD = "-target=guard_config.this"
FLEET = """
variable "users" { type = list(string) }

resource "terraform_data" "team" {
  count            = length(var.users)
  triggers_replace = var.users[count.index]
}

data "guard_config" "this" {
  path   = path.module
  root   = path.root
  values = { "var.users" = var.users }
}

resource "guard_config" "this" {
  snapshot = data.guard_config.this.snapshot
}
"""


def remember(root: Path) -> None:
    network.confined(terraform(root, "apply", "-auto-approve", ONLY_THE_GUARD)).run()


def against_unguarded(guard: Path, scratch: Path) -> Iterator[Figure]:
    mirror = installed(guard, scratch / "mirror")
    unguarded = network.committed_root(scratch / "unguarded")
    guarded = network.committed_root(scratch / "guarded")
    network.initialise(unguarded)
    network.set_zones(guarded, network.ZONES[:-1])
    Command([guard, "protect", "--write"], guarded).run()
    network.initialise(guarded, mirror)
    remember(guarded)
    # A harmless edit, so that the guard has something to judge.
    network.set_zones(guarded, network.ZONES)
    plans = network.plan(guarded).seconds, lambda: network.timed_plan(unguarded)
    times = medians(network.PLAN_ROUNDS, *plans)
    yield ratio("plan time, guarded / unguarded", *times, at_most=1.10)


def shifted_root(root: Path, mirror: Path, size: int) -> Path:
    """The first user has left the list that the guard remembers."""
    initialised(root, mirror, GUARD, FLEET)
    diff.write_users(root, size, first=0)
    remember(root)
    diff.write_users(root, size, first=1)
    return root


def own_time(guard: Path, scratch: Path) -> Iterator[Figure]:
    mirror = installed(guard, scratch / "mirror")
    large, small = (shifted_root(scratch / str(n), mirror, n) for n in (INSTANCES, FEWER))

    start = time.perf_counter()
    log = terraform(large, "plan", exit_code=1).run(TF_LOG_PROVIDER="debug").stderr
    whole = time.perf_counter() - start
    if b"Rule: index_shift" not in log:
        raise SystemExit(f"the plan failed for another reason:\n{log[-2000:]!r}")
    what = f"own time / plan time, {INSTANCES:,} instances"
    yield ratio(what, logged_seconds(log), whole, at_most=0.10)

    # The target spares Terraform the instances, and leaves the work of the guard the same.
    plans = (terraform(root, "plan", ONLY_THE_GUARD, exit_code=1) for root in (large, small))
    times = medians(3, *map(own_seconds, plans))
    yield ratio(f"own time, {INSTANCES:,} / {FEWER:,} instances", *times, at_most=LINEAR)
