/* The measurements, a file for each family. */
#ifndef BENCH_FAMILIES_H
#define BENCH_FAMILIES_H

#include "harness/host.h"
#include "harness/race.h"
#include "harness/report.h"
#include "sides/side.h"

struct bench {
  const dlgpu_device *device;
  bool is_quick;
  size_t large; /* bytes: 1 GiB, or less in a quick run or on a small device */
  struct rig rig;
  /* Made on first need, by the functions below. */
  struct host_memory host;
  struct side peer;
  bool has_tried_peer;
};

/* `large` bytes each way. */
struct host_memory *bench_host(struct bench *bench);

/* libgpuarray, or NULL if it does not work here. */
struct side *bench_peer(struct bench *bench);

/* Most targets are set for a GPU with memory of its own; elsewhere this gives none. */
struct target on_gpu(const struct bench *bench, struct target wanted);

void measure_launch(struct bench *bench);
void measure_graph(struct bench *bench);
void measure_threads(struct bench *bench);
void measure_pool(struct bench *bench);
void measure_copy(struct bench *bench);
void measure_sweep(struct bench *bench);
void measure_tuning(struct bench *bench);
void measure_job(struct bench *bench);
void measure_array(struct bench *bench);
void measure_cache(struct bench *bench);
void measure_available(struct bench *bench);

/* The tasks of child processes. Each returns the number that its parent reads. */
double try_peer(const char *selector, const char *unused);
double time_first_build(const char *selector, const char *salt);
double time_cached_build(const char *selector, const char *salt);
double time_available(const char *cuda_library, const char *opencl_library);

#endif
