small_examples = []
foreach name : ['saxpy', 'keep-alive', 'matmul']
  small_examples += executable(name, name + '.c', dependencies: dlgpu_static_dep)
endforeach

photo_filter = []
if cc.has_header('stb/stb_image.h')
  subdir('photo-filter')
endif
