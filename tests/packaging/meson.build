# Here the starter meets the warnings and the linters; `run` builds it as its users do.
if not meson.is_cross_build()
  executable('starter', '../../packaging/starter/main.c',
    dlgpu_embed.process('../../packaging/starter/apply.cl'),
    include_directories: '../../packaging/starter',
    dependencies: dlgpu_static_dep)
endif
