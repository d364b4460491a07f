terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "policies" {
  type    = map(string)
  default = { alice = "read", bob = "write" }
}

resource "terraform_data" "bucket" {
  for_each = toset(["alice", "bob"])
}

resource "guard_keys" "policies" {
  sets = {
    buckets  = keys(terraform_data.bucket)
    policies = keys(var.policies)
  }
}
