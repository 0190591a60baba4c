# shellcheck shell=bash disable=SC2154 # root is common.sh's
# Getting the drivers that scripts/drivers tests, and choosing one. It is sourced, not run.

kept=$(realpath -m "${DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/dlgpu-drivers}")
declare -A FROM_CONDA=([pocl5.0]=pocl-cpu=5.0 [pocl7.1]=pocl-cpu=7.1 [intel]=intel-opencl-rt)

# Mesa has the paths of two files compiled in, and leaves no room for longer ones. So they are
# changed to go through this descriptor, which use_driver opens on their folder.
CLC_DESCRIPTOR=57

is_installed() { [[ -d $kept/$1/etc/OpenCL/vendors ]]; }

debian_mirror() {
  # shellcheck disable=SC2016 # the field is apt's
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed -n 1p
}

is_offered() { apt-get --simulate install "$@" &>/dev/null; }

# obstacle_to DRIVER: prints why it cannot be had on this machine, if that is so.
obstacle_to() {
  ! is_installed "$1" || return 0
  case $1 in
    pocl3.1)
      [[ $(dpkg-query -W -f '${Version}' pocl-opencl-icd 2>/dev/null) == 3.1* ]] ||
        echo "the system's PoCL is another"
      ;;
    amd-gpu) is_offered clang-15 rocm-device-libs || echo "apt lacks clang-15 or ROCm" ;;
    intel-gpu) is_offered intel-opencl-icd libigc1 || echo "apt offers no intel-opencl-icd" ;;
    rusticl25) [[ -n $(debian_mirror) && $(uname -m) == x86_64 ]] || echo "it takes Debian on x86-64" ;;
    *)
      if ! command -v micromamba >/dev/null; then
        echo "micromamba is not installed"
      elif [[ $1 == intel && $(uname -m) != x86_64 ]]; then
        echo "it takes x86-64"
      fi
      ;;
  esac
}

# The package is unpacked, because installing it would add its driver to the system's.
install_intel_gpu() (
  install_packages libigc1 libigdfcl1 libigdgmm12
  ! is_installed intel-gpu || return 0
  cd "$(mktemp -d -p "$caches")" || return
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download intel-opencl-icd
  dpkg-deb -x intel-opencl-icd_*.deb "$kept/intel-gpu"
)

# unpack_from_debian_13 FOLDER PACKAGE...: apt gets a state of its own, so the system's is untouched.
unpack_from_debian_13() (
  cd "$(mktemp -d -p "$caches")" || return
  mkdir -p lists/partial
  local keys=/usr/share/keyrings/debian-archive-keyring.gpg
  echo "deb [signed-by=$keys] $(debian_mirror) trixie main" >sources.list
  local package options=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$PWD"
    -o APT::Sandbox::User="$(id -un)")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" download "${@:2}"
  for package in *.deb; do dpkg-deb -x "$package" "$1"; done
)

# The loader opens icd.so, which adds the functions that an older glibc lacks and links to Rusticl.
install_rusticl() {
  local prefix=$kept/rusticl25 parts=$root/scripts/drivers.d library
  install_packages libz3-4 libxml2 libedit2 libelf1 libexpat1
  say "Unpacking Debian 13's Rusticl into $prefix"
  rm -rf "$prefix"
  unpack_from_debian_13 "$prefix" mesa-opencl-icd libllvm19 libclang-cpp19 libclang-common-19-dev \
    libclc-19 libllvmspirvlib19.1 libdrm2 libdrm-amdgpu1
  rm -r "${prefix:?}/etc" # it comes back last, and so marks a whole installation
  ln -s llvm-19/lib "$prefix/usr/lib/lib" # where Mesa looks for clang's headers
  ln -s spirv-mesa3d-.spv "$prefix/usr/lib/clc/32"
  ln -s spirv64-mesa3d-.spv "$prefix/usr/lib/clc/64"
  local libraries=$prefix/usr/lib/x86_64-linux-gnu
  for library in "$libraries"/*.so.*; do
    [[ -L $library ]] || "$parts/adapt-library" "$library" "/proc/self/fd/$CLC_DESCRIPTOR"
  done
  # shellcheck disable=SC2016 # the variable is the dynamic linker's
  cc -shared "$parts/newer-glibc.s" -o "$libraries/icd.so" \
    -Xlinker --version-script="$parts/newer-glibc.map" -Wl,--no-as-needed \
    "$libraries/libRusticlOpenCL.so.1" -lm \
    -Wl,--disable-new-dtags,--allow-shlib-undefined,-rpath,'$ORIGIN'
  mkdir -p "$prefix/etc/OpenCL/vendors"
  echo "$libraries/icd.so" >"$prefix/etc/OpenCL/vendors/rusticl.icd"
}

install_driver() {
  mkdir -p "$kept"
  case $1 in
    pocl3.1) ;;
    amd-gpu) install_packages clang-15 rocm-device-libs ;;
    intel-gpu) install_intel_gpu ;;
    rusticl25) is_installed "$1" || install_rusticl ;;
    *)
      ! is_installed "$1" || return 0
      say "Installing ${FROM_CONDA[$1]} from conda-forge into $kept/$1"
      rm -rf "${kept:?}/$1"
      micromamba create --quiet --yes --prefix "$kept/$1" --override-channels \
        --channel conda-forge "${FROM_CONDA[$1]}"
      ;;
  esac
}

# use_driver DRIVER: from now on, programs find this one and no other.
use_driver() {
  unset OCL_ICD_FILENAMES DLGPU_DEVICES DLGPU_OPENCL_LIBRARY
  export OCL_ICD_VENDORS=$kept/$1/etc/OpenCL/vendors
  case $1 in
    pocl3.1) OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd ;;
    intel-gpu)
      export PATH=$kept/$1/usr/bin:$PATH LD_LIBRARY_PATH=$kept/$1/usr/lib/x86_64-linux-gnu
      ;;
    rusticl25)
      export RUSTICL_ENABLE=llvmpipe
      eval "exec $CLC_DESCRIPTOR<\"\$kept/rusticl25/usr/lib/clc\""
      ;;
  esac
}
