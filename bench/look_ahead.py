"""What `run` and `guard_plan` add to a plan."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import network
from cloud import serving
from measure import Command, Figure, medians, ratio
from provider import GUARD, installed, terraform

OBJECTS_OF_EACH_TYPE = 100
DELAY_SECONDS = 0.150
# A round in the cloud takes minutes. Most of that is the fixed delay.
CLOUD_ROUNDS = int(os.environ.get("GUARD_BENCH_ROUNDS", 1))
SMALL_ROUNDS = 9
TARGETS = {"run": 1.15, "guard_plan": 2.2, "refresh = false": 1.35}
GUARD_ARGUMENTS = {"guard_plan": "", "refresh = false": "refresh = false"}
# Each with the words that show that the plan was the one meant.
CASES = {
    "one change": (["-var=owner=another"], b"0 to add, 1 to change, 0 to destroy"),
    "no changes": ([], b"No changes."),
}
OWNER = 'variable "owner" { default = "platform" }\n'
BUCKETS_AND_ROLES = """
resource "aws_s3_bucket" "store" {
  count  = @
  bucket = "store-${count.index}"
}

resource "aws_iam_role" "reader" {
  count       = @
  name        = "reader-${count.index}"
  description = count.index == 0 ? var.owner : "platform"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ec2.amazonaws.com" }
    }]
  })
}
"""
SMALL = """
resource "terraform_data" "store" {
  count = 5
  input = count.index == 0 ? var.owner : "platform"
}
"""


@dataclass
class Estate:
    """One root, whose `store` objects hold data. Each `guard_plan` gets a copy of it."""

    guard: Path
    folder: Path
    store_type: str
    endpoint: str = network.LOOPBACK

    def terraform(self, root: str, *words: str) -> Command:
        return network.confined(terraform(self.folder / root, *words), self.endpoint)

    def create(self, code: str, *mirrors: Path) -> None:
        plain = self.folder / "plain"
        plain.mkdir(parents=True)
        (plain / "main.tf").write_text(OWNER + code)
        (plain / ".guard.toml").write_text(f'protect = ["{self.store_type}"]\n')
        folders = [installed(self.guard, self.folder / "mirror"), *mirrors]
        init = ["init", *(f"-plugin-dir={folder}" for folder in folders)]
        self.terraform("plain", *init).run()
        self.terraform("plain", "apply", "-auto-approve", "-parallelism=50").run()

        for root, arguments in GUARD_ARGUMENTS.items():
            shutil.copytree(plain, self.folder / root, symlinks=True)
            header = f"terraform {{\nrequired_providers {{\n{GUARD}\n}}\n}}\n"
            block = f'resource "guard_plan" "this" {{\n{arguments}\n}}\n'
            (self.folder / root / "guards.tf").write_text(header + block)
            self.terraform(root, *init).run()
            apply = self.terraform(root, "apply", "-auto-approve", "-target=guard_plan.this")
            apply.run(GUARD_LOOK_AHEAD="0")

    def plans(self, *flags: str) -> dict[str, Command]:
        words = ["plan", "-no-color", *flags]
        plain = terraform(self.folder / "plain", *words)
        run = Command([self.guard, "run", "--", *plain.words], plain.folder)
        return {
            "plain": self.terraform("plain", *words),
            "run": network.confined(run, self.endpoint),
            **{root: self.terraform(root, *words) for root in GUARD_ARGUMENTS},
        }

    def require_refusals(self) -> None:
        store = f"{self.store_type}.store[0]"
        plans = self.plans(f"-replace={store}", f"-target={store}")
        for way in TARGETS:
            refusal = Command(plans[way].words, plans[way].folder, exit_code=1).run()
            if b"stateful_destroy" not in refusal.stdout + refusal.stderr:
                raise SystemExit(f"{way} failed for another reason:\n{refusal.stderr[-2000:]!r}")

    def figures(self, rounds: int, targets: dict[str, float]) -> Iterator[Figure]:
        for case, (flags, summary) in CASES.items():
            plans = self.plans(*flags)
            measures = (seconds_saying(plan, summary) for plan in plans.values())
            times = dict(zip(plans, medians(rounds, *measures), strict=True))
            for way in TARGETS:
                what = f"{self.folder.name}, {case}: {way} / plain"
                yield ratio(what, times[way], times["plain"], at_most=targets.get(way))


def seconds_saying(plan: Command, summary: bytes) -> Callable[[], float]:
    return lambda: plan.seconds(saying=summary)


def against_a_plain_plan(guard: Path, scratch: Path) -> Iterator[Figure]:
    small = Estate(guard, scratch / "small", "terraform_data")
    small.create(SMALL)
    small.require_refusals()
    yield from small.figures(SMALL_ROUNDS, targets={})

    with serving() as cloud:
        large = Estate(guard, scratch / "cloud", "aws_s3_bucket", cloud.url)
        objects = BUCKETS_AND_ROLES.replace("@", str(OBJECTS_OF_EACH_TYPE))
        with cloud.recording(scratch):
            large.create(network.provider_block(cloud.url) + objects, network.aws_mirror())
        large.require_refusals()
        cloud.delay_seconds = DELAY_SECONDS
        yield from large.figures(CLOUD_ROUNDS, TARGETS)
