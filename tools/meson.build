# The command and the examples are single files that need only libc, whatever default_library is.
dlgpu_static_dep = declare_dependency(link_with: internals, include_directories: public_includes,
                                      dependencies: system)
# What the command and photo-filter share.
common_dep = declare_dependency(sources: files('common/files.c'), include_directories: 'common')

dlgpu_command = executable('dlgpu',
  'main.c', 'command.c', 'info.c', 'compile.c', 'generated.c', 'inspect.c', 'cache.c', 'bench.c',
  'workloads.c', 'json.c',
  'check.c', 'known_answers.c', 'survey.c', 'jobs.c', 'scraps.c', 'posix/system.c',
  dependencies: [dlgpu_static_dep, common_dep],
  override_options: own_options,
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject())
