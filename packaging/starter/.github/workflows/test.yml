# Tests a program's kernels on a runner with no GPU.
# dlgpu comes from the project's subprojects/dlgpu.wrap.
name: Test
on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install the tools
        run: |
          sudo apt-get update
          sudo apt-get install --yes meson opencl-c-headers
      - name: Build
        run: |
          meson setup build
          meson compile -C build
      - name: The kernels, as they ship
        run: DLGPU_DEVICES=host build/starter | grep -x '4 7 10'
      - name: The kernels, checked for overruns and races
        run: DLGPU_DEVICES=host DLGPU_CHECK=1 build/starter | grep -x '4 7 10'
      - name: A device that fails halfway
        run: |
          for fault in load kernel malloc copy:1 launch launch:device_lost copy:2; do
            DLGPU_DEVICES=host DLGPU_FAULT=$fault build/starter 2>errors && exit 1
            grep -q injected errors
          done
