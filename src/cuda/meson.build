sources += files('backend.c', 'device.c', 'graph.c', 'launch.c', 'loader.c', 'memory.c',
                 'program.c', 'stream.c')
