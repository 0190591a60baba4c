/* Failing host allocations, and finding leaks: a leak checker's exit would take far longer than the
 * run. What the library keeps for the life of the process is reachable from its static data. */
#include "faults.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

enum { MAX_BLOCKS = 1 << 16 };

typedef struct block {
  uintptr_t start;
  size_t size;
  bool is_reached;
} block;

extern char __data_start[], _end[];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block *blocks; /* not static data itself, or it would keep them all reachable */
static size_t block_count;
/* Around all the blocks, and inverted so as not to point into one. */
static uintptr_t below, above = UINTPTR_MAX;

static void *track(void *start, size_t size) {
  pthread_mutex_lock(&lock);
  if (!blocks)
    blocks = mmap(NULL, MAX_BLOCKS * sizeof *blocks, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (blocks == MAP_FAILED || block_count == MAX_BLOCKS) abort();
  if (start) blocks[block_count++] = (block){(uintptr_t)start, size, false};
  pthread_mutex_unlock(&lock);
  return start;
}

static void untrack(const void *start) {
  pthread_mutex_lock(&lock);
  for (size_t i = start ? block_count : 0; i--;)
    if (blocks[i].start == (uintptr_t)start) {
      blocks[i] = blocks[--block_count];
      break;
    }
  pthread_mutex_unlock(&lock);
}

static bool allocation_fails(const char *name) {
  if (!step_fails(ALLOCATION, name)) return false;
  errno = ENOMEM;
  return true;
}

WRAP(void *, malloc, (size_t size)) {
  return allocation_fails("malloc") ? NULL : track(__real_malloc(size), size);
}

WRAP(void *, calloc, (size_t count, size_t size)) {
  return allocation_fails("calloc") ? NULL : track(__real_calloc(count, size), count * size);
}

WRAP(void *, realloc, (void *old, size_t size)) {
  if (allocation_fails("realloc")) return NULL;
  untrack(old);
  return track(__real_realloc(old, size), size);
}

WRAP(int, posix_memalign, (void **out, size_t alignment, size_t size)) {
  int error =
      allocation_fails("posix_memalign") ? ENOMEM : __real_posix_memalign(out, alignment, size);
  if (!error) track(*out, size);
  return error;
}

WRAP(char *, realpath, (const char *path, char *out)) {
  errno = EIO;
  if (step_fails(FILE_OPERATION, "realpath") || allocation_fails("realpath")) return NULL;
  return out ? __real_realpath(path, out) : track(__real_realpath(path, NULL), 1);
}

WRAP(void, free, (void *start)) {
  untrack(start);
  __real_free(start);
}

static void reach_all(uintptr_t start, size_t size);

static void reach(uintptr_t address) {
  for (block *each = blocks; each < blocks + block_count; each++)
    if (!each->is_reached && address - each->start < each->size) {
      each->is_reached = true;
      reach_all(each->start, each->size);
    }
}

__attribute__((no_sanitize("address", "thread"))) static void reach_all(uintptr_t start,
                                                                        size_t size) {
  for (const uintptr_t *word = (uintptr_t *)start; size >= sizeof *word;
       size -= sizeof *word, word++)
    if (*word >= ~below && *word < ~above) reach(*word);
}

void check_heap(void) {
  /* After a failure, the thread keeps that message and no other. */
  dlgpu_memory_trim(NULL);
  for (const block *each = blocks; each < blocks + block_count; each++) {
    if (each->start < ~below) below = ~each->start;
    if (each->start + each->size > ~above) above = ~(each->start + each->size);
  }
  reach((uintptr_t)dlgpu_last_error());
  reach_all((uintptr_t)__data_start, (uintptr_t)_end - (uintptr_t)__data_start);
  for (const block *each = blocks; each < blocks + block_count; each++)
    if (!each->is_reached) fail_run("a block of %zu bytes leaked", each->size);
}
