if host_machine.system() != 'linux'
  subdir_done()
endif

# For a GPU machine, so it takes dlgpu along.
executable('soak', 'soak.c', 'mix.c',
  include_directories: public_includes,
  link_with: internals,
  dependencies: system)

if not is_variable('fakes')
  subdir_done()
endif

plugin = shared_module('plugin', 'plugin.c',
  dependencies: internals_dep,
  link_args: '-Wl,--exclude-libs,ALL')

# A locale with a decimal comma. Where it cannot be made, the test that needs it is skipped.
comma_locale = custom_target(output: 'comma.log', build_by_default: true,
  command: ['sh', '-c', 'localedef -i tr_TR -f ISO-8859-9 "./$0/comma" >"$1" 2>&1 || true',
            '@OUTDIR@', '@OUTPUT@'])

stress_topics = ['copies', 'exit', 'fork', 'host', 'lost', 'races']
stress_sources = files('anywhere.c', 'every_call.c', 'mix.c')
foreach topic : stress_topics
  stress_sources += files('test_@0@.c'.format(topic))
endforeach
stress = executable('stress', stress_sources,
  harness_sources,
  dependencies: [cmocka, fake_dep, hiding_symbols, internals_dep],
  export_dynamic: true)

stress_needs = [fakes, shared_dlgpu, plugin, comma_locale]
alias_target('stress-tests', stress, stress_needs)
foreach topic : stress_topics
  test(topic, stress, args: topic + '/', depends: stress_needs, suite: 'stress', timeout: 300)
  # The same on PoCL, where scripts/races runs the races.
  if topic != 'races'
    test(topic + ' on the CPU', stress, args: topic + '/', env: {'TEST_DEVICE': 'cpu'},
         depends: stress_needs, suite: 'stress', timeout: 300)
  endif
endforeach
