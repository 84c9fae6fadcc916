---
name: test
"on":
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    name: make ${{ matrix.target }}, ${{ matrix.core }} ansible-core
    strategy:
      fail-fast: false
      matrix:
        core: [oldest, newest]
        target: [test, test-life]
    runs-on: ubuntu-24.04
    timeout-minutes: 50
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the life test takes release 0.1.0 from the history
      - run: sudo make ${{ matrix.target }} CORE=${{ matrix.core }}
