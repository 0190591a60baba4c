project('starter', 'c', meson_version: '>= 1.0')

subdir('dlgpu')
on_host = static_library('on-host', dlgpu_for_host.process('apply.cl'), kwargs: dlgpu_host_library)
executable('starter', 'main.c', dlgpu_embed.process('apply.cl'), link_with: on_host,
           dependencies: dlgpu_dep, install: true)
