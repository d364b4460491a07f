# Without this, guard_instances would refuse the test's clean-up on any system but Linux.
provider "guard" {
  mode = "silent"
}

variables {
  teams = ["billing", "search"]
}

run "good_inputs" {
  assert {
    condition     = guard_keys.inputs.ok
    error_message = guard_keys.inputs.message
  }
}

run "override_for_an_unknown_team" {
  command = plan

  variables {
    retention_days = { biling = 365 }
  }

  assert {
    condition     = guard_keys.inputs.missing.teams == tolist(["biling"])
    error_message = "The typo should be caught."
  }
}
