if not backends['host']
  subdir_done()
endif

host_sources = files('test_checks.c', 'test_kernels.c')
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
test('host with Clang', host_tests, args: ['host:compiler', 'kernels/*'], env: {'CC': 'clang'},
     suite: 'host', timeout: 600)
test('suite on the host', suite, args: 'host', suite: 'host', timeout: 600)

if is_variable('runs')
  foreach name, run : runs
    test(name + ' on the host', run[0], args: ['host', run[1]], suite: 'host', timeout: 600)
  endforeach
  test('in_step.cu on the host', compare_kernels, args: ['host', in_step], suite: 'host', timeout: 600)
  # Another compiler, and one that stops at what C leaves undefined. A library's sanitizer sees no
  # more with these.
  if get_option('b_sanitize') == 'none'
    foreach name, compiler : {'Clang': 'clang', 'UBSan': 'gcc -fsanitize=undefined -fno-sanitize-recover'}
      foreach topic : ['language.cu', 'library.cu', 'meetings.cu', 'warps.cu', 'random kernels']
        test(topic + ' with ' + name, compare_kernels, args: ['host:compiler', runs[topic][1]],
             env: {'CC': compiler}, suite: 'host', timeout: 600)
      endforeach
    endforeach
  endif
  # The others have barriers that CUDA leaves undefined, though they work.
  foreach topic : ['cpp.cu', 'language.cu', 'layouts.cu', 'library.cu', 'spaces.cu']
    test(topic + ' when checked', compare_kernels, args: ['host', runs[topic][1]],
         env: {'DLGPU_CHECK': '1'}, suite: 'host', timeout: 600)
  endforeach
endif
