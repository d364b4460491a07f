# A guard's error cannot be expected by a test, so the guards only set their outputs.
provider "guard" {
  mode = "silent"
}

run "start" {
  variables { teams = ["billing", "search"] }
}

run "insert_a_key" {
  command = plan
  variables { teams = ["ads", "billing", "search"] }
  assert {
    condition     = guard_instances.bucket.ok
    error_message = "A new team must not disturb the others."
  }
}

run "rename_a_key" {
  variables { teams = ["billing", "discovery"] }
  assert {
    condition     = strcontains(guard_instances.bucket.message, "acme-search")
    error_message = "A renamed team loses its bucket, and the guard must say so."
  }
}

run "remove_a_key" {
  command = plan
  variables { teams = ["billing"] }
  assert {
    condition     = !guard_instances.bucket.ok
    error_message = "A team must not leave unnoticed."
  }
}
