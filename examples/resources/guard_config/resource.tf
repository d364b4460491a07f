terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "owners" {
  type    = list(string)
  default = ["alice", "bob", "carol"]
}

# Stands in for a bucket. It could as well be in a module that this one calls.
resource "terraform_data" "audit" {
  count            = length(var.owners)
  triggers_replace = "acme-audit-${var.owners[count.index]}"
}

data "guard_config" "this" {
  path   = path.module
  root   = path.root
  values = { "var.owners" = var.owners }
}

resource "guard_config" "this" {
  snapshot = data.guard_config.this.snapshot
}
