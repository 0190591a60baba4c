# Its kernels are always translated, and it starts the C compiler as POSIX does.
is_built = get_option('host').require(get_option('translators') and host_system != 'windows',
  error_message: 'The host back end needs the translators, and does not yet run on Windows.').allowed()
if is_built
  sources += files('backend.c', 'compiler.c', 'device.c', 'launch.c', 'memory.c', 'program.c',
                   'stream.c', 'turns.c', 'workers.c', 'check/blocks.c', 'check/bounds.c',
                   'check/meetings.c', 'check/races.c')
endif
