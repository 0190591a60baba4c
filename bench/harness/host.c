#include "harness/host.h"

#include "harness/check.h"

#include <stdlib.h>
#include <string.h>

/* A fresh source is the same words from a later start, a cache line on each time. */
enum { STARTS = 1024, WORDS_BETWEEN_STARTS = 16 };

struct host_memory host_open(size_t size) {
  size_t words = size / sizeof(uint32_t) + (size_t)STARTS * WORDS_BETWEEN_STARTS;
  struct host_memory host = {must_allocate(words * sizeof(uint32_t)), must_allocate(size), 0};
  for (size_t i = 0; i < words; i++)
    host.source[i] = (uint32_t)(i + 1) * 0x9e3779b1U; /* odd, so no two words are equal */
  memset(host.target, 0xa5, size);
  return host;
}

void host_close(struct host_memory *host) {
  free(host->source);
  free(host->target);
}

const uint32_t *host_fresh_source(struct host_memory *host) {
  return host->source + ++host->turn % STARTS * WORDS_BETWEEN_STARTS;
}
