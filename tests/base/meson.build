test('base', executable('test_base', 'test_base.c', dependencies: [internals_dep, cmocka]))

every_system = files('../../src/base/places/linux.c', '../../src/base/places/macos.c',
                     '../../src/base/places/windows.c')
test('places', executable('test_places', 'test_places.c', every_system,
                          dependencies: [internals_dep, cmocka]))
