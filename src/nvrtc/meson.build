sources += files('compile.c', 'loader.c', 'probe.c', 'ptx.c')
