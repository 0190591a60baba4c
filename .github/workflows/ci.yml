name: CI
on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    # The linters' verdicts change between releases, and the code is held to this one's.
    container: debian:12
    timeout-minutes: 60
    steps:
      - name: Install what a checkout needs
        run: >
          apt-get update &&
          apt-get install --yes --no-install-recommends ca-certificates git python3-venv
      - uses: actions/checkout@v4
      # The folder belongs to the runner's user, and the container runs as root.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install NVRTC and its headers from NVIDIA's wheels, where a toolkit would be
        run: |
          python3 -m venv /opt/pip
          /opt/pip/bin/pip install --only-binary :all: --target /opt/wheels --requirement .ci/nvrtc.txt
          ln -s /opt/wheels/nvidia/cu13 /usr/local/cuda
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run --no-skips
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs
          path: |
            build*/meson-logs/
            build-ci/drivers/
