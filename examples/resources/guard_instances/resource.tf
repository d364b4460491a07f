terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "owners" {
  type    = list(string)
  default = ["alice", "bob", "carol"]
}

# Stands in for a bucket: a new name replaces it.
resource "terraform_data" "audit" {
  count            = length(var.owners)
  triggers_replace = "acme-audit-${var.owners[count.index]}"
}

resource "guard_instances" "audit" {
  address = "terraform_data.audit"
  ids     = { for k, b in terraform_data.audit : k => b.id }
  names   = { for k, b in terraform_data.audit : k => b.triggers_replace }
}
