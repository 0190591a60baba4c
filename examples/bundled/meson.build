primes = custom_target(input: 'primes.cl', output: 'primes.h', depfile: 'primes.d',
  command: [dlgpu_command, 'compile', '@INPUT@', '--target', 'bundle', '-o', '@OUTPUT@',
            '--depfile', '@DEPFILE@'])
small_examples += executable('bundled', 'main.c', primes, dependencies: dlgpu_static_dep)
