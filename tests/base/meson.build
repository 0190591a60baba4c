test('base', executable('test_base', 'test_base.c', dependencies: [internals_dep, cmocka]))

every_system = files('../../src/base/places/linux.c', '../../src/base/places/macos.c',
                     '../../src/base/places/windows.c')
test('places', executable('test_places', 'test_places.c', every_system,
                          dependencies: [internals_dep, cmocka]))

sample = files('../../src/array/axpy.cl', '../../src/array/sum.cl', '../../src/nvrtc/probe.cuh',
               '../../src/lang/opencl/dlgpu_device.cl', '../../src/lang/opencl/standard_macros.cl',
               '../suite/language.cl')
embedded = []
foreach name, inputs : {'plain_ptx': '../../src/array/kernels.ptx', 'plain_sample': sample,
                        'packed_sample': sample}
  embedded += custom_target(input: inputs, output: name + '.c',
    command: [embed, name.startswith('packed') ? '--packed' : [], name, '@OUTPUT@', '@INPUT@'])
endforeach
test('packed texts', executable('test_packed', 'test_packed.c', embedded,
                                dependencies: [internals_dep, cmocka]))
