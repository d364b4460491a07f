terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "disks" {
  type    = list(object({ name = string, size = number }))
  default = [{ name = "logs", size = 10 }, { name = "data", size = 500 }]
}

resource "terraform_data" "disk" {
  for_each = provider::guard::key_by(var.disks, "name")
  input    = each.value.size
}
