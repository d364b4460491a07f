terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "teams" {
  type = list(string)
}

variable "retention_days" {
  description = "Overrides, by team."
  type        = map(number)
  default     = {}
}

resource "terraform_data" "bucket" {
  for_each         = toset(var.teams)
  input            = lookup(var.retention_days, each.key, 30)
  triggers_replace = "acme-${each.key}"
}

resource "guard_keys" "inputs" {
  sets      = { teams = var.teams, retention_days = keys(var.retention_days) }
  subset_of = "teams"
  pattern   = "^[a-z][a-z0-9-]*$"
}

resource "guard_instances" "bucket" {
  address = "terraform_data.bucket"
  ids     = { for k, b in terraform_data.bucket : k => b.id }
  names   = { for k, b in terraform_data.bucket : k => b.triggers_replace }
}
