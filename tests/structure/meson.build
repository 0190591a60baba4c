# The records in abi/ are of such a library; another compiler describes the same types otherwise.
has_abi = (is_variable('shared_dlgpu') and get_option('debug') and cc.get_id() == 'gcc' and
           host_system == 'linux' and host_machine.cpu_family() == 'x86_64')

foreach topic : pytest.found() ? ['interface', 'layout', 'manual'] : []
  test(topic, pytest,
    args: ['-q', '-p', 'no:cacheprovider', '--color=no', '--tb=short',
           files('test_@0@.py'.format(topic))],
    env: {'ABI_LIBRARY': has_abi ? shared_dlgpu.full_path() : '', 'PYTHONDONTWRITEBYTECODE': '1'},
    depends: has_abi ? shared_dlgpu : [],
    suite: 'structure',
    timeout: 300)
endforeach
