name: guard for Terraform and OpenTofu
description: Fails a change that would destroy or relabel objects by accident, and shows the fix.

inputs:
  command:
    description: "`lint`, `diff`, `check`, or `protect`, which runs `protect --check`."
    required: true
  arguments:
    description: Paths and flags, other than `--format`. Quote as in a shell; nothing is expanded.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  sarif:
    description: "`true` also writes SARIF. `protect` has none."
    default: "false"
  version:
    description: The release to run. By default, the version of the action itself.
    default: ""
  download-from:
    description: A URL or folder that holds the release's files. By default, the action's GitHub release.
    default: ""

outputs:
  exit-code:
    description: 0 for no errors, 1 for errors, 2 if guard could not judge.
    value: ${{ steps.guard.outputs.exit-code }}
  comment-file:
    description: The path of the report in Markdown.
    value: ${{ steps.guard.outputs.comment-file }}
  sarif-file:
    description: The path of the report in SARIF, if one was written.
    value: ${{ steps.guard.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: guard
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
      env:
        GUARD_ACTION_COMMAND: ${{ inputs.command }}
        GUARD_ACTION_ARGUMENTS: ${{ inputs.arguments }}
        GUARD_ACTION_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        GUARD_ACTION_SARIF: ${{ inputs.sarif }}
        GUARD_ACTION_VERSION: ${{ inputs.version }}
        GUARD_ACTION_DOWNLOAD_FROM: ${{ inputs.download-from }}
        GUARD_ACTION_REPOSITORY: ${{ github.action_repository }}

branding:
  icon: shield
  color: purple
