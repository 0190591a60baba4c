# pyproject.toml installs only what has the tags of these two and of the command.
python = import('python').find_installation(pure: false)

# It has a copy of the library, which no other copy in the process may stand in for.
python.extension_module('_core',
  'core/calls.c', 'core/cuda.c', 'core/devices.c', 'core/dlpack.c', 'core/handles.c', 'core/launch.c',
  'core/memory.c', 'core/module.c', 'core/programs.c', 'core/release.c', 'core/streams.c',
  dependencies: dlgpu_static_dep,
  link_args: host_system == 'linux' ? ['-Wl,--exclude-libs,ALL'] : [],
  limited_api: '3.11',
  subdir: 'dlgpu',
  install: true,
  install_tag: 'python-runtime')

install_subdir('dlgpu', install_dir: python.get_install_dir(), exclude_directories: '__pycache__',
               install_tag: 'python-runtime')
