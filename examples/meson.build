small_examples = []
foreach name : ['saxpy', 'keep-alive', 'matmul']
  small_examples += executable(name, name + '.c', dependencies: dlgpu_static_dep)
endforeach
# These run the command as it is built.
if not meson.is_cross_build()
  subdir('bundled')
  bundle = generator(dlgpu_command, output: '@PLAINNAME@.h',
    arguments: ['compile', '@INPUT@', '-o', '@OUTPUT@'])
  small_examples += executable('pipeline', 'pipeline.c', bundle.process('pipeline.cl'),
    dependencies: dlgpu_static_dep)
  if add_languages('cpp', native: false, required: false)
    small_examples += executable('nbody', 'nbody.cpp', bundle.process('nbody.cu'),
      dependencies: dlgpu_static_dep, override_options: ['cpp_std=c++17'])
  endif
endif

heat = []
mpi = dependency('mpi', language: 'c', required: false, include_type: 'system')
# The system's MPI is found even for a compiler that cannot link to it.
if mpi.found() and cc.has_function('MPI_Init', prefix: '#include <mpi.h>', dependencies: mpi)
  heat += executable('heat', 'heat.c',
    dependencies: [dlgpu_static_dep, mpi, cc.find_library('m', required: false)])
endif

photo_filter = []
if cc.has_header('stb/stb_image.h')
  subdir('photo-filter')
endif
