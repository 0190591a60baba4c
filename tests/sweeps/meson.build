if not is_variable('fakes') or not cc.has_function('backtrace', prefix: '#include <execinfo.h>')
  message('The failure sweeps are left out: they need the fake drivers and glibc')
  subdir_done()
endif

wrapped = ['access', 'calloc', 'close', 'dlopen', 'fflush', 'fopen64', 'free', 'fseek', 'glob64', 'malloc',
           'mkdir', 'mkostemp64', 'open64', 'posix_memalign', 'pread64', 'pthread_create',
           'read', 'readlink', 'realloc', 'realpath', 'rename', 'stat64', 'unlink',
           'utimensat', 'write']
scenarios = files('test_bundles.c', 'test_compilers.c', 'test_devices.c', 'test_memory.c',
                  'test_programs.c', 'test_work.c')

swept = ['cuda', 'opencl']
host_code = []
if backends['host'] and is_variable('dlgpu_embed') # a cross build may lack that
  swept += 'host'
  scenarios += [files('test_host.c'), dlgpu_embed.process('add.cu')]
  host_code = static_library('swept-kernels', dlgpu_for_host.process('add.cu'), kwargs: dlgpu_host_library)
endif

fake_cublas = shared_library('cublas', 'fake_cublas.c', dependencies: fake_dep, soversion: 13)

# The arena is built again to give each block a chunk of its own, so that any of them can fail.
sweeps = executable('sweeps', scenarios, stored_bundles,
  files('faults.c', 'fixtures.c', 'heap.c', 'main.c', 'run.c', '../../src/base/arena.c'),
  c_args: ['-DBUILD_FOLDER="@0@"'.format(meson.project_build_root() / 'tests'),
           '-DDLG_LARGEST_CHUNK=1',
           '-DIS_SANITIZED=@0@'.format(get_option('b_sanitize') == 'none' ? 0 : 1)],
  link_with: host_code,
  dependencies: [cmocka, fake_dep, internals_dep],
  link_args: ['-Wl,-z,now', '-Wl,--wrap=' + ',--wrap='.join(wrapped)])

foreach driver : swept
  test('sweeps on ' + driver, sweeps, args: '*/' + driver, depends: [fakes, fake_cublas],
       suite: 'sweeps', timeout: 600)
endforeach

check_reach = find_program('check_reach.py')
test('sweeps make every public call', check_reach, args: 'api', suite: 'sweeps')
test('sweeps fail every call of libc', check_reach, args: ['libc', internals, wrapped],
     suite: 'sweeps')
