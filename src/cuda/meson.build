is_built = get_option('cuda').allowed()
if is_built
  sources += files('backend.c', 'calls.c', 'device.c', 'failure.c', 'fatbin.c', 'graph.c', 'image.c',
                   'launch.c', 'loader.c', 'memory.c', 'program.c', 'stream.c', 'texture.c')
endif
