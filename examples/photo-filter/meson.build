filter_cl = custom_target(input: 'filter.cl', output: 'filter_cl.c',
                          command: [embed, 'filter_cl', '@OUTPUT@', '@INPUT@'])

photo_filter += executable('photo-filter',
  'main.c', 'device.c', 'picture.c', 'orientation.c', 'draw.c', 'stb.c', filter_cl,
  dependencies: [dlgpu_static_dep, common_dep])
