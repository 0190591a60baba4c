sources += files(
  'configure.c', 'context.c', 'fault.c',
  'bundle/list.c', 'bundle/load.c', 'bundle/make.c', 'bundle/read.c', 'bundle/write.c',
  'launch/args.c', 'launch/dims.c', 'launch/graph.c', 'launch/launch.c', 'launch/makers.c',
  'launch/plain.c', 'launch/step.c',
  'memory/block.c', 'memory/copy.c', 'memory/fill.c', 'memory/managed.c', 'memory/memory.c',
  'memory/pool.c', 'memory/staging.c',
  'native/handles.c', 'native/libraries.c',
  'program/archive.c', 'program/binary.c', 'program/build.c', 'program/cache.c',
  'program/encoding.c', 'program/foreign.c', 'program/globals.c', 'program/kernel.c', 'program/macros.c',
  'program/options.c', 'program/program.c', 'program/recipe.c', 'program/scan.c',
  'program/splice.c', 'program/translated.c', 'program/unit.c',
  'queue/callbacks.c', 'queue/event.c', 'queue/stream.c', 'queue/submit.c', 'queue/trace.c',
  'select/backends.c', 'select/describe.c', 'select/select.c', 'select/selector.c')
