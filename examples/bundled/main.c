/* Counts primes with a kernel that was compiled when this program was built, so that it runs on a
 * machine with a driver and nothing else. */
#include "../example.h"

#include "primes.h" /* made from primes.cl: see meson.build */

enum { LIMIT = 1000000, PRIMES_BELOW_LIMIT = 78498 };

static dlgpu_status load_on(const char *selector, dlgpu_context **context,
                            dlgpu_program **program) {
  dlgpu_status status = dlgpu_context_create(selector, context);
  if (status == DLGPU_OK) status = dlgpu_program_load(*context, primes, primes_size, program);
  if (status != DLGPU_OK) dlgpu_context_destroy(*context);
  return status;
}

int main(int argc, char **argv) {
  /* CUDA comes first even without NVRTC. If its driver is too old, OpenCL builds the source. */
  dlgpu_context *context;
  dlgpu_program *program = NULL;
  if (argc > 1)
    check(load_on(argv[1], &context, &program));
  else if (load_on("cuda", &context, &program) != DLGPU_OK)
    check(load_on("opencl,host", &context, &program));
  const dlgpu_device *device = dlgpu_context_device(context);
  printf("Running on %s through %s\n", device->name, dlgpu_backend_get(device->backend)->name);

  dlgpu_kernel *mark_primes;
  check(dlgpu_kernel_create(program, "mark_primes", &mark_primes));

  dlgpu_stream *stream = dlgpu_context_stream(context);
  dlgpu_array flags;
  uint64_t count;
  check(dlgpu_array_create(stream, DLGPU_U8, LIMIT, &flags));
  check(DLGPU_LAUNCH(stream, mark_primes, dlgpu_cover(LIMIT, 1, 1), flags.length, flags.mem));
  check(dlgpu_array_sum(stream, flags, &count));
  printf("There are %llu primes below %d\n", (unsigned long long)count, LIMIT);

  dlgpu_free(flags.mem);
  dlgpu_kernel_destroy(mark_primes);
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(context);
  return count == PRIMES_BELOW_LIMIT ? EXIT_SUCCESS : EXIT_FAILURE;
}
