terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "engine" {
  type    = string
  default = "postgres"
}

# Stands in for a database: a new engine replaces it.
resource "terraform_data" "orders" {
  input            = { name = "acme-orders" }
  triggers_replace = { engine = var.engine }
}

data "guard_config" "this" {
  path           = path.module
  root           = path.root
  read_approvals = true
  values         = { "var.engine" = var.engine }
}

resource "guard_config" "this" {
  snapshot = sensitive(data.guard_config.this.snapshot)
  protect  = ["terraform_data"]
}

resource "guard_watch" "this" {
  snapshot = data.guard_config.this.snapshot
  settings = guard_config.this.settings

  objects = {
    "terraform_data.orders" = can(terraform_data.orders.id)
  }
}
