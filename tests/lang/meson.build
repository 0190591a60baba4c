foreach name : ['preprocessor', 'translation', 'offsets', 'limits']
  test('lang-' + name,
    executable('test_' + name, 'test_' + name + '.c', 'support.c',
      dependencies: [internals_dep, cmocka],
      link_args: ['-Wl,--wrap=dlg_alloc', '-Wl,--wrap=dlg_resize']),
    args: name == 'preprocessor' ? files('macros.txt') : [],
    timeout: 120)
endforeach
