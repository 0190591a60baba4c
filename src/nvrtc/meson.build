sources += files('compile.c', 'loader.c', 'probe.c', 'standard.c')
texts += {'dlg_probe_definitions': files('probe.cuh')}
