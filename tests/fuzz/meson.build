# scripts/fuzz builds and runs these. Any other build compiles the targets, so that they stay true.
fuzz_targets = static_library('fuzz-targets',
  'binaries.c', 'checks.c', 'main.c', 'selectors.c', 'sources.c',
  dependencies: internals_dep)
executable('samples', 'samples.c', link_with: fuzz_targets, dependencies: internals_dep)

if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  # Tracing comparisons finds the magic numbers of binary formats, so their readers are built again
  # with it. The parsers of text have dictionaries, and would run at half the speed.
  executable('fuzz',
    '../../src/core/bundle/read.c', '../../src/core/compile/archive.c',
    '../../src/core/compile/foreign.c',
    c_args: '-fsanitize-coverage=trace-cmp',
    link_whole: fuzz_targets,
    dependencies: internals_dep,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=dlg_file_examine'])
endif
