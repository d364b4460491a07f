terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

resource "guard_lint" "this" {
  path   = path.module
  rules  = { unchecked_switch = "warning" }
  ignore = ["module.legacy"]
}
