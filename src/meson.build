public_includes = include_directories('../include')
internal_includes = [public_includes, include_directories('.')]

sources = []
subdir('base')
subdir('lang')
subdir('nvrtc')

config = configuration_data()
config.set_quoted('DLG_VERSION', meson.project_version())
opencl = get_option('opencl').require(cc.has_header('CL/cl.h'),
  error_message: 'CL/cl.h was not found. Install the OpenCL headers (on Debian, opencl-c-headers), '
                 + 'or do without OpenCL: -D@0@opencl=disabled'.format(
                   meson.is_subproject() ? 'dlgpu:' : ''))
backends = {'cuda': get_option('cuda').allowed(), 'opencl': opencl.allowed()}
foreach name, is_built : backends
  config.set('DLG_@0@_BACKEND'.format(name.to_upper()),
             is_built ? '(&dlg_@0@_backend)'.format(name) : 'NULL')
  if is_built
    subdir(name)
  endif
endforeach
configure_file(output: 'config.h', configuration: config)
summary(backends, section: 'Back ends', bool_yn: true)
subdir('core')
subdir('array')

internals = static_library('dlgpu-internals', sources,
  include_directories: internal_includes,
  dependencies: system,
  gnu_symbol_visibility: 'hidden',
  override_options: own_options)
# For unit tests, which reach past the public headers.
internals_dep = declare_dependency(link_with: internals, include_directories: internal_includes,
                                   dependencies: system)

libdlgpu = library('dlgpu',
  objects: internals.extract_all_objects(recursive: false),
  dependencies: system,
  kwargs: only_the_api,
  version: meson.project_version(),
  # As a subproject it is linked into the parent's programs, unless the parent asks for it shared.
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject() or get_option('default_library') == 'shared')
