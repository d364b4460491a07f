terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

resource "guard_plan" "this" {}

variable "owners" {
  type    = list(string)
  default = ["alice", "bob", "carol"]
}

# Once this is applied, guard refuses -var 'owners=["alice","carol"]', which would replace carol's too.
resource "terraform_data" "bucket" {
  count            = length(var.owners)
  triggers_replace = "acme-audit-${var.owners[count.index]}"
}
