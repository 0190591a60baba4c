# The command and the examples are single files that need only libc, whatever default_library is.
dlgpu_static_dep = declare_dependency(link_with: internals, include_directories: public_includes,
                                      dependencies: system)
# What the command and photo-filter share.
if host_system == 'windows'
  manifest = import('windows').compile_resources('windows/utf8.rc',
    depend_files: 'windows/utf8.manifest', include_directories: include_directories('windows'))
  common_dep = declare_dependency(sources: [files('windows/files.c'), manifest],
    include_directories: 'common',
    compile_args: '-Wno-float-conversion') # MinGW's isfinite draws it
  system_source = 'windows/system.c'
else
  common_dep = declare_dependency(sources: files('common/files.c'), include_directories: 'common')
  system_source = ['posix/system.c', 'posix/places.c']
endif

dlgpu_command = executable('dlgpu',
  'main.c', 'command.c', 'info.c', 'inspect.c', 'cache.c', 'bench.c', 'workloads.c', 'json.c',
  'compile.c', 'compile_request.c', 'depfile.c', 'generated.c',
  'check.c', 'known_answers.c', 'hazards.c', 'trials.c',
  'survey.c', 'jobs.c', 'scraps.c', system_source,
  dependencies: [dlgpu_static_dep, common_dep, cc_command_dep],
  override_options: own_options,
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject())
