/* Random work of every kind on several threads, which share one context, its pool, some streams and
 * a kernel. Every value that the device makes is checked on the host, but late, so that the queues
 * stay deep: a block that is reused early shows as a wrong word. A failure ends the process. */
#ifndef MIX_H
#define MIX_H

#include <dlgpu.h>

#define ADD_SOURCE                                                                       \
  "kernel void add(global uint *to, global const uint *from, uint amount, uint count) {" \
  "  if (get_global_id(0) < count) to[get_global_id(0)] = from[get_global_id(0)] + amount; }\n"

typedef struct mix {
  dlgpu_context *context;
  /* Makes a program with the kernel of ADD_SOURCE. */
  dlgpu_status (*make_program)(dlgpu_context *context, dlgpu_program **out);
  size_t threads;
  size_t calls; /* to make in all, not counting those named _destroy */
  /* What drivers are slow at is done this many times less often than the rest. */
  unsigned rarity;
  unsigned short seed;
} mix;

typedef struct mix_totals {
  size_t calls, checked_blocks, allocations;
} mix_totals;

/* Releases all that it made, and adds to the totals. */
void run_mix(const mix *plan, mix_totals *totals);

/* Ends the process unless the status is DLGPU_OK. */
void must(dlgpu_status status);

#endif
