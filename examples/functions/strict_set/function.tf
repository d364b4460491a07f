terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "users" {
  type    = list(string)
  default = ["alice", "bob"]
}

resource "terraform_data" "user" {
  for_each = provider::guard::strict_set(var.users)
  input    = each.key
}
