terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

check "no_positional_code" {
  data "guard_lint" "this" {
    path = path.module
    mode = "silent"
  }

  assert {
    condition     = data.guard_lint.this.ok
    error_message = data.guard_lint.this.message
  }
}
