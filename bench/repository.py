"""`diff --all` against a loop of single runs."""

from collections.abc import Iterator
from pathlib import Path

from measure import Command, Figure, medians, ratio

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
