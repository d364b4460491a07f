"""A root that calls a large network module, with an AWS provider that reaches only loopback.

The module is generated, or is the copy of terraform-aws-vpc in GUARD_BENCH_MODULE.
"""

import json
import os
import shutil
from pathlib import Path

from measure import Command, medians, tool
from provider import terraform

ZONES = ["a", "b", "c"]
TIERS = ["public", "private", "database", "elasticache", "redshift", "intra", "outpost"]
# Variables for each tier, which bring the module to the size of terraform-aws-vpc.
SETTINGS = 26
# Nothing listens there: a first plan makes no call.
LOOPBACK = "http://127.0.0.1:9"
PROVIDER = """
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "mock"
  secret_key                  = "mock"
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true

  endpoints {
ENDPOINTS
  }
}
"""
# This run's time of the plan with all of ZONES. It is slow, so benchmarks share it.
PLAN_TIMES: list[float] = []
PLAN_ROUNDS = 3
SERVICES = ["ec2", "elasticache", "iam", "logs", "rds", "redshift", "s3", "s3control", "sts"]
SHARED = """
variable "name" { type = string }
variable "cidr" { type = string }
variable "azs" { type = list(string) }

resource "aws_vpc" "main" {
  cidr_block = var.cidr
  tags       = { Name = var.name }
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}
"""
TIER = """
variable "@_subnets" {
  type    = list(string)
  default = []
}

locals {
  @_size = length(var.@_subnets)
  @_tags = merge(SETTINGS)
}

resource "aws_subnet" "@" {
  count             = local.@_size
  vpc_id            = aws_vpc.main.id
  cidr_block        = var.@_subnets[count.index]
  availability_zone = var.azs[count.index]
  tags              = merge(local.@_tags, { Name = "${var.name}-@-${var.azs[count.index]}" })
}

resource "aws_route_table" "@" {
  count  = local.@_size
  vpc_id = aws_vpc.main.id
  tags   = { Name = format("%s-@-%s", var.name, var.azs[count.index]) }
}

resource "aws_route_table_association" "@" {
  count          = local.@_size
  subnet_id      = aws_subnet.@[count.index].id
  route_table_id = aws_route_table.@[count.index].id
}
"""
SETTING = """
variable "@_setting_#" {
  description = "More tags for the subnets of the @ tier, which overrule all the earlier ones."
  type        = map(string)
  default     = {}
}
"""
OUTPUT = """
output "@_ids_#" {
  description = "The ids of the subnets of the @ tier, in the order of their zones."
  value       = try(compact(aws_subnet.@[*].id), [])
}
"""
OPTIONAL_ROUTE = """
resource "aws_route" "@_#" {
  count = local.@_size > 0 && lookup(var.@_setting_#, "route", "") != "" ? local.@_size : 0

  route_table_id         = element(aws_route_table.@[*].id, count.index)
  destination_cidr_block = lookup(var.@_setting_#, "route", null)
  gateway_id             = aws_internet_gateway.main.id

  timeouts {
    create = lookup(var.@_setting_#, "timeout", "10m")
  }
}
"""


def write_module(module: Path) -> None:
    module.mkdir()
    (module / "main.tf").write_text(SHARED)
    for tier in TIERS:
        text = TIER.replace("SETTINGS", ", ".join(f"var.@_setting_{n}" for n in range(SETTINGS)))
        for part, times in ((SETTING, SETTINGS), (OUTPUT, 16), (OPTIONAL_ROUTE, 8)):
            text += "".join(part.replace("#", str(n)) for n in range(times))
        (module / f"{tier}.tf").write_text(text.replace("@", tier))


def set_zones(root: Path, zones: list[str]) -> None:
    """Each zone keeps its address ranges, whichever others there are."""
    lists = {"azs": [f"us-east-1{zone}" for zone in zones]}
    places = [ZONES.index(zone) for zone in zones]
    for number, tier in enumerate(TIERS[:3], 1):
        lists[f"{tier}_subnets"] = [f"10.0.{number}{place}.0/24" for place in places]
    arguments = "".join(f"  {name} = {json.dumps(values)}\n" for name, values in lists.items())
    head = 'module "vpc" {\n  source = "./vpc"\n  name = "main"\n  cidr = "10.0.0.0/16"\n'
    (root / "main.tf").write_text(head + arguments + "}\n")


def commit(root: Path) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "bench"]):
        Command(["git", *identity, *words], root).run()


def aws_mirror() -> Path:
    return tool("terraform-provider-aws=6.46.0") / "plugins"


def provider_block(endpoint: str) -> str:
    endpoints = "\n".join(f'    {service} = "{endpoint}"' for service in SERVICES)
    return PROVIDER.replace("ENDPOINTS", endpoints)


def committed_root(root: Path) -> Path:
    """With all of ZONES, and committed to a repository of its own."""
    root.mkdir()
    if own := os.environ.get("GUARD_BENCH_MODULE"):
        shutil.copytree(own, root / "vpc", ignore=shutil.ignore_patterns(".*"))
    else:
        write_module(root / "vpc")
    (root / "provider.tf").write_text(provider_block(LOOPBACK))
    (root / ".gitignore").write_text(".terraform\n.terraform.d\n")
    set_zones(root, ZONES)
    commit(root)
    return root


def confined(command: Command, endpoint: str = LOOPBACK) -> Command:
    """The variables turn the services that the provider block does not name to loopback too."""
    prefix = ["env", f"AWS_ENDPOINT_URL={endpoint}", "AWS_EC2_METADATA_DISABLED=true"]
    return Command([*prefix, *command.words], command.folder, command.exit_code)


def plan_seconds(root: Path) -> float:
    """`root` is as `committed_root` made it. It is planned only if this run has no time yet."""
    if not PLAN_TIMES:
        terraform(root, "init", f"-plugin-dir={aws_mirror()}").run()
        plan = confined(terraform(root, "plan", "-refresh=false"))
        PLAN_TIMES.extend(medians(PLAN_ROUNDS, plan.seconds))
    return PLAN_TIMES[0]
