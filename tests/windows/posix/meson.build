posix_arguments = ['-include', meson.current_source_dir() / 'posix.h',
                   # The tests' "printf" attributes mean another dialect here. Linux checks them.
                   '-Wno-format']
posix_dep = declare_dependency(
  link_with: static_library('posix', 'posix.c'),
  include_directories: '.',
  compile_args: posix_arguments,
  # winpthread and libgcc. Thread-local variables work in each DLL's own copy, which it does not export.
  link_args: ['-static', '-Wl,--exclude-libs,libpthread.a'],
  dependencies: dependency('threads'))
