# Here the starter meets the warnings and the linters; `run` builds it as its users do.
if not meson.is_cross_build()
  executable('starter', '../../packaging/starter/main.c',
    dlgpu_embed.process('../../packaging/starter/apply.cl'),
    link_with: static_library('starter-on-host', kwargs: dlgpu_host_library,
                              sources: dlgpu_for_host.process('../../packaging/starter/apply.cl')),
    dependencies: dlgpu_static_dep)
endif
