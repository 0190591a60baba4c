# The tests of ../drivers and ../suite that need little of POSIX, and those that only Windows has.
on_windows = [cmocka, internals_dep, posix_dep]
spawn = files('spawn.c')

topics = ['answers', 'bundles', 'fakes', 'loading', 'loss', 'nvrtc', 'ordering', 'pool', 'random',
          'selectors', 'settings']
driver_sources = files('../drivers/device.c', '../drivers/main.c', '../drivers/support.c',
                       'drivers.c', 'test_search.c') + stored_bundles
foreach topic : topics
  driver_sources += files('../drivers/test_@0@.c'.format(topic))
endforeach
driver_tests = executable('drivers', driver_sources, spawn, include_directories: '../drivers',
                          dependencies: [on_windows, fake_dep, hiding_symbols])
needy = shared_library('needy', 'needy.c', dependencies: dlgpu_dep)
foreach topic : topics + 'search'
  test(topic, driver_tests, args: topic + '/', depends: [fakes, needy], timeout: 300,
       suite: topic in ['loading', 'search'] ? 'loader' : 'drivers')
endforeach

suite_sources = files('../suite/fixtures.c', '../suite/host.c', '../suite/launch_from_cpp.cpp',
                      '../suite/main.c', '../suite/suite.c', 'suite.c', 'test_paths.c') + stored_bundles
foreach topic : ['arguments', 'arrays', 'binaries', 'builds', 'bundles', 'callbacks', 'copies',
                 'copies_2d', 'cuda', 'devices', 'dims', 'faults', 'graphs', 'injection',
                 'language', 'launch_macro', 'libraries', 'lifetimes', 'managed', 'memory',
                 'native', 'null', 'pool', 'source_files', 'status', 'streams', 'threads']
  suite_sources += files('../suite/test_@0@.c'.format(topic))
endforeach
suite_sources += custom_target(input: '../suite/language.cl', output: 'known_answers.c',
                               command: [embed, 'known_answers', '@OUTPUT@', '@INPUT@'])
add_languages('cpp', native: false)
suite = executable('suite', suite_sources, spawn, include_directories: '../suite',
                   # Its read() and write() count in an unsigned.
                   c_args: '-Wno-conversion', dependencies: on_windows)
test('suite on OpenCL', suite, args: 'opencl', suite: 'behaviour', timeout: 900)

pytest = find_program('pytest-3', 'pytest', native: true)
test('command', pytest, args: ['-q', '-p', 'no:cacheprovider', '--tb=short', files('test_command.py')],
  env: {'BUILD_DIR': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1',
        'PATH': '/usr/local/bin:/usr/bin:/bin'},
  depends: [dlgpu_command, small_examples, libdlgpu,
            shared_library('broken-driver', 'broken_driver.c', include_directories: internal_includes)],
  suite: 'loader', timeout: 600)

subdir('msvc')
