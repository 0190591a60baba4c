clang = find_program('clang', native: true, required: false)
clang_cl = ['--driver-mode=cl', '--target=x86_64-pc-windows-msvc', '/nologo', '/W4', '/WX',
            '-Wpedantic', '-Wgnu', '-Wconversion', '/permissive-', '/GS-', '/Zl', '/X',
            '/I' + meson.project_source_root() / 'include', '/I' + meson.current_source_dir()]

foreach language, options : {'c': ['/TC', '/std:c11'], 'cpp': ['/TP', '/std:c++14']}
  name = 'MSVC headers as ' + language
  if not clang.found()
    test(name, find_program('sh'), args: ['-c', 'echo This needs clang.; exit 77'], suite: 'loader')
    continue
  endif
  object = custom_target(input: 'user.c', output: language + '.obj', build_always_stale: true,
    command: [clang, clang_cl, options, '/c', '/Fo@OUTPUT@', '--', '@INPUT@'])
  test(name, executable('user-' + language, object, link_with: libdlgpu, link_language: 'c'),
       suite: 'loader', timeout: 300)
endforeach
