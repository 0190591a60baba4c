public_includes = include_directories('../include')
internal_includes = [public_includes, include_directories('.')]

sources = []
subdir('base')
subdir('lang')
subdir('nvrtc')

# Each folder sets `is_built`, and if it is, adds its sources. A new one goes last: a back end's
# place here is its dlgpu_backend.
backend_names = ['cuda', 'opencl']

backends = {}
listed = []
foreach name : backend_names
  subdir(name)
  backends += {name: is_built}
  listed += 'X(@0@, @1@)'.format(name, is_built ? '&dlg_@0@_backend'.format(name) : 'NULL')
endforeach
summary(backends, section: 'Back ends', bool_yn: true)

config = configuration_data()
config.set_quoted('DLG_VERSION', meson.project_version())
config.set('DLG_BACKENDS(X)', ' '.join(listed))
config.set('DLG_BACKEND_COUNT', backend_names.length())
config.set_quoted('DLG_BACKEND_NAMES', ', '.join(backend_names))
configure_file(output: 'config.h', configuration: config)
subdir('core')
subdir('array')

# Whoever leaves the translators out wants a small library, so that build is made for size. Without
# unwind tables only a debugger, which has the debug information, can walk the stack through it.
for_size = {'options': [], 'compile': [], 'link': []}
if not get_option('translators') and get_option('optimization') not in ['0', 'g']
  for_size = {
    'options': ['optimization=s'],
    'compile': cc.get_supported_arguments('-ffunction-sections', '-fdata-sections') +
               (host_system == 'linux' ? ['-fno-asynchronous-unwind-tables', '-fno-plt'] : []),
    'link': cc.get_supported_link_arguments('-Wl,--gc-sections', '-Wl,-z,noseparate-code')}
endif

internals = static_library('dlgpu-internals', sources,
  c_args: for_size['compile'],
  include_directories: internal_includes,
  dependencies: system,
  gnu_symbol_visibility: 'hidden',
  override_options: own_options + for_size['options'])
# For unit tests, which reach past the public headers.
internals_dep = declare_dependency(link_with: internals, include_directories: internal_includes,
                                   dependencies: system)

# A program may have a static copy too, whose functions must not stand in for this one's. And
# dlclose leaves the library alone, even while a plugin's destructor makes the first call to it.
if host_system == 'linux'
  only_the_api += {
    'link_args': [only_the_api['link_args'], '-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete']}
endif

libdlgpu = library('dlgpu',
  objects: internals.extract_all_objects(recursive: false),
  dependencies: [system, declare_dependency(link_args: for_size['link'])],
  kwargs: only_the_api,
  version: meson.project_version(),
  # As a subproject it is linked into the parent's programs, unless the parent asks for it shared.
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject() or get_option('default_library') == 'shared')
