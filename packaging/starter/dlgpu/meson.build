# dlgpu for a Meson project, whether it is installed or a subproject. Copy this folder into the
# project, and:
#
#   subdir('dlgpu')
#   executable('app', 'main.c', dlgpu_embed.process('blur.cl'), dependencies: dlgpu_dep)
#
# main.c then includes "blur.cl.h", which defines the bundle blur_cl and blur_cl_size. Give options
# of `dlgpu compile` as process('blur.cl', extra_args: ['--target', 'bundle:sm_90', '-DTILE=16']).
#
# To run on the host with no compiler there, link with this too, and give both the same options:
#
#   static_library('on-host', dlgpu_for_host.process('blur.cl'), kwargs: dlgpu_host_library)
#
# It defines `const dlgpu_host_code blur_cl_host`, for dlgpu_program_load_with.
dlgpu_dep = dependency('dlgpu')
dlgpu_host_library = {
  'c_args': ['-std=gnu11', '-O3', '-w', '-fno-fast-math', '-ffp-contract=off', '-fno-strict-aliasing',
             '-fno-math-errno', '-fno-trapping-math', '-DDLGPU_HOST_FLAGS'],
  'dependencies': meson.get_compiler('c').find_library('m', required: false),
  'override_options': ['werror=false']}

if meson.is_cross_build()
  dlgpu_embedder = find_program('dlgpu', native: true, required: false)
else
  # pkg-config puts a backslash before each space.
  dlgpu_embedder = find_program(
    dlgpu_dep.get_variable('command', default_value: 'dlgpu').replace('\\ ', ' '), 'dlgpu',
    required: false)
endif
if dlgpu_embedder.found()
  dlgpu_embed = generator(dlgpu_embedder,
    arguments: ['compile', '@INPUT@', '@EXTRA_ARGS@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@',
                '--depfile-for', 'ninja'],
    output: '@PLAINNAME@.h',
    depfile: '@PLAINNAME@.d')
  dlgpu_for_host = generator(dlgpu_embedder,
    arguments: ['compile', '@INPUT@', '--target', 'host', '@EXTRA_ARGS@', '-o', '@OUTPUT@',
                '--depfile', '@DEPFILE@', '--depfile-for', 'ninja'],
    output: '@PLAINNAME@.host.c',
    depfile: '@PLAINNAME@.host.d')
else
  message('There is no dlgpu_embed: it needs a dlgpu command that runs on this machine')
endif
