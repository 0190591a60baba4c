/* What a new process pays: for a build, and for hearing that there is no GPU. Each sample is a
 * child process that times the one call. */
#include "families/families.h"

#include "harness/process.h"
#include "sides/tally.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double must_run_child(const char *task, const char *first, const char *second) {
  double seconds;
  if (!run_child(task, first, second, &seconds)) fail("the %s child failed", task);
  return seconds;
}

/* ---- Builds ---- */

static double time_build(const char *selector, const char *salt, bool should_hit) {
  dlgpu_context *context;
  must(dlgpu_context_create(selector, &context));
  double seconds;
  dlgpu_program *program = kernel_build(context, (uint32_t)strtoul(salt, NULL, 10), &seconds);
  uint64_t hits;
  must(dlgpu_cache_query(DLGPU_CACHE_HITS, &hits));
  if ((hits > 0) != should_hit)
    fail("the build %s from the kernel cache", should_hit ? "did not come" : "came");

  struct side ours = side_open(&OURS, program, dlgpu_context_stream(context));
  struct tally tally = tally_open(&ours);
  tally_launch(&tally, 1, 0);
  tally_close(&tally);
  side_close(&ours);
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(context);
  return seconds;
}

double time_first_build(const char *selector, const char *salt) {
  return time_build(selector, salt, false);
}

double time_cached_build(const char *selector, const char *salt) {
  return time_build(selector, salt, true);
}

void measure_cache(struct bench *bench) {
  const dlgpu_device *device = bench->device;
  double first[3], cached[COUNT(first)];
  size_t rounds = bench->is_quick ? 1 : COUNT(first);
  for (size_t i = 0; i < rounds; i++) {
    char salt[16]; /* code that no driver has seen, so that no cache of theirs helps */
    snprintf(salt, sizeof salt, "%u", (uint32_t)((size_t)time(NULL) * COUNT(first) + i));
    renew_kernel_cache();
    first[i] = must_run_child("first-build", device->selector, salt);
    cached[i] = must_run_child("cached-build", device->selector, salt);
  }
  bool has_target = device->backend == DLGPU_BACKEND_CUDA || device->type == DLGPU_DEVICE_CPU;
  double seconds = median(cached, rounds);
  report((struct row){seconds, median(first, rounds), "the first build",
                      .target = {has_target ? SPEED_AT_LEAST : NO_TARGET, .bound = 20}},
         "Cached build in a new process");
  report((struct row){seconds, .target = {VALUE_AT_MOST, .bound = 1e-3, .is_aim = true}},
         "Cached build in a new process");
}

/* ---- No driver ---- */

double time_available(const char *cuda_library, const char *opencl_library) {
  if (*cuda_library) setenv("DLGPU_CUDA_LIBRARY", cuda_library, 1);
  if (*opencl_library) setenv("DLGPU_OPENCL_LIBRARY", opencl_library, 1);
  double start = now();
  bool is_available = dlgpu_available("auto");
  double seconds = now() - start;
  if (is_available) fail("a device was found though every driver was hidden");
  return seconds;
}

/* A driver that is absent is searched for in earnest. One that is present has to be hidden, which
 * also cuts that search short. */
static const char *library_hiding(dlgpu_backend backend) {
  return dlgpu_backend_get(backend)->loaded ? "/nonexistent/driver.so" : "";
}

static double sample_available(void *state) {
  (void)state;
  return must_run_child("available", library_hiding(DLGPU_BACKEND_CUDA),
                        library_hiding(DLGPU_BACKEND_OPENCL));
}

void measure_available(struct bench *bench) {
  (void)bench;
  struct runner asking = {.sample = sample_available};
  race(&asking, 1, (struct effort){.rounds = 21});
  report((struct row){asking.seconds, .target = {VALUE_AT_MOST, .bound = 2e-3}},
         "dlgpu_available with no driver");
}
