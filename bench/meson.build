# The comparison counts heap allocations by wrapping them at link time (harness/heap.c).
wrap_heap = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'posix_memalign']
  wrap_heap += '-Wl,--wrap=' + name
endforeach

if host_machine.system() == 'linux' and cc.has_header('CL/cl.h')
  compare = executable('compare',
    'compare.c',
    'families/array.c', 'families/copy.c', 'families/families.c', 'families/graph.c',
    'families/job.c', 'families/launch.c', 'families/pool.c', 'families/startup.c',
    'families/threads.c',
    'harness/check.c', 'harness/heap.c', 'harness/host.c', 'harness/process.c', 'harness/race.c',
    'harness/report.c',
    'sides/cuda.c', 'sides/gpuarray.c', 'sides/opencl.c', 'sides/ours.c', 'sides/side.c',
    'sides/tally.c',
    dependencies: internals_dep,
    link_args: wrap_heap)

  # It fails on a wrong result, and never on a time.
  test('compare', compare, args: ['opencl:cpu', '--quick'], suite: 'bench', timeout: 300)
endif

translation_sources = ['translation.c', 'kernel_times.c']
foreach suffix : ['cl', 'cu']
  translation_sources += custom_target(
    input: 'translation.' + suffix, output: 'translation_@0@.c'.format(suffix),
    command: [embed, 'translation_' + suffix, '@OUTPUT@', '@INPUT@'])
endforeach
executable('translation', translation_sources, dependencies: internals_dep)

host_kernels = custom_target(input: 'host/kernels.cu', output: 'host_kernels.c',
                             command: [embed, 'host_kernels', '@OUTPUT@', '@INPUT@'])
executable('two_drivers', 'two_drivers.c', 'kernel_times.c', host_kernels,
           dependencies: internals_dep)

executable('gemm', 'gemm.c', dependencies: internals_dep)

executable('scale', 'scale.c', dependencies: [internals_dep, dependency('threads')])

# Linked to the shared library where there is one, so that it can time an older release too.
openmp = dependency('openmp', required: false)
if openmp.found() and cc.has_argument('-march=native')
  executable('on_host', 'host/main.c', 'host/loops.c', host_kernels,
    c_args: ['-march=native', '-ffp-contract=fast'],
    override_options: ['optimization=3'],
    include_directories: public_includes,
    link_with: libdlgpu,
    dependencies: [openmp, cc.find_library('m')])
endif
