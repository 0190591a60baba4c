sources += files('array.c', 'arithmetic.c', 'kernels.c', 'on_host.c')
texts += {
  'dlg_axpy_kernels': files('axpy.cl'),
  'dlg_sum_kernels': files('sum.cl'),
  'dlg_array_ptx': files('kernels.ptx')}
