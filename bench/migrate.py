"""A preview of `migrate` against a real plan, and how its time grows with the code."""

from collections.abc import Iterator
from pathlib import Path

import diff
import network
from measure import LINEAR, Command, Figure, medians, ratio

FAMILIES = 100
MODULES = 100
FAMILY = """
variable "users_@" { default = ["dave-@", "bob-@", "carol-@"] }

resource "aws_iam_user" "team_@" {
  count = length(var.users_@)
  name  = var.users_@[count.index]
}

resource "aws_iam_access_key" "team_@" {
  count = length(var.users_@)
  user  = aws_iam_user.team_@[count.index].name
}

output "arns_@" {
  value = aws_iam_user.team_@[*].arn
}
"""


def against_plan(guard: Path, scratch: Path) -> Iterator[Figure]:
    root = network.committed_root(scratch / "root")
    # A real module may have blocks that are declined, which is exit code 1.
    preview = Command(["sh", "-c", '"$0" migrate; test $? -le 1', guard], root)
    if b"+moved {" not in preview.run().stdout:
        raise SystemExit("migrate rewrote nothing, so its time says nothing")
    (ours,) = medians(5, preview.seconds)
    yield ratio("speed against terraform plan", network.plan_seconds(root), ours, at_least=20)


def write_families(folder: Path, size: int) -> None:
    (folder / "main.tf").write_text("".join(FAMILY.replace("@", str(n)) for n in range(size)))


def write_modules(folder: Path, size: int) -> None:
    diff.write_modules(folder, size, first=0)


def write_chain(folder: Path, depth: int) -> None:
    diff.write_chain(folder, depth, first=0)


def growth(guard: Path, scratch: Path) -> Iterator[Figure]:
    cases = (
        ("families in a file", write_families, FAMILIES),
        ("modules", write_modules, MODULES),
        ("levels of calls", write_chain, diff.DEPTH),
    )
    for what, write, size in cases:
        runs = []
        for count in (10 * size, size):
            folder = scratch / f"{what}{count}"
            folder.mkdir()
            write(folder, count)
            runs.append(Command([guard, "migrate", "--root"], folder))
        times = medians(3, *(run.seconds for run in runs))
        yield ratio(f"time, {10 * size:,} / {size:,} {what}", *times, at_most=LINEAR)
