- id: guard-lint
  name: guard lint
  description: Forbid positional Terraform code. Builds guard with Cargo.
  entry: terraform-provider-guard lint
  language: rust
  files: &terraform (^|/)[^./][^/]*\.(tf|tofu)(\.json)?$
  require_serial: true

- id: guard-lint-system
  name: guard lint
  description: Forbid positional Terraform code. Uses the guard on PATH.
  entry: terraform-provider-guard lint
  language: system
  files: *terraform
  require_serial: true
