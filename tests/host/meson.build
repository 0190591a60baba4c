if not backends['host']
  subdir_done()
endif

host_sources = files('test_checks.c')
foreach suffix : ['cl', 'cu']
  host_sources += custom_target(input: 'mistakes.' + suffix, output: 'mistakes_@0@.c'.format(suffix),
                                command: [embed, 'mistakes_' + suffix, '@OUTPUT@', '@INPUT@'])
endforeach
host_tests = executable('host_tests', host_sources,
  objects: suite.extract_objects('child.c', 'fixtures.c', 'host.c', 'main.c', 'suite.c'),
  include_directories: public_includes,
  link_with: internals,
  dependencies: [cmocka, system, cc.find_library('m')])
test('host', host_tests, args: 'host', suite: 'host', timeout: 600)
