terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "zones" {
  type    = list(string)
  default = ["a", "b", "c"]
}

# Stands in for a disk.
resource "terraform_data" "disk" {
  count            = length(var.zones)
  triggers_replace = "${terraform.workspace}-disk-${var.zones[count.index]}"
}

data "guard_config" "this" {
  path = path.module
  root = path.root

  values = {
    "terraform.workspace" = terraform.workspace
    "var.zones"           = var.zones
  }
}

resource "guard_config" "this" {
  snapshot = data.guard_config.this.snapshot
}
