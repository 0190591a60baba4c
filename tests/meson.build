wanted = get_option('tests').require(get_option('translators'),
                                     error_message: 'the tests need the translators')
cmocka = dependency('cmocka', required: wanted)
if not cmocka.found()
  subdir_done()
endif

if host_system == 'windows'
  subdir('windows/posix')
  subdir('drivers/fake')
  subdir('windows')
  subdir_done()
endif
posix_dep = dependency('threads')

subdir('base')
subdir('suite')
subdir('drivers')
subdir('lang')
subdir('fuzz')
subdir('stress')
subdir('conformance')
subdir('translated')
subdir('tools')
