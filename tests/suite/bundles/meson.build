# Users keep their bundles, so these files must load for good and are never made anew. NVRTC 11.8
# made them with `--target bundle:compute_50,sm_90`: portable.cl with `-DBIAS=100`, and native.cu
# with `--std=c++17 --instance 'add_table<7>'`. recursive.cu also has a cubin for sm_80.
stored_bundles = []
foreach name : ['portable', 'native', 'recursive']
  stored_bundles += custom_target(input: name + '-v1.dlgpu', output: name + '_v1.c',
                                  command: [embed, '--binary', name + '_v1', '@OUTPUT@', '@INPUT@'])
endforeach
stored_bundles += custom_target(input: 'recursive.cu', output: 'recursive_source.c',
                                command: [embed, 'recursive_source', '@OUTPUT@', '@INPUT@'])
