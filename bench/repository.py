"""`diff --all` against a loop of single runs, and as a repository grows."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import LINEAR, Command, Figure, medians, ratio

ROOTS = 100
ENVIRONMENTS = ("prod", "test")
BLOCKS = 20
BLOCK = """
resource "aws_s3_bucket" "b@" {
  for_each = toset(var.names)
  bucket   = "${var.env}-@-${each.key}"
  tags     = { Team = "platform" }
}
"""
ROOT = """
terraform {
  backend "local" {}
}

variable "env" { type = string }

module "store" {
  source = "../../modules/store"
  env    = "${var.env}-@"
  names  = ["logs", "files", "backups"]
}
"""
BACKEND = 'terraform {\n  backend "local" {}\n}\n'
BUCKETS = """
variable "names" { type = set(string) }

resource "aws_s3_bucket" "b" {
  for_each = var.names
  bucket   = each.key
  tags     = { Team = "platform" }
}
"""
UNIT = """
terraform { source = "${get_repo_root()}/store" }
inputs = { names = ["n@"] }
"""
APPROVAL = """
[[approval]]
address = 'aws_s3_bucket.b["@"]'
name    = "@"
root    = "live"
until   = 2999-01-01
reason  = "It is empty."
"""


def estate(folder: Path, roots: int) -> None:
    (folder / "modules/store").mkdir(parents=True)
    blocks = "".join(BLOCK.replace("@", str(number)) for number in range(BLOCKS))
    (folder / "modules/store/main.tf").write_text(
        f'variable "env" {{}}\nvariable "names" {{}}\n{blocks}'
    )
    for number in range(roots):
        root = folder / f"live/root{number}"
        root.mkdir(parents=True)
        (root / "main.tf").write_text(ROOT.replace("@", str(number)))
        for environment in ENVIRONMENTS:
            (root / f"{environment}.tfvars").write_text(f'env = "{environment}"\n')
    commit(folder)


def commit(folder: Path) -> None:
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@localhost"]
    for words in (["init"], ["add", "."], ["commit", "-m", "estate"]):
        Command([*git, *words], folder).run()


def edit(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text().replace(old, new))


def against_a_loop(guard: Path, scratch: Path) -> Iterator[Figure]:
    large, small = scratch / "large", scratch / "small"
    estate(large, ROOTS)
    estate(small, ROOTS // 10)
    singles = [
        Command(
            [guard, "diff", root, "--base", "HEAD", "--var-file", root / f"{name}.tfvars"], large
        )
        for root in sorted((large / "live").iterdir())
        for name in ENVIRONMENTS
    ]
    ours, on_few = (
        Command([guard, "diff", "--all", "--base", "HEAD"], top) for top in (large, small)
    )

    def loop() -> float:
        return sum(single.seconds() for single in singles)

    edit(large / "live/root0/main.tf", '"backups"', '"backups", "more"')
    yield ratio(
        "speed against a loop, one root changes", *medians(3, loop, ours.seconds), at_least=10
    )
    for top in (large, small):
        edit(top / "modules/store/main.tf", "platform", "storage")
    yield ratio("the same, a shared module changes", *medians(3, loop, ours.seconds), at_least=2)
    many, few = ours.peak_megabytes(), on_few.peak_megabytes()
    yield Figure(
        f"memory, {ROOTS} / {ROOTS // 10} roots",
        many / few,
        f"{many:.0f} MB / {few:.0f} MB",
        at_most=1.5,
    )


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def with_var_files(folder: Path, roots: int) -> None:
    write(folder / ".guard.toml", 'var_files = ["values/{env}/{name}.tfvars"]')
    for number in range(roots):
        write(folder / f"live/root{number}/main.tf", BACKEND + BUCKETS)
        for name in ENVIRONMENTS:
            write(folder / f"values/{name}/root{number}.tfvars", f'names = ["{name}{number}"]')
    commit(folder)
    edit(folder / "values/prod/root0.tfvars", "]", ', "more"]')


def with_units(folder: Path, units: int) -> None:
    write(folder / "store/main.tf", BUCKETS)
    for number in range(units):
        write(folder / f"live/unit{number}/terragrunt.hcl", UNIT.replace("@", str(number)))
    commit(folder)
    edit(folder / "store/main.tf", "platform", "storage")


def with_approvals(folder: Path, approvals: int) -> None:
    names = [f"n{number}" for number in range(approvals)]
    write(folder / ".guard.toml", "".join(APPROVAL.replace("@", name) for name in names))
    write(folder / "live/main.tf", BACKEND + BUCKETS)
    write(folder / "live/terraform.tfvars", f"names = {json.dumps(names)}")
    commit(folder)
    write(folder / "live/terraform.tfvars", "names = []")


def growth(guard: Path, scratch: Path) -> Iterator[Figure]:
    cases: tuple[tuple[str, Callable[[Path, int], None], int], ...] = (
        ("roots with var_files", with_var_files, 200),
        ("Terragrunt units", with_units, 200),
        ("approvals", with_approvals, 1000),
    )
    for what, lay_out, size in cases:
        runs = []
        for count in (10 * size, size):
            folder = scratch / f"{what}{count}"
            lay_out(folder, count)
            runs.append(Command([guard, "diff", "--all", "--base", "HEAD"], folder))
        times = medians(3, *(run.seconds for run in runs))
        yield ratio(f"time, {10 * size:,} / {size:,} {what}", *times, at_most=LINEAR)
