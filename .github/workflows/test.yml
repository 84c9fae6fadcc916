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
    name: ${{ matrix.core }} ansible-core
    strategy:
      fail-fast: false
      matrix:
        core: [oldest, newest]
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: sudo make test CORE=${{ matrix.core }}
