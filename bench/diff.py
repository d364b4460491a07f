"""`diff` against a real plan, and how its time and memory grow."""

import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import network
from measure import LINEAR, Command, Figure, medians, ratio

INSTANCES = 5_000
MODULES = 200
DEPTH = 19
FILE_LIMIT = 8 << 20
USERS = """
variable "users" { type = list(string) }

resource "aws_iam_user" "team" {
  count = length(var.users)
  name  = var.users[count.index]
  tags  = { Team = "platform" }
}
"""
# What stands before, in and after a file that is filled to the limit.
FILLINGS = {
    "blocks": ("", 'resource "t" "n@" {\n  name = "name-@"\n}\n', ""),
    "one list": ("locals {\n  all = [", "1234,", "]\n}\n"),
}


def against_plan(guard: Path, scratch: Path) -> Iterator[Figure]:
    root = network.committed_root(scratch / "root")
    plan = network.plan_seconds(root)
    network.set_zones(root, network.ZONES[::2])
    ours = Command([guard, "diff", "--base", "HEAD"], root, exit_code=1)
    yield ratio("speed against terraform plan", plan, *medians(5, ours.seconds), at_least=50)


def write_users(folder: Path, size: int, first: int) -> None:
    users = [f"user-{number}" for number in range(first, size)]
    (folder / "terraform.tfvars").write_text(f"users = {json.dumps(users)}\n")


def write_instances(folder: Path, size: int, first: int) -> None:
    (folder / "main.tf").write_text(USERS)
    write_users(folder, size, first)


def write_modules(folder: Path, size: int, first: int) -> None:
    calls = ""
    for module in range(size):
        (folder / f"team_{module}").mkdir()
        (folder / f"team_{module}/main.tf").write_text(USERS)
        users = json.dumps([f"user-{module}-{number}" for number in range(first, 5)])
        calls += f'module "team_{module}" {{\nsource = "./team_{module}"\nusers = {users}\n}}\n'
    (folder / "main.tf").write_text(calls)


def write_chain(folder: Path, depth: int, first: int) -> None:
    """Each module calls the next, and the last one holds the users."""
    for level in range(depth):
        (folder / f"level_{level}").mkdir()
        call = f'module "next" {{ source = "../level_{level + 1}" }}\n'
        (folder / f"level_{level}/main.tf").write_text(call)
    users = json.dumps([f"user-{number}" for number in range(first, 50)])
    last = USERS.replace("type = list(string)", f"default = {users}")
    (folder / f"level_{depth - 1}/main.tf").write_text(last)
    (folder / "main.tf").write_text('module "next" { source = "./level_0" }\n')


def shift(guard: Path, pair: Path, write: Callable[[Path, int, int], None], size: int) -> Command:
    """The new side lacks the first user of each list."""
    for first, side in enumerate(("old", "new")):
        (pair / side).mkdir(parents=True)
        write(pair / side, size, first)
    return Command([guard, "diff", "new", "--old", "old", "--root"], pair, exit_code=1)


def filled(before: str, piece: str, after: str) -> str:
    room = FILE_LIMIT - len(before + after)
    pieces = (piece.replace("@", f"{number:07}") for number in itertools.count())
    return before + "".join(itertools.islice(pieces, room // len(next(pieces)))) + after


def growth(guard: Path, scratch: Path) -> Iterator[Figure]:
    cases = (
        ("instances", write_instances, INSTANCES),
        ("modules", write_modules, MODULES),
        ("levels of calls", write_chain, DEPTH),
    )
    for what, write, size in cases:
        runs = (shift(guard, scratch / f"{what}{n}", write, n) for n in (10 * size, size))
        times = medians(5, *(run.seconds for run in runs))
        yield ratio(f"time, {10 * size:,} / {size:,} {what}", *times, at_most=LINEAR)


def memory(guard: Path, scratch: Path) -> Iterator[Figure]:
    for what, filling in FILLINGS.items():
        (scratch / "main.tf").write_text(filled(*filling))
        peak = Command([guard, "diff", ".", "--old", "."], scratch).peak_megabytes()
        yield Figure(f"peak memory on 8 MiB of {what}, MB", peak, at_most=1000)
