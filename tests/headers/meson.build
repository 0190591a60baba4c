if pytest.found()
  test('headers', pytest,
    args: ['-q', '-p', 'no:cacheprovider', '--color=no', '--tb=short', files('test_headers.py')],
    env: {'DLGPU': dlgpu_command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'},
    depends: dlgpu_command,
    timeout: 300)
else
  test('headers', find_program('sh'), args: ['-c', 'echo This needs pytest.; exit 77'])
endif
