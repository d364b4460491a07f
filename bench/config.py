"""What `guard_config` and `guard_watch` add to a plan."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import diff
import network
from measure import LINEAR, Command, Figure, medians, ratio
from provider import GUARD, initialised, installed, own_seconds, terraform

INSTANCES = 5_000
FEWER = INSTANCES // 10
ONLY_THE_GUARD = "-target=guard_config.this"
WATCHED_CALLS, WATCHED_KEYS = 100, 10
STORE = """
variable "name" { type = string }

resource "terraform_data" "store" {
  count            = var.name == "" ? 0 : 1
  triggers_replace = var.name
}

output "id" {
  value = try(terraform_data.store[0].id, null)
}
"""
STORE_CALL = """
module "team_@" {
  source   = "./store"
  for_each = toset(var.stores)
  name     = "team-@-${each.key}"
}
"""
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
    """The guard remembers code, so it needs no objects to have a snapshot."""
    network.confined(terraform(root, "apply", "-auto-approve", ONLY_THE_GUARD)).run()


def remember_with_watch(root: Path) -> None:
    """Leaves the entries out of the apply, or it would create the objects that they read."""
    guards = root / "guards.tf"
    written = guards.read_text()
    guards.write_text(re.sub(r"(?ms)^  objects = \{$.*?^  \}$", "  objects = {}", written))
    network.confined(terraform(root, "apply", "-auto-approve", "-target=guard_watch.this")).run()
    guards.write_text(written)


def against_unguarded(guard: Path, scratch: Path) -> Iterator[Figure]:
    mirror = installed(guard, scratch / "mirror")
    unguarded = network.committed_root(scratch / "unguarded")
    guarded = network.committed_root(scratch / "guarded")
    network.initialise(unguarded)
    network.set_zones(guarded, network.ZONES[:-1])
    Command([guard, "protect", "--write"], guarded).run()
    network.initialise(guarded, mirror)
    remember_with_watch(guarded)
    # A harmless edit, so that the guard has something to judge.
    network.set_zones(guarded, network.ZONES)
    plans = network.plan(guarded).seconds, lambda: network.timed_plan(unguarded)
    times = medians(network.PLAN_ROUNDS, *plans)
    yield ratio("plan time, guarded / unguarded", *times, at_most=1.10)


def write_stores(root: Path, size: int) -> None:
    stores = [f"store-{number}" for number in range(size)]
    (root / "terraform.tfvars").write_text(f"stores = {json.dumps(stores)}\n")


def watched(guard: Path, scratch: Path) -> Iterator[Figure]:
    mirror = installed(guard, scratch / "mirror")
    guarded, unguarded = scratch / "guarded", scratch / "unguarded"
    calls = "".join(STORE_CALL.replace("@", str(number)) for number in range(WATCHED_CALLS))
    (unguarded / "store").mkdir(parents=True)
    (unguarded / "store/main.tf").write_text(STORE)
    initialised(unguarded, mirror, "", 'variable "stores" { type = list(string) }\n' + calls)
    write_stores(unguarded, WATCHED_KEYS)
    terraform(unguarded, "apply", "-auto-approve").run()

    shutil.copytree(unguarded, guarded)
    Command([guard, "protect", "--write", "--protect", "terraform_data"], guarded).run()
    terraform(guarded, "init", f"-plugin-dir={mirror}").run()
    terraform(guarded, "apply", "-auto-approve").run()
    replace = '-replace=module.team_0["store-0"].terraform_data.store[0]'
    refusal = terraform(guarded, "plan", replace, exit_code=1).run().stderr
    if b"Rule: stateful_destroy" not in refusal:
        raise SystemExit("the objects are not watched, so the time says nothing")

    # New objects are unknown, as replaced ones are, so the guard has to tell them apart.
    for root in (guarded, unguarded):
        write_stores(root, WATCHED_KEYS + 1)
    times = medians(21, *(terraform(root, "plan").seconds for root in (guarded, unguarded)))
    what = f"plan time, {WATCHED_CALLS * WATCHED_KEYS:,} watched objects / unguarded"
    yield ratio(what, *times, at_most=1.25)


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

    plan = terraform(large, "plan", exit_code=1)
    refusal = plan.run().stderr
    if b"Rule: index_shift" not in refusal:
        raise SystemExit(f"the plan failed for another reason:\n{refusal[-2000:]!r}")
    times = medians(5, own_seconds(plan), plan.seconds)
    yield ratio(f"own time / plan time, {INSTANCES:,} instances", *times, at_most=0.10)

    # The target spares Terraform the instances, and leaves the work of the guard the same.
    plans = (terraform(root, "plan", ONLY_THE_GUARD, exit_code=1) for root in (large, small))
    times = medians(3, *map(own_seconds, plans))
    yield ratio(f"own time, {INSTANCES:,} / {FEWER:,} instances", *times, at_most=LINEAR)
