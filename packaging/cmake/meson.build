fs = import('fs')
cmake_folder = get_option('libdir') / 'cmake/dlgpu'

facts = configuration_data({
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_SIZE': cc.sizeof('void *'),
  'BINDIR': get_option('bindir'),
  'INCLUDEDIR': get_option('includedir'),
  'LIBDIR': get_option('libdir'),
  'HIDE_STATIC': ' '.join(hide_static),
  'COMMAND': fs.name(dlgpu_command.full_path()),
})
foreach each : ['shared', 'static']
  facts.set(each.to_upper(), each in library_of ? fs.name(library_of[each].full_path()) : '')
endforeach

import('cmake').configure_package_config_file(name: 'dlgpu', input: 'dlgpuConfig.cmake.in',
                                              configuration: facts, install_dir: cmake_folder)
# Meson's own maker of version files would need CMake to be installed.
configure_file(input: 'dlgpuConfigVersion.cmake.in', output: '@BASENAME@', configuration: facts,
               format: 'cmake@', install_dir: cmake_folder, install_tag: 'devel')
install_data('dlgpuEmbed.cmake', install_dir: cmake_folder, install_tag: 'devel')
