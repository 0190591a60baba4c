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

kernel_texts = []
foreach name : ['checks', 'collectives', 'directed', 'fp8', 'groups', 'intrinsics', 'ptx',
                'random_numbers',
                'small_floats', 'special', 'tuples']
  kernel_texts += custom_target(input: name + '.cu', output: name + '.c',
                                command: [embed, name, '@OUTPUT@', '@INPUT@'])
endforeach
translated = executable('translated', kernel_texts,
  'test_blocks.c', 'test_libraries.c', 'test_programs.c', 'test_refusals.c', 'test_waiting.c',
  objects: suite.extract_objects('child.c', 'fixtures.c', 'host.c', 'main.c', 'suite.c'),
  include_directories: public_includes,
  link_with: internals,
  dependencies: [cmocka, system])

runs = {'CUDA programs': [translated, []], 'random kernels': [compare_kernels, ['11', '3']]}
foreach topic : ['barriers', 'calls', 'cpp', 'language', 'layouts', 'library', 'lifetimes', 'meetings',
                 'modern', 'spaces', 'warps']
  runs += {topic + '.cu': [compare_kernels, files('kernels' / topic + '.cu')]}
endforeach

# A GPU's compiler is free to break some of these, so they are only for CPUs.
in_step = files('in_step.cu')
test('in_step.cu on OpenCL', compare_kernels, args: ['opencl:cpu', in_step], suite: 'translated',
     timeout: 600)

# PoCL gets each of these wrong as OpenCL C, unless its branches and loops end in a barrier.
if get_option('b_sanitize') == 'none'
  foreach seed : ['416', '664']
    test('seed @0@ as OpenCL C'.format(seed), compare_kernels,
         args: ['--as-opencl', 'opencl', seed, '1'], suite: 'translated', timeout: 600)
  endforeach
endif

foreach name, run : runs
  test(name + ' on CUDA', run[0], args: ['cuda:compiler', run[1]], suite: 'translated', timeout: 600)
  # PoCL takes long over each kernel, and shows a sanitizer no more of dlgpu than Oclgrind does.
  if get_option('b_sanitize') == 'none'
    test(name + ' on OpenCL', run[0], args: ['opencl', run[1]], suite: 'translated', timeout: 600)
  endif
  test(name + ' on Oclgrind', find_program('../suite/on-oclgrind'), args: [run[0], 'opencl', run[1]],
       suite: 'translated', timeout: 600)
endforeach
