public_includes = include_directories('../include')
internal_includes = [public_includes, include_directories('.')]
# Both are part of libc from glibc 2.34 on.
system = [dependency('threads'), cc.find_library('dl', required: false)]

sources = []
subdir('base')
subdir('lang')

internals = static_library('dlgpu-internals', sources,
  include_directories: internal_includes,
  dependencies: system,
  gnu_symbol_visibility: 'hidden')
# For unit tests, which reach past the public headers.
internals_dep = declare_dependency(link_with: internals, include_directories: internal_includes,
                                   dependencies: system)
