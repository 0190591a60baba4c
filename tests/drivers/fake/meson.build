fake_includes = [include_directories('..'), internal_includes]

fake_common = shared_library('fake-common',
  files('common/calls.c', 'common/command.c', 'common/objects.c', 'common/queue.c'),
  include_directories: fake_includes,
  dependencies: posix_dep)
fake_dep = declare_dependency(link_with: fake_common, include_directories: fake_includes,
                              dependencies: posix_dep)

# For a program with ../support.c, which says why.
is_glibc = cc.get_define('__GLIBC__', prefix: '#include <stdio.h>') != ''
hiding_symbols = declare_dependency(link_args: is_glibc ? [] : '-Wl,--wrap=dlg_library_symbol')

fake_sources = {
  'cuda': files('cuda/array.c', 'cuda/device.c',
                'cuda/exports.c', 'cuda/graph.c', 'cuda/image.c', 'cuda/memory.c',
                'cuda/program.c', 'cuda/stream.c'),
  'opencl': files('opencl/device.c', 'opencl/exports.c', 'opencl/handles.c', 'opencl/image.c',
                  'opencl/launch.c',
                  'opencl/memory.c', 'opencl/program.c', 'opencl/shared.c',
                  'opencl/source.c', 'opencl/stream.c'),
  'nvrtc': files('nvrtc.c'),
}

fakes = []
foreach name, fake_files : fake_sources
  fakes += shared_library('fake-' + name, fake_files,
    dependencies: fake_dep,
    gnu_symbol_visibility: 'hidden')
endforeach
