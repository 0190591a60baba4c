public_includes = include_directories('../include')
internal_includes = [public_includes, include_directories('.')]

# embed NAME OUTPUT.c INPUT...: defines `const char NAME[]` as the text of the inputs.
embed = find_program('embed.py')

sources = []
texts = {} # for each name, the files whose text becomes `const char NAME[]`
subdir('base')
subdir('headers')
subdir('lang')
subdir('nvrtc')

# Each folder sets `is_built`, and if it is, adds its sources. A new one goes last: a back end's
# place here is its dlgpu_backend.
backend_names = ['cuda', 'opencl', 'host']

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
config.set10('DLG_HAS_TRANSLATORS', get_option('translators'))
# The set of those that a selector must name, whether or not they were built.
config.set('DLG_OPT_IN_BACKENDS', '(1U << DLGPU_BACKEND_HOST)')
config.set('DLG_BACKEND_COUNT', backend_names.length())
config.set_quoted('DLG_BACKEND_NAMES', ', '.join(backend_names))
configure_file(output: 'config.h', configuration: config)
subdir('core')
subdir('array')

foreach name, inputs : texts
  sources += custom_target(input: inputs, output: name + '.c',
                           command: [embed, name, '@OUTPUT@', '@INPUT@'])
endforeach

compilation = {'include_directories': internal_includes, 'dependencies': system,
               'gnu_symbol_visibility': 'hidden', 'override_options': own_options}
internals = static_library('dlgpu-internals', sources, kwargs: compilation)
# For unit tests, which reach past the public headers.
internals_dep = declare_dependency(link_with: internals, include_directories: internal_includes,
                                   dependencies: system)

# A program may have a static copy too, whose functions must not stand in for this one's. And
# dlclose leaves the library alone, even while a plugin's destructor makes the first call to it.
if host_system == 'linux'
  only_the_api += {
    'link_args': [only_the_api['link_args'], '-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete']}
endif

objects = internals.extract_all_objects(recursive: false)

# As a subproject it is linked into the parent's programs, unless the parent asks for it shared.
kind = get_option('default_library')
delivery = {'build_by_default': not meson.is_subproject(),
            'install': not meson.is_subproject() or kind == 'shared'}
library_of = {}
if kind != 'shared'
  libdlgpu = static_library('dlgpu', objects: objects, dependencies: system, kwargs: delivery)
  library_of += {'static': libdlgpu}
endif
if kind != 'static'
  libdlgpu = shared_library('dlgpu', version: meson.project_version(), objects: objects,
                            kwargs: compilation + only_the_api + delivery)
  library_of += {'shared': libdlgpu}
endif
