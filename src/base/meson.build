sources += files(
  'alloc.c', 'arena.c', 'error.c', 'log.c', 'settings.c', 'text.c',
  'posix/files.c', 'posix/libraries.c', 'posix/process.c', 'posix/threads.c')
