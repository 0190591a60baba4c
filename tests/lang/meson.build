wrapped_allocations = ['-Wl,--wrap=dlg_alloc', '-Wl,--wrap=dlg_resize']
lang_support = static_library('lang_support', 'support.c', 'cuda/cuda.c',
  dependencies: [internals_dep, cmocka.partial_dependency(compile_args: true, includes: true)])

foreach name : ['preprocessor', 'translation', 'offsets', 'remedies', 'limits']
  test('lang-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_whole: lang_support, dependencies: [internals_dep, cmocka],
      link_args: wrapped_allocations),
    args: name == 'preprocessor' ? files('macros.txt') : [],
    timeout: 120)
endforeach

foreach name : ['parsing', 'typing', 'specializing', 'spaces', 'variance', 'masking', 'printing',
                'limits', 'missing_headers', 'without_doubles']
  test('lang-cuda-' + name,
    executable('test_cuda_' + name, 'cuda/test_' + name + '.c',
      link_whole: lang_support, dependencies: [internals_dep, cmocka],
      link_args: wrapped_allocations),
    timeout: 120)
endforeach
