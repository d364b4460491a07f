terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "replicas" {
  type    = map(number)
  default = { dev = 1, prod = 3 }

  validation {
    condition     = provider::guard::keys_match(var.replicas, ["dev", "prod"])
    error_message = "Give replicas for dev and prod, and for nothing else."
  }
}
