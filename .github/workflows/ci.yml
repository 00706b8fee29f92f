name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # `.ci/run` is for Debian, and the compiler's recorded messages are this Rust's.
    container: rust:1.95
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq && apt-get install -qq python3-pip python3-venv
          rustup component add clippy rustfmt
      - run: .ci/run
