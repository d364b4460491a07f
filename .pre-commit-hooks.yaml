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

- id: guard-diff
  name: guard diff
  description: Stop a change that would destroy objects. Builds guard with Cargo.
  entry: terraform-provider-guard diff --pre-commit
  language: rust
  always_run: true
  pass_filenames: false

- id: guard-diff-system
  name: guard diff
  description: Stop a change that would destroy objects. Uses the guard on PATH.
  entry: terraform-provider-guard diff --pre-commit
  language: system
  always_run: true
  pass_filenames: false

- id: guard-protect
  name: guard protect
  description: Fail while guards.tf is out of date. Builds guard with Cargo.
  entry: terraform-provider-guard protect --check
  language: rust
  always_run: true
  pass_filenames: false

- id: guard-protect-system
  name: guard protect
  description: Fail while guards.tf is out of date. Uses the guard on PATH.
  entry: terraform-provider-guard protect --check
  language: system
  always_run: true
  pass_filenames: false
