# The reference is built while the test runs, by the host's c++, and needs makecontext.
if meson.is_cross_build() or host_machine.system() != 'linux' or not cc.has_function('makecontext')
  subdir_done()
endif

host_cuda_library = custom_target(
  input: ['host_threads.hpp', 'host_library.hpp'], output: 'host_cuda.c',
  command: [embed, 'host_cuda', '@OUTPUT@', '@INPUT@'])
compare_kernels = executable('compare_kernels',
  'cases.c', 'compare.c', 'random_kernels.c', 'reference.c', '../conformance/generator.c',
  host_cuda_library,
  include_directories: public_includes,
  link_with: internals,
  dependencies: [cmocka, system, cc.find_library('m')])

kernel_sets = {'random kernels': ['1', '2']}
foreach topic : ['barriers', 'cpp', 'language', 'layouts', 'library', 'spaces', 'warps']
  kernel_sets += {topic + '.cu': files('kernels' / topic + '.cu')}
endforeach
foreach name, kernels : kernel_sets
  test(name + ' on CUDA', compare_kernels, args: ['cuda:compiler', kernels], suite: 'translated',
       timeout: 300)
endforeach

translated = executable('translated', 'test_programs.c', 'test_refusals.c',
  objects: suite.extract_objects('child.c', 'fixtures.c', 'host.c', 'main.c', 'suite.c'),
  include_directories: public_includes,
  link_with: internals,
  dependencies: [cmocka, system])
test('CUDA programs on CUDA', translated, args: 'cuda:compiler', suite: 'translated', timeout: 300)
