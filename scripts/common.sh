# shellcheck shell=bash
# What the scripts and .ci/run share. It is sourced, not run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build-venv
meson=meson

# What it takes to build everything but the tests. The last tells Meson where libraries are installed.
BUILD_PACKAGES=(gcc g++ libc6-dev meson ninja-build pkg-config opencl-c-headers libstb-dev dpkg-dev)
# PoCL, an OpenCL driver for the CPU.
DRIVER_PACKAGES=(ocl-icd-libopencl1 pocl-opencl-icd)
# shellcheck disable=SC2034 # the scripts use it
TEST_PACKAGES=("${DRIVER_PACKAGES[@]}" libcmocka-dev libjansson-dev oclgrind libclblast1 gdb
  libopenblas0-pthread libgpuarray-dev python3-pytest abigail-tools python3-pil libopenmpi-dev openmpi-bin)

# Older leak checkers guess where a loaded library's thread-local memory is, and crash on a bad guess.
export ASAN_OPTIONS=intercept_tls_get_addr=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}

# The exit status of what could not be tried on this machine.
# shellcheck disable=SC2034 # the scripts use it
SKIPPED=77

fresh_seed() { od -An -N4 -tu4 /dev/urandom | tr -d ' '; }

say() { printf '==> %s\n' "$*"; }

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
}

# install_packages PACKAGE...: installs those that are missing, beside BUILD_PACKAGES.
install_packages() {
  local wanted=("${BUILD_PACKAGES[@]}" "$@") missing=() offered=() package
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu. Install what your system has for: ${wanted[*]}"
    command -v meson >/dev/null || exit 1
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    say "There is no sudo here. As root, run: apt-get install ${missing[*]}"
    exit 1
  fi

  say "Installing with apt-get: ${missing[*]}"
  apt_get update || say "Going on with the package lists that there are"
  for package in "${missing[@]}"; do
    if apt-get --simulate install "$package" &>/dev/null; then
      offered+=("$package")
    else
      say "This release does not offer $package; going on without it"
    fi
  done
  apt_get install --yes --no-install-recommends "${offered[@]}"
}

# install_from_pypi REQUIREMENT...: into a virtual environment inside the project.
install_from_pypi() {
  install_packages python3-venv
  say "Installing from PyPI into $venv: $*"
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

find_meson() {
  [[ $("$meson" --version) == 0.* ]] || return 0 # too old, as on Ubuntu 22.04
  meson=$venv/bin/meson
  [[ -x $meson ]] || install_from_pypi 'meson>=1.0'
}

# configure FOLDER [OPTION]...
configure() {
  find_meson
  local again=() output
  [[ ! -f $1/build.ninja ]] || again=(--reconfigure)
  say "Building in $1"
  if ! output=$("$meson" setup "${again[@]}" "$1" "$root" "${@:2}" 2>&1); then
    printf '%s\n' "$output"
    return 1
  fi
}

# answer_help ARGUMENT...: for --help, prints the comment that opens the script, and exits.
answer_help() {
  [[ ${1-} == --help || ${1-} == -h ]] || return 0
  sed -n '1d; /^#/!q; s/^# \?//p' "$0"
  exit 0
}
