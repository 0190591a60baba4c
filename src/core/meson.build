# Each folder uses only those before it.
sources += files(
  'object/context.c', 'object/crowd.c', 'object/postponed.c',
  'select/backends.c', 'select/describe.c', 'select/select.c', 'select/selector.c',
  'diagnostics/fault.c', 'diagnostics/trace.c',
  'wait/follow.c', 'wait/managed.c', 'wait/roster.c', 'wait/wait.c',
  'memory/addresses.c', 'memory/block.c', 'memory/host.c', 'memory/memory.c', 'memory/pool.c',
  'memory/staging.c',
  'queue/callbacks.c', 'queue/copy.c', 'queue/event.c', 'queue/fill.c', 'queue/parts.c',
  'queue/recording.c', 'queue/stream.c', 'queue/submit.c',
  'bundle/list.c', 'bundle/load.c', 'bundle/make.c', 'bundle/read.c', 'bundle/write.c',
  'program/archive.c', 'program/binary.c', 'program/build.c', 'program/cache.c',
  'program/encoding.c', 'program/foreign.c', 'program/globals.c', 'program/kernel.c',
  'program/macros.c', 'program/options.c', 'program/program.c', 'program/scan.c',
  'program/snapshot.c', 'program/splice.c', 'program/translated.c', 'program/unit.c',
  'launch/args.c', 'launch/dims.c', 'launch/graph.c', 'launch/launch.c', 'launch/makers.c',
  'launch/plain.c', 'launch/step.c',
  'native/handles.c', 'native/libraries.c',
  'lifetime/configure.c', 'lifetime/context.c', 'lifetime/stream.c')
