terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "flow_logs" {
  type    = list(string)
  default = ["app", "db"]
}

resource "terraform_data" "subnet" {
  for_each = toset(["app", "db"])
}

# Through a local, so that pending changes to the subnets do not defer the data source.
locals {
  subnets = keys(terraform_data.subnet)
}

check "every_subnet_has_a_flow_log" {
  data "guard_keys" "logs" {
    mode = "silent"
    sets = { subnets = local.subnets, flow_logs = var.flow_logs }
  }

  assert {
    condition     = data.guard_keys.logs.ok
    error_message = data.guard_keys.logs.message
  }
}
