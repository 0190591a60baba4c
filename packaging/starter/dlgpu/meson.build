# dlgpu for a Meson project, whether it is installed or a subproject. Copy this folder into the
# project, and:
#
#   subdir('dlgpu')
#   executable('app', 'main.c', dlgpu_embed.process('blur.cl'), dependencies: dlgpu_dep)
#
# main.c then includes "blur.cl.h", which defines the bundle blur_cl and blur_cl_size. Give options
# of `dlgpu compile` as process('blur.cl', extra_args: ['--target', 'bundle:sm_90', '-DTILE=16']).
dlgpu_dep = dependency('dlgpu')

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
else
  message('There is no dlgpu_embed: it needs a dlgpu command that runs on this machine')
endif
