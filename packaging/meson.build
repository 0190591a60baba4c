# A program that exported a part of its static copy would mix it with another library's dlgpu.
hide_static = host_system == 'linux' ? ['-Wl,--exclude-libs,libdlgpu.a'] : []

# What a parent project finds. A cross build embeds kernels with the build machine's own command.
dlgpu_dep = declare_dependency(include_directories: public_includes,
  link_with: meson.is_subproject() ? library_of.get('static', libdlgpu) : libdlgpu,
  link_args: hide_static)
meson.override_dependency('dlgpu', dlgpu_dep)
if not meson.is_cross_build()
  meson.override_find_program('dlgpu', dlgpu_command)
endif
subdir('starter/dlgpu')
if meson.is_subproject()
  subdir_done()
endif

install_subdir('../include', install_dir: get_option('includedir'), strip_directory: true,
               install_tag: 'devel')
install_subdir('starter', install_dir: get_option('datadir') / 'dlgpu', install_tag: 'devel')
install_man('dlgpu.1')
import('pkgconfig').generate(libdlgpu,
  description: 'One API for GPU work on CUDA or OpenCL, found at run time',
  libraries: kind == 'static' ? hide_static : [],
  libraries_private: [hide_static, system],
  variables: {'command': '${prefix}' / get_option('bindir') / 'dlgpu'})
subdir('cmake')
