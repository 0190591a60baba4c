# `dlgpu cc`: the sources of the command, and the headers and the runtime that programs get.
has_cc = host_system == 'linux' and get_option('translators') and not meson.is_subproject()
cc_command_dep = declare_dependency()
cc_parts = []
if not has_cc
  subdir_done()
endif

cc_home = get_option('libdir') / 'dlgpu'
# include_directories() would search the build's copy first, which may be stale or half made.
cc_includes = '-I' + meson.current_source_dir() / 'include'

cc_headers = custom_target(output: 'include',
  input: '../src/headers/cuda.cuh',
  command: [find_program('lay_out_headers.py'), '@OUTPUT@', '@DEPFILE@',
            meson.current_source_dir() / 'include', '@INPUT@'],
  depfile: 'include.d',
  build_by_default: true,
  install: true, install_dir: cc_home, install_tag: 'devel')

# It holds the whole library, so that a program needs only this.
cc_runtime = static_library('dlgpu-cuda',
  'runtime/allocations.c', 'runtime/arrays.c', 'runtime/blas.c', 'runtime/blas_vectors.c',
  'runtime/copies.c', 'runtime/devices.c', 'runtime/errors.c', 'runtime/events.c',
  'runtime/functions.c', 'runtime/graphs.c', 'runtime/host_functions.c', 'runtime/launch.c',
  'runtime/limits.c', 'runtime/properties.c', 'runtime/ranges.c', 'runtime/streams.c',
  'runtime/textures.c', 'runtime/units.c', 'runtime/variables.c',
  objects: objects,
  include_directories: public_includes,
  c_args: cc_includes,
  dependencies: system,
  pic: true,
  override_options: own_options,
  install: true, install_dir: cc_home, install_tag: 'devel')

cc_parts = [cc_headers, cc_runtime]

# From the installed command's folder, which is in the prefix.
way_to_home = ''
foreach level : get_option('bindir').split('/')
  way_to_home = way_to_home / '..'
endforeach
cc_command_dep = declare_dependency(
  sources: files('command/cc.c', 'command/device_side.c', 'command/host_compiler.c',
    'command/host_side.c', 'command/instances.c', 'command/launches.c', 'command/layouts.c',
    'command/namesakes.c', 'command/options.c', 'command/outline.c', 'command/package.c', 'command/parameters.c',
    'command/stubs.c', 'command/system_calls.c', 'command/texts.c', 'command/tokens.c', 'command/unit.c'),
  compile_args: [cc_includes, '-DDLGPU_CC_HOME="@0@"'.format(way_to_home / cc_home)])
