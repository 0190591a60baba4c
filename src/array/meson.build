sources += files('array.c', 'arithmetic.c', 'kernels.c')
foreach name : ['axpy', 'sum']
  sources += custom_target(input: name + '.cl', output: 'dlg_@0@_kernels.c'.format(name),
                           command: [embed, 'dlg_@0@_kernels'.format(name), '@OUTPUT@', '@INPUT@'])
endforeach

stored_ptx = find_program('stored_ptx.py')
packed_ptx = custom_target(output: 'kernels.ptx.packed', depend_files: 'kernels.ptx',
                           command: [stored_ptx, 'pack', '@OUTPUT@'])
sources += custom_target(input: packed_ptx, output: 'dlg_packed_ptx.c',
                         command: [embed, '--binary', 'dlg_packed_ptx', '@OUTPUT@', '@INPUT@'])
