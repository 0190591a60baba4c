/* Ordinary memory to copy from and to. Every page has been written, since untouched ones all read
 * from one page of zeros, and fault when they are first written. */
#ifndef BENCH_HOST_H
#define BENCH_HOST_H

#include <stddef.h>
#include <stdint.h>

struct host_memory {
  uint32_t *source, *target;
  size_t turn;
};

struct host_memory host_open(size_t size);
void host_close(struct host_memory *host);

/* `size` bytes whose every word differs from what the last calls gave, so that the leavings of an
 * earlier copy never pass for the result of a new one. */
const uint32_t *host_fresh_source(struct host_memory *host);

#endif
