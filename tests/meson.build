cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif
if get_option('b_coverage')
  cmocka = declare_dependency(dependencies: cmocka, link_args: '-Wl,--wrap=_exit',
                              link_whole: static_library('count-at-exit', 'count_at_exit.c'))
endif

if host_system == 'windows'
  subdir('windows/posix')
  subdir('drivers/fake')
  subdir('suite/bundles')
  subdir('windows')
  subdir_done()
endif
posix_dep = dependency('threads')

subdir('base')
subdir('suite')
if not get_option('translators') # the suite skips what needs them; the others cannot do without
  subdir_done()
endif
subdir('drivers')
subdir('sweeps')
subdir('lang')
subdir('fuzz')
subdir('stress')
subdir('conformance')
subdir('translated')
subdir('host')
subdir('cpp')
subdir('tools')
subdir('headers')
if get_option('b_sanitize') == 'none' # these read files, and run none of the library
  subdir('structure')
endif
subdir('packaging')
