sources += files(
  'alloc.c', 'answers.c', 'arena.c', 'backend.c', 'compiled.c', 'crew.c', 'cubin.c', 'error.c',
  'failure.c', 'loader.c', 'locale.c', 'log.c', 'machine_code.c', 'places/search.c', 'pointee.c',
  'processor.c', 'ptx.c', 'recursion.c', 'settings.c', 'sha256.c', 'signature.c', 'text.c',
  'vendor_codes.c')

# For each system: its sources, what it links to, and how a shared library exports only the API.
host_system = {'windows': 'windows', 'darwin': 'macos'}.get(host_machine.system(), 'linux')
sources += files('places' / host_system + '.c')
if host_system == 'windows'
  sources += files('windows/files.c', 'windows/folders.c', 'windows/libraries.c', 'windows/owner.c',
                   'windows/process.c', 'windows/processor.c',
                   'windows/threads.c', 'windows/unicode.c')
  system = []
  exports = custom_target(output: 'dlgpu.def', build_always_stale: true,
    command: [find_program('windows/exports.py'), meson.project_source_root() / 'include', '@OUTPUT@'])
  only_the_api = {'vs_module_defs': exports, 'link_args': '-static-libgcc'}
else
  sources += files('posix/files.c', 'posix/libraries.c', 'posix/process.c', 'posix/programs.c',
                   'posix/signals.c', 'posix/stacks.c', 'posix/threads.c', 'posix/unicode.c')
  sources += host_system == 'macos' ? [] : files('posix/elf.c')
  # Both are part of libc from glibc 2.34 on.
  system = [dependency('threads'), cc.find_library('dl', required: false)]
  # On macOS, hidden visibility is all there is.
  only_the_api = host_system == 'macos' ? {} : {
    'link_args': ['-Wl,--version-script=' + meson.current_source_dir() / '../exports.map',
                  # musl then gives the program's threads that much, and not 128 KiB: too little
                  # to translate a deeply nested kernel. glibc takes no notice.
                  '-Wl,-z,stack-size=1048576'],
    'link_depends': files('../exports.map')}
endif
