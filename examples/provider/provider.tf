terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}

# The block is optional. This one turns every refusal into a warning, for a roll-out.
provider "guard" {
  mode = "warn"
}
