project('starter', 'c', meson_version: '>= 1.0')

subdir('dlgpu')
executable('starter', 'main.c', dlgpu_embed.process('apply.cl'), dependencies: dlgpu_dep,
           install: true)
