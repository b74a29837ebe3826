name: benchgrind
description: Fail a pull request that makes a benchmark slower, by counts that repeat exactly
branding: {icon: activity, color: blue}

inputs:
  command:
    description: gate (which also records on the default branch), comment, or install
    default: gate
  options:
    description: Options for both "benchgrind gate" and "benchgrind record", such as --suite FILE
    default: ''
  gate-options:
    description: Options for "benchgrind gate" alone, such as --threshold Ir=2%
    default: ''
  record:
    description: Whether to push the default branch's results as git notes, which needs permission to write contents
    default: 'true'
  fail-on-landed:
    description: Whether a regression that is already on the default branch fails the job
    default: 'false'
  name:
    description: The name of the artifact and of the comment. Give each job of a matrix its own
    default: benchgrind
  repository:
    description: The web address of the repository with benchgrind's releases, if it is not this action's own
    default: ''
  token:
    description: The token to comment with
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: release
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/github" locate'
      env:
        BENCHGRIND_REPOSITORY: ${{ inputs.repository }}
    - uses: actions/cache@v4
      with:
        path: ${{ steps.release.outputs.folder }}
        key: ${{ steps.release.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/github" install'
      env:
        BENCHGRIND_REPOSITORY: ${{ inputs.repository }}

    - id: gate
      if: inputs.command == 'gate'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/github" gate'
      env:
        BENCHGRIND_OPTIONS: ${{ inputs.options }}
        BENCHGRIND_GATE_OPTIONS: ${{ inputs.gate-options }}
        BENCHGRIND_RECORD: ${{ inputs.record }}
        BENCHGRIND_FAIL_ON_LANDED: ${{ inputs.fail-on-landed }}
    - if: ${{ !cancelled() && steps.gate.outputs.reports }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.gate.outputs.reports }}
        if-no-files-found: ignore
        overwrite: true

    - if: inputs.command != 'gate' && inputs.command != 'install'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/github" "$COMMAND"'
      env:
        COMMAND: ${{ inputs.command }}
        BENCHGRIND_NAME: ${{ inputs.name }}
        GH_TOKEN: ${{ inputs.token }}
