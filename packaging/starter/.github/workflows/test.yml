# Tests a program's kernels, and its fallback, on a runner with no GPU.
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
      - name: Install the tools, and PoCL, which runs kernels on the CPU
        run: |
          sudo apt-get update
          sudo apt-get install --yes meson opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd
      - name: Build
        run: |
          meson setup build
          meson compile -C build
      # Each step checks which way the program went, or a broken kernel would pass by falling back.
      - name: The kernels
        run: |
          DLGPU_DEVICES=opencl:cpu build/starter | tee output
          grep -q '^Ran on' output
          grep -qx '4 7 10' output
      - name: No device
        run: |
          DLGPU_DEVICES=none build/starter | tee output
          grep -q '^Falling back' output
          grep -qx '4 7 10' output
      - name: A device that fails halfway
        run: |
          for fault in load kernel malloc copy:1 launch launch:device_lost copy:2; do
            DLGPU_DEVICES=opencl:cpu DLGPU_FAULT=$fault build/starter | tee output
            grep -q '^Falling back.*injected' output
            grep -qx '4 7 10' output
          done
