---
name: scenarios
"on":
  schedule:
    - cron: 17 2 * * *
  workflow_dispatch:
permissions:
  contents: read
jobs:
  list:
    runs-on: ubuntu-24.04
    outputs:
      scenarios: ${{ steps.list.outputs.scenarios }}
    steps:
      - uses: actions/checkout@v4
      - id: list
        run: |
          names=$(find molecule -name molecule.yml | cut -d/ -f2 | sort | jq --raw-input . | jq --compact-output --slurp .)
          echo "scenarios=$names" >>"$GITHUB_OUTPUT"
  scenario:
    name: ${{ matrix.scenario }}
    needs: list
    strategy:
      fail-fast: false
      matrix:
        scenario: ${{ fromJSON(needs.list.outputs.scenarios) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the life test takes release 0.1.0 from the history
      - run: sudo make test-scenario SCENARIO=${{ matrix.scenario }}
