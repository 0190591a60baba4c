# dlgpu for a Meson project, whether it is installed or a subproject. Copy this file to
# dlgpu/meson.build in your project, and:
#
#   subdir('dlgpu')
#   executable('app', 'main.c', dlgpu_embed.process('blur.cl'), dependencies: dlgpu_dep)
#
# main.c then includes "blur.cl.h", which defines the bundle blur_cl and blur_cl_size. Give options
# of `dlgpu compile` as process('blur.cl', extra_args: ['--target', 'bundle:sm_90', '-DTILE=16']).
dlgpu_dep = dependency('dlgpu')

dlgpu_embedder = find_program(
  meson.is_cross_build() ? 'dlgpu' : dlgpu_dep.get_variable('command', default_value: 'dlgpu'),
  native: meson.is_cross_build(), required: false)
if dlgpu_embedder.found()
  dlgpu_embed = generator(dlgpu_embedder,
    arguments: ['compile', '@INPUT@', '@EXTRA_ARGS@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@'],
    output: '@PLAINNAME@.h',
    depfile: '@PLAINNAME@.d')
else
  message('There is no dlgpu_embed: it needs a dlgpu command that runs on this machine')
endif
