/* Usage: soak SELECTOR [CALLS [THREADS]]
 * Runs the mix, by default a million calls on four threads, and after each tenth of it prints what
 * the process and the device hold. Once the driver has warmed up, no column of memory should grow.
 * The device's is that of the whole card, so other processes show in it. */
#include "mix.h"

#include "../../tools/common/stopwatch.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 10, RARITY = 50 };

static dlgpu_status build(dlgpu_context *context, dlgpu_program **out) {
  return dlgpu_program_build(context, &(dlgpu_source){.name = "add.cl", .text = ADD_SOURCE}, out);
}

static size_t process_figure(const char *name) {
  FILE *status = fopen("/proc/self/status", "r");
  char line[256];
  size_t figure = 0;
  while (status && fgets(line, sizeof line, status))
    if (!strncmp(line, name, strlen(name))) figure = strtoul(line + strlen(name), NULL, 10);
  if (status) fclose(status);
  return figure;
}

/* Unlike resident memory, this is exact. 0 where the C library does not tell. */
static size_t heap_bytes(void) {
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  return 0;
#endif
}

static size_t device_figure(dlgpu_context *context, dlgpu_memory_stat stat) {
  uint64_t bytes;
  must(dlgpu_memory_query(context, stat, &bytes));
  return (size_t)bytes;
}

/* OpenCL cannot tell what a device holds, but CUDA can if it has the same card. NULL if neither. */
static dlgpu_context *open_gauge(const dlgpu_device *device) {
  char selector[128];
  dlgpu_context *gauge;
  snprintf(selector, sizeof selector, "cuda:uuid=%s", device->uuid);
  if (dlgpu_context_create(selector, &gauge) != DLGPU_OK)
    puts("No driver tells this device's memory: that column has only what dlgpu holds.");
  return gauge;
}

static void print_row(dlgpu_context *context, dlgpu_context *gauge, const mix_totals *totals,
                      double seconds) {
  size_t pooled = device_figure(context, DLGPU_MEMORY_POOLED);
  must(dlgpu_memory_trim(context));
  size_t device = (size_t)dlgpu_context_device(gauge)->total_memory -
                  device_figure(gauge, DLGPU_MEMORY_DEVICE_FREE);
  printf("%9zu %9zu %8.1f %12zu %9zu %11zu %11zu %8zu\n", totals->calls, totals->checked_blocks,
         seconds, process_figure("VmRSS:"), heap_bytes() >> 10, device >> 10, pooled >> 10,
         process_figure("Threads:"));
  fflush(stdout);
}

int main(int argc, char **argv) {
  mix plan = {.make_program = build,
              .calls = (argc > 2 ? strtoul(argv[2], NULL, 10) : 1000000) / ROUNDS,
              .threads = argc > 3 ? strtoul(argv[3], NULL, 10) : 4,
              .rarity = RARITY};
  if (argc < 2 || !plan.calls || !plan.threads) {
    fputs("Usage: soak SELECTOR [CALLS [THREADS]]\n", stderr);
    return 2;
  }
  if (dlgpu_context_create(argv[1], &plan.context) != DLGPU_OK) {
    printf("Skipped: %s\n", dlgpu_last_error());
    return 77;
  }
  printf("%s, %zu threads\n", dlgpu_context_device(plan.context)->name, plan.threads);
  dlgpu_context *gauge = open_gauge(dlgpu_context_device(plan.context));
  puts("    calls   checked  seconds resident KiB  heap KiB  device KiB  pooled KiB  threads");
  mix_totals totals = {0};
  double start = seconds_now();
  for (plan.seed = 1; plan.seed <= ROUNDS; plan.seed++) {
    run_mix(&plan, &totals);
    print_row(plan.context, gauge ? gauge : plan.context, &totals, seconds_now() - start);
  }
  size_t in_use = device_figure(plan.context, DLGPU_MEMORY_IN_USE);
  printf("Every result was right, and %zu bytes are still allocated.\n", in_use);
  dlgpu_context_destroy(gauge);
  dlgpu_context_destroy(plan.context);
  return in_use ? EXIT_FAILURE : EXIT_SUCCESS;
}
