sources += files('array.c', 'arithmetic.c')
foreach name : ['axpy', 'sum']
  sources += custom_target(input: name + '.cl', output: 'dlg_@0@_kernels.c'.format(name),
                           command: [embed, 'dlg_@0@_kernels'.format(name), '@OUTPUT@', '@INPUT@'])
endforeach
