test('base', executable('test_base', 'test_base.c', dependencies: [internals_dep, cmocka]))
