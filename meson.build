project('dlgpu', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'cpp_std=c++11', 'warning_level=3', 'buildtype=debugoptimized',
                    'default_library=both', 'werror=false'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wconversion', '-Wstrict-prototypes',
                             '-Wmissing-prototypes', '-Wvla', '-Wundef'),
  language: 'c')
# What the sources need, whatever a parent project has chosen for itself.
own_options = ['c_std=c11', 'unity=off']

subdir('src')
subdir('cc')
subdir('tools')
subdir('packaging')
if get_option('python')
  subdir('python')
endif
if get_option('extras') and not meson.is_subproject()
  subdir('examples')
  if host_system == 'linux'
    subdir('bench')
  endif
  subdir('tests')
endif
