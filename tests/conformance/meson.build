# scripts/piglit runs it. Linked statically, so that it can be copied to another machine.
executable('piglit', 'piglit.c', 'piglit_file.c',
  include_directories: public_includes,
  link_with: internals,
  dependencies: [system, cc.find_library('m')],
  build_by_default: false)

host_cuda = custom_target(input: 'host_cuda.hpp', output: 'host_cuda.c',
                          command: [embed, 'host_cuda', '@OUTPUT@', '@INPUT@'])
corners = custom_target(input: 'corners.cl', output: 'corners.c',
                        command: [embed, 'corners', '@OUTPUT@', '@INPUT@'])
test('expressions',
  executable('test_expressions', 'test_expressions.c', 'generator.c', host_cuda, corners,
    include_directories: public_includes,
    link_with: internals,
    dependencies: [cmocka, system]),
  timeout: 120)
