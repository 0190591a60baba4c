wanted = get_option('tests').require(get_option('translators'),
                                     error_message: 'the tests need the translators')
cmocka = dependency('cmocka', required: wanted)
if not cmocka.found()
  subdir_done()
endif

subdir('base')
subdir('suite')
subdir('drivers')
subdir('lang')
subdir('fuzz')
subdir('stress')
subdir('conformance')
subdir('translated')
subdir('tools')
