# Its kernels are always translated, and share the layouts of a little-endian GPU with 64-bit pointers.
is_built = get_option('host').require(
  get_option('translators') and host_machine.cpu_family() in ['x86_64', 'aarch64'],
  error_message: 'The host back end needs the translators, and x86-64 or AArch64.').allowed()
if is_built
  sources += files('backend.c', 'device.c', 'image.c', 'launch.c', 'memory.c', 'program.c', 'stalls.c',
                   'stream.c', 'turns.c', 'workers.c',
                   'check/blocks.c', 'check/bounds.c', 'check/meetings.c', 'check/races.c')
  sources += host_system == 'windows' ? files('no_compiler.c') : files('compiler.c', 'loader.c')
endif
