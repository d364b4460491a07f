"""`lint` against tflint, on a generated tree or on the one in GUARD_BENCH_TREE."""

import os
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import LINEAR, Command, Figure, medians, ratio, tool

MODULES = 200
BLOCKS_PER_FILE = 12
REPEATS = [
    ("count = length(var.list_@)", "var.list_@[count.index]"),
    ("count = local.enabled_@ ? 1 : 0", "var.list_@[0]"),
    ("count = 3", '"worker-${count.index}"'),
    ("for_each = { for it in var.list_@ : lower(it) => it }", "each.value"),
    *[("", 'join("-", var.list_@)')] * 8,
]
BLOCK = """
variable "list_@" {
  description = "The names of the objects in group @."
  type        = list(string)
  default     = ["a", "b"]
}

locals {
  enabled_@ = length(var.list_@) > 0
}

# Group @.
resource "example_object" "group_@" {
  REPEAT
  name = NAME
  tags = merge({ Team = "platform" }, { Group = "group-${terraform.workspace}" })

  dynamic "rule" {
    for_each = toset(var.list_@)
    content {
      source = rule.value
    }
  }
}
"""


def write_tree(tree: Path) -> None:
    generator = random.Random(1)
    for module in range(MODULES):
        (tree / f"module_{module}").mkdir(parents=True)
        for file in range(3):
            text = ""
            for block in range(BLOCKS_PER_FILE):
                repeat, name = generator.choice(REPEATS)
                filled = BLOCK.replace("REPEAT", repeat).replace("NAME", name)
                text += filled.replace("@", f"{file}_{block}")
            (tree / f"module_{module}" / f"part_{file}.tf").write_text(text)


def against_tflint(guard: Path, scratch: Path) -> Iterator[Figure]:
    large = scratch / "large"
    tree = large / "copy_0"
    if own := os.environ.get("GUARD_BENCH_TREE"):
        shutil.copytree(own, tree)
    else:
        write_tree(tree)
    for copy in range(1, 10):
        shutil.copytree(tree, large / f"copy_{copy}")

    ours, tenfold = (Command([guard, "lint"], folder, exit_code=1) for folder in (tree, large))
    flags = ["--recursive", "--force", "--only=terraform_deprecated_index"]
    tflint = tool("tflint=0.62.1") / "bin/tflint"
    theirs = Command([tflint, *flags, "--call-module-type=none"], tree)
    yield ratio("speed against tflint", *medians(3, theirs.seconds, ours.seconds), at_least=20)
    yield Figure("peak memory, MB", ours.peak_megabytes(), at_most=100)
    times = medians(5, tenfold.seconds, ours.seconds)
    yield ratio("time, ten times the tree / the tree", *times, at_most=LINEAR)
