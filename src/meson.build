public_includes = include_directories('../include')
internal_includes = [public_includes, include_directories('.')]
# Both are part of libc from glibc 2.34 on.
system = [dependency('threads'), cc.find_library('dl', required: false)]

sources = []
subdir('base')
subdir('lang')
subdir('nvrtc')

config = configuration_data()
config.set_quoted('DLG_VERSION', meson.project_version())
config.set10('DLG_HAS_CUDA', get_option('cuda').allowed())
config.set10('DLG_HAS_OPENCL', cc.has_header('CL/cl.h', required: get_option('opencl')))
configure_file(output: 'config.h', configuration: config)
foreach backend : ['cuda', 'opencl']
  if config.get('DLG_HAS_' + backend.to_upper()) == 1
    subdir(backend)
  endif
endforeach

internals = static_library('dlgpu-internals', sources,
  include_directories: internal_includes,
  dependencies: system,
  gnu_symbol_visibility: 'hidden')
# For unit tests, which reach past the public headers.
internals_dep = declare_dependency(link_with: internals, include_directories: internal_includes,
                                   dependencies: system)

libdlgpu = library('dlgpu',
  objects: internals.extract_all_objects(recursive: false),
  dependencies: system,
  version: meson.project_version(),
  install: true)
dlgpu_dep = declare_dependency(link_with: libdlgpu, include_directories: public_includes)
meson.override_dependency('dlgpu', dlgpu_dep)

install_subdir('../include', install_dir: get_option('includedir'), strip_directory: true)
import('pkgconfig').generate(libdlgpu,
  description: 'One API for GPU work on CUDA or OpenCL, found at run time')
