name: linkdb
description: Check the links in a repository's documents or in a site, with annotations and a job summary.

inputs:
  args:
    description: >-
      The command and its arguments, quoted as in a shell, such as "check docs --no-external" or
      "crawl site --source docs". The action adds -f and -o for its annotations and its summary.
    default: check
  working-directory:
    description: The folder to run in.
    default: .
  python-version:
    description: The Python for linkdb alone, 3.11 or later. Later steps keep their own.
    default: "3.13"

outputs:
  exit-code:
    description: 0 if nothing failed, 1 if something did, 2 if the check could not be made.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # From this action's own files: the package named linkdb on PyPI is another project.
    # With -I, no file of the checked repository can stand in for a Python module.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/linkdb-venv"
        "$PYTHON" -I -m venv "$venv"
        if [ "$RUNNER_OS" = Windows ]; then bin="$venv/Scripts"; else bin="$venv/bin"; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$bin/python" >> "$GITHUB_OUTPUT"

    # The arguments are split by Python, so that the shell never runs any part of them.
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        ARGS: ${{ inputs.args }}
      run: |
        summary="$RUNNER_TEMP/linkdb-summary.md"
        rm -f "$summary"
        code=0
        "$PYTHON" -I -c '
        import os, shlex, sys
        from linkdb.cli import program
        words = shlex.split(os.environ["ARGS"])
        sys.argv[1:1] = words[:1]
        sys.argv += words[1:]
        sys.exit(program())
        ' -f github -o - -o "$summary" || code=$?
        if [ -f "$summary" ]; then cat "$summary" >> "$GITHUB_STEP_SUMMARY"; fi
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
