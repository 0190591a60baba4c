sources += files(
  'alloc.c', 'arena.c', 'backend.c', 'crew.c', 'error.c', 'loader.c', 'log.c', 'settings.c', 'sha256.c',
  'text.c', 'vendor_codes.c',
  'posix/files.c', 'posix/libraries.c', 'posix/process.c', 'posix/threads.c', 'posix/toolkit.c')
