terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "quotas" {
  type    = map(number)
  default = { alice = 10, bob = 20 }
}

locals {
  users = ["alice", "bob"]
  diff  = provider::guard::keys_diff(local.users, var.quotas)
}

resource "terraform_data" "quotas" {
  input = var.quotas

  lifecycle {
    precondition {
      condition     = length(local.diff.only_in_a) == 0
      error_message = "No quota for ${join(", ", local.diff.only_in_a)}."
    }
  }
}
