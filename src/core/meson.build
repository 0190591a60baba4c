# Each folder uses only those before it.
sources += files(
  'object/context.c', 'object/crowd.c', 'object/postponed.c',
  'select/backends.c', 'select/describe.c', 'select/select.c', 'select/selector.c',
  'diagnostics/fault.c', 'diagnostics/trace.c',
  'wait/follow.c', 'wait/managed.c', 'wait/roster.c', 'wait/wait.c',
  'memory/addresses.c', 'memory/block.c', 'memory/host.c', 'memory/image.c', 'memory/memory.c',
  'memory/pool.c', 'memory/reach.c', 'memory/staging.c', 'memory/texture.c',
  'queue/callbacks.c', 'queue/copy.c', 'queue/event.c', 'queue/fill.c', 'queue/image_copy.c', 'queue/parts.c',
  'queue/calls.c', 'queue/recording.c', 'queue/stream.c', 'queue/submit.c',
  'source/encoding.c', 'source/options.c', 'source/scan.c', 'source/snapshot.c', 'source/splice.c',
  'compile/ahead.c', 'compile/archive.c', 'compile/build.c', 'compile/cache.c',
  'compile/describe.c', 'compile/foreign.c', 'compile/macros.c', 'compile/unit.c',
  'bundle/list.c', 'bundle/make.c', 'bundle/read.c', 'bundle/write.c',
  'program/binary.c', 'program/from_bundle.c', 'program/globals.c', 'program/kernel.c',
  'program/plan.c', 'program/program.c', 'program/variables.c',
  'launch/args.c', 'launch/dims.c', 'launch/graph.c', 'launch/launch.c', 'launch/makers.c',
  'launch/mismatch.c', 'launch/step.c',
  'native/foreign.c', 'native/handles.c', 'native/libraries.c',
  'lifetime/configure.c', 'lifetime/context.c', 'lifetime/stream.c')
texts += {'dlg_ahead_preamble': files('compile/ahead.inc'),
          'dlg_host_code_text': files('../base/host_code.h')}
