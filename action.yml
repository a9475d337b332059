name: polykiln
description: Draw old game models, or check them against golden pictures, without a GPU
branding:
  icon: box
  color: orange

inputs:
  command:
    description: The polykiln command, such as run, check or merge. Leave it empty to only put polykiln on the PATH
    default: run
  plan:
    description: The plan, or its folder. Leave it empty for a command that takes no plan
    default: polykiln.toml
  arguments:
    description: Extra arguments, one per line
    default: ""
  shard:
    description: K/N, to do only part K of N of a run or a check
    default: ""
  cache:
    description: For `run`, whether to keep its cache and outputs between workflow runs
    default: "true"
  out:
    description: The output folder
    default: out

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock build.rs src golden/samples -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/polykiln
        key: polykiln-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - shell: bash
      run: |
        [ -d "$RUNNER_TEMP/polykiln/bin" ] || cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/polykiln"
        echo "$RUNNER_TEMP/polykiln/bin" >>"$GITHUB_PATH"
    - if: inputs.command == 'run' && inputs.cache == 'true'
      uses: actions/cache@v6
      with:
        path: |
          ${{ runner.temp }}/polykiln-cache
          ${{ inputs.out }}
        key: polykiln-${{ inputs.out }}-${{ inputs.shard }}-run-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: polykiln-${{ inputs.out }}-${{ inputs.shard }}-run-
    # Inputs are passed as environment variables, so that the shell never interprets a path as code.
    - if: inputs.command != ''
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        PLAN: ${{ inputs.plan }}
        ARGUMENTS: ${{ inputs.arguments }}
        SHARD: ${{ inputs.shard }}
        OUT: ${{ inputs.out }}
      run: |
        words=("$COMMAND")
        [ -z "$PLAN" ] || words+=("$PLAN" "--out=$OUT")
        [ -z "$SHARD" ] || words+=("--shard=$SHARD")
        [ "$COMMAND" != run ] || words+=("--cache-dir=$RUNNER_TEMP/polykiln-cache")
        while IFS= read -r line; do
          [ -z "$line" ] || words+=("$line")
        done <<<"$ARGUMENTS"
        polykiln "${words[@]}"
