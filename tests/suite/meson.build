suite_sources = files(
  'main.c',
  'suite.c',
)

# Linked statically, so that it can be copied to another machine, but with the public headers alone.
suite = executable('suite', suite_sources,
  include_directories: public_includes,
  link_with: internals,
  dependencies: [cmocka, system, cc.find_library('m')],
  build_by_default: false)
