sources += files('backend.c', 'device.c', 'launch.c', 'loader.c', 'memory.c',
                 'program.c', 'signatures.c', 'stream.c')
