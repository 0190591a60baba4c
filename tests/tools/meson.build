# Debian's pytest-3 belongs to the system's Python, which need not be the first on the PATH.
pytest = find_program('pytest-3', 'pytest', required: false)

broken_driver = shared_module('broken-driver', 'broken_driver.c', dependencies: system)

# For scripts/drivers.
if host_system == 'linux' and get_option('opencl').allowed()
  executable('dlgpu-unguarded', 'unguarded.c',
    objects: dlgpu_command.extract_all_objects(recursive: false),
    dependencies: internals_dep,
    link_args: '-Wl,--wrap=dlg_opencl_find_quirks',
    build_by_default: false)
endif

# What a program must be linked with, to take this build's runtime.
instruments = get_option('b_coverage') ? ['--coverage'] : []
if get_option('b_sanitize') != 'none'
  instruments += '-fsanitize=' + get_option('b_sanitize')
endif

foreach topic : ['broken_drivers', 'bundles', 'cc', 'command', 'compile', 'count', 'cpp', 'examples',
                 'fallbacks', 'heat', 'host', 'manual', 'passes', 'photo_filter', 'scripts',
                 'translate']
  if not pytest.found() or photo_filter.length() == 0
    test(topic, find_program('sh'), suite: 'tools',
      args: ['-c', 'echo This needs pytest and the stb headers.; exit 77'])
    continue
  endif
  test(topic, pytest,
    args: ['-q', '-p', 'no:cacheprovider', '--color=no', '--tb=short',
           files('test_@0@.py'.format(topic))],
    env: {'BUILD_DIR': meson.project_build_root(),
          'CUDA_BACK_END': get_option('cuda').allowed().to_string(),
          'INSTRUMENTS': ' '.join(instruments),
          'HOST_COMPILER': cc.get_id() == 'clang' ? 'clang++' : 'g++',
          'PYTHONDONTWRITEBYTECODE': '1'},
    depends: [dlgpu_command, small_examples, heat, photo_filter, broken_driver, cc_parts],
    suite: 'tools',
    timeout: topic == 'cc' ? 900 : 300)
endforeach
