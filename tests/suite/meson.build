suite_sources = files(
  'child.c',
  'fixtures.c',
  'host.c',
  'launch_from_cpp.cpp',
  'main.c',
  'suite.c',
  'test_addresses.c',
  'test_arguments.c',
  'test_arrays.c',
  'test_binaries.c',
  'test_builds.c',
  'test_bundles.c',
  'test_cache.c',
  'test_callbacks.c',
  'test_copies.c',
  'test_copies_2d.c',
  'test_cuda.c',
  'test_devices.c',
  'test_dims.c',
  'test_driver_arithmetic.c',
  'test_driver_faults.c',
  'test_faults.c',
  'test_gemm.c',
  'test_graphs.c',
  'test_halves.c',
  'test_headers.c',
  'test_images.c',
  'test_injection.c',
  'test_kernel_failures.c',
  'test_language.c',
  'test_launch_macro.c',
  'test_libraries.c',
  'test_lifetimes.c',
  'test_managed.c',
  'test_memory.c',
  'test_mended_calls.c',
  'test_native.c',
  'test_null.c',
  'test_numbers.c',
  'test_opencl_c.c',
  'test_overlap.c',
  'test_pocl.c',
  'test_pool.c',
  'test_scale.c',
  'test_source_files.c',
  'test_status.c',
  'test_streams.c',
  'test_texels.c',
  'test_textures.c',
  'test_threads.c',
  'test_trace.c',
)
suite_sources += custom_target(input: 'language.cl', output: 'known_answers.c',
                               command: [embed, 'known_answers', '@OUTPUT@', '@INPUT@'])
suite_sources += custom_target(input: 'standard_headers.cu', output: 'standard_headers.c',
                               command: [embed, 'standard_headers', '@OUTPUT@', '@INPUT@'])
suite_sources += custom_target(input: 'halves.cl', output: 'half_answers.c',
                               command: [embed, 'half_answers', '@OUTPUT@', '@INPUT@'])
subdir('bundles')
suite_sources += stored_bundles

add_languages('cpp', native: false)
jansson = dependency('jansson', static: true, required: false)

# The suite is copied to other machines, so it takes dlgpu along and needs no C++ library.
suite = executable('suite', suite_sources,
  c_args: jansson.found() ? ['-DHAVE_JANSSON'] : [],
  cpp_args: ['-fno-exceptions', '-fno-rtti'],
  link_language: 'c',
  include_directories: public_includes,
  link_with: internals,
  dependencies: [cmocka, jansson, system, cc.find_library('m')])

test('suite on CUDA', suite, args: 'cuda', suite: 'behaviour', timeout: 600)
test('suite on OpenCL', suite, args: 'opencl', suite: 'behaviour', timeout: 600)
test('suite on Oclgrind', find_program('on-oclgrind'), args: [suite, 'opencl'], suite: 'behaviour',
     timeout: 600)

foreach language, compiler : {'c': cc, 'c++': meson.get_compiler('cpp')}
  test('host pointer does not compile as ' + language, find_program('host-pointer-does-not-compile'),
       args: [language, meson.project_source_root() / 'include', compiler.cmd_array()],
       suite: 'behaviour')
endforeach
