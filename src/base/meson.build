sources += files(
  'alloc.c', 'arena.c', 'backend.c', 'crew.c', 'error.c', 'loader.c', 'log.c', 'settings.c', 'sha256.c',
  'text.c', 'vendor_codes.c',
  'posix/files.c', 'posix/libraries.c', 'posix/process.c', 'posix/threads.c')

host_system = {'windows': 'windows', 'darwin': 'macos'}.get(host_machine.system(), 'linux')
sources += files('places/search.c', 'places' / host_system + '.c')
