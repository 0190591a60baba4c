/* What the families share. */
#include "families/families.h"

#include "harness/process.h"
#include "sides/tally.h"

#include <stdio.h>

struct host_memory *bench_host(struct bench *bench) {
  if (!bench->host.source) bench->host = host_open(bench->large);
  return &bench->host;
}

double try_peer(const char *selector, const char *unused) {
  (void)unused;
  dlgpu_context *context;
  must(dlgpu_context_create(selector, &context));
  struct side peer = side_open(&GPUARRAY, NULL, dlgpu_context_stream(context));
  struct tally tally = tally_open(&peer);
  tally_launch(&tally, 3, 1);
  peer.api->wait(&peer);
  tally_close(&tally);
  side_close(&peer);
  dlgpu_context_destroy(context);
  return 0;
}

/* libgpuarray is older than most drivers, so a child tries it first and takes any crash. */
struct side *bench_peer(struct bench *bench) {
  if (!bench->has_tried_peer) {
    bench->has_tried_peer = true;
    double ignored;
    if (run_child("peer", bench->device->selector, "", &ignored))
      bench->peer = side_open(&GPUARRAY, NULL, bench->rig.ours.stream);
    else
      puts("(libgpuarray does not work here, so its rows are left out)");
  }
  return bench->peer.api ? &bench->peer : NULL;
}

struct target on_gpu(const struct bench *bench, struct target wanted) {
  bool is_discrete = bench->device->type == DLGPU_DEVICE_GPU && !bench->device->is_integrated;
  return is_discrete ? wanted : (struct target){0};
}
