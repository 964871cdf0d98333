name: abicheck
description: Check that a CUDA build will load on the GPUs and drivers that you support.
inputs:
  path:
    description: Files, folders or packages, one to a line. Wildcards are expanded.
    required: true
  gpus:
    description: A list such as "T4, A100, H100". Leave it out to use abicheck.toml.
    default: ""
  driver:
    description: The oldest driver that you support, such as 580 or cuda-12.2.
    default: ""
  fail-on:
    description: error or warning.
    default: ""
  sarif:
    description: Also write a SARIF report to this file.
    default: ""
runs:
  using: composite
  steps:
    - name: Check
      shell: bash
      # Inputs reach the script as variables, so that none is ever read as shell code.
      env:
        ABICHECK_PATHS: ${{ inputs.path }}
        ABICHECK_GPUS: ${{ inputs.gpus }}
        ABICHECK_DRIVER: ${{ inputs.driver }}
        ABICHECK_FAIL_ON: ${{ inputs.fail-on }}
        ABICHECK_SARIF: ${{ inputs.sarif }}
      run: '"$GITHUB_ACTION_PATH/packaging/github-action"'
