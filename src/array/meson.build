sources += files('array.c', 'arithmetic.c', 'kernels.c', 'on_host.c',
                 'gemm.c', 'gemm_launch.c', 'gemm_libraries.c', 'gemm_on_host.c', 'gemm_split.c')
texts += {
  'dlg_axpy_kernels': files('axpy.cl'),
  'dlg_gemm_kernels': files('gemm.cl'),
  'dlg_sum_kernels': files('sum.cl'),
  'dlg_array_ptx': files('kernels.ptx')}
