terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "retention_days" {
  type    = map(number)
  default = { billing = 365 }
}

module "buckets" {
  source         = "./team_buckets"
  teams          = ["billing", "search"]
  retention_days = var.retention_days
}
