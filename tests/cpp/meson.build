cpp_tests = executable('test_cpp', 'test_cpp.cpp',
  dependencies: [cmocka, dlgpu_static_dep], override_options: ['cpp_std=c++17'])
foreach selector : ['host', 'auto']
  test('C++ on ' + selector, cpp_tests, args: selector, suite: 'cpp', timeout: 300,
       env: {'DLGPU_CACHE_DIR': meson.current_build_dir() / 'cache'})
endforeach
