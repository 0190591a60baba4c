test('base', executable('test_base', 'test_base.c', dependencies: [internals_dep, cmocka]))

every_system = files('../../src/base/places/linux.c', '../../src/base/places/macos.c',
                     '../../src/base/places/windows.c')
test('places', executable('test_places', 'test_places.c', every_system,
                          dependencies: [internals_dep, cmocka]))

ptx_in_the_tree = custom_target(input: '../../src/array/kernels.ptx', output: 'ptx_in_the_tree.c',
                                command: [embed, 'ptx_in_the_tree', '@OUTPUT@', '@INPUT@'])
test('packed PTX', executable('test_packed_ptx', 'test_packed_ptx.c', ptx_in_the_tree,
                              dependencies: [internals_dep, cmocka]))
