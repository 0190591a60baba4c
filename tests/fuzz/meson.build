# scripts/fuzz builds and runs these. Any other build compiles the targets, so that they stay true.
fuzz_targets = static_library('fuzz-targets',
  'binaries.c', 'checks.c', 'main.c', 'selectors.c', 'sources.c',
  dependencies: internals_dep)
executable('samples', 'samples.c', link_with: fuzz_targets, dependencies: internals_dep)

if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzz',
    link_whole: fuzz_targets,
    dependencies: internals_dep,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=dlg_file_examine'])
endif
