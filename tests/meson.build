cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

subdir('base')
subdir('suite')
subdir('drivers')
subdir('lang')
subdir('fuzz')
subdir('conformance')
subdir('translated')
subdir('tools')
