check_build = find_program('check_build.py')
test('CUDA declarations', check_build, args: ['cuda', cc.cmd_array()], suite: 'build')

if get_option('default_library') == 'static' or not (backends['cuda'] and backends['opencl'])
  message('The tests on fake drivers are left out: they need both back ends and the shared library')
  subdir_done()
endif

shared_dlgpu = library_of['shared']
test('needs only libc', check_build, args: ['needs', shared_dlgpu], suite: 'build')
test('exports only the API', check_build, args: ['exports', shared_dlgpu], suite: 'build')

test('OpenCL codes', check_build, args: ['opencl', cc.cmd_array()], suite: 'build')

subdir('fake')

topics = ['addresses', 'answers', 'bundles', 'compilers', 'failures', 'fakes', 'guest', 'launches', 'loading', 'loss',
          'machines', 'nvrtc', 'ordering', 'pool', 'quirks', 'random', 'recursion', 'selectors',
          'settings', 'scale', 'troubleshooting']
harness_sources = files('device.c', 'main.c', 'posix.c', 'support.c')
driver_test_sources = harness_sources + files('machine.c') + stored_bundles
driver_test_sources += custom_target(
  input: '../../docs/troubleshooting.md', output: 'troubleshooting.c',
  command: [embed, 'troubleshooting', '@OUTPUT@', '@INPUT@'])
foreach topic : topics
  driver_test_sources += files('test_@0@.c'.format(topic))
endforeach

# Linked statically, so that test_launches.c can count the library's allocations.
driver_tests = executable('drivers', driver_test_sources,
  dependencies: [cmocka, fake_dep, hiding_symbols, internals_dep],
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign')

foreach topic : topics
  test(topic, driver_tests, args: topic + '/', depends: [fakes, shared_dlgpu], suite: 'drivers',
       timeout: 300)
endforeach
