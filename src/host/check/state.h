/* What the files of checked mode share. */
#ifndef DLG_HOST_CHECK_STATE_H
#define DLG_HOST_CHECK_STATE_H

#include "base/alloc.h"
#include "base/os.h"
#include "host/check/check.h"

#include <setjmp.h>
#include <string.h>

enum { DLG_MOST_THREADS = 1024, DLG_WARPS = DLG_MOST_THREADS / DLG_LANES };
enum { DLG_TAG_SHIFT = 48, DLG_TAGS = 1 << 16, DLG_MOST_ARGUMENTS = 1024 };

/* An argument, an array or a variable. Its tag is its place in the table. */
typedef struct dlg_object {
  uintptr_t start;
  size_t size;
  const char *name;
  bool is_only_read; /* by this launch, so that it cannot be raced for */
} dlg_object;

/* The history of some memory; see races.c. */
typedef struct dlg_shadow {
  struct dlg_shadow_page *pages;
  size_t count, capacity;
} dlg_shadow;

struct dlg_checks {
  dlg_mutex lock; /* held by the block that runs */
  dlg_host_kernel kernel;
  dlg_shadow shadow;
  size_t object_count, argument_count, block_count;
  dlg_object *arguments[DLG_MOST_ARGUMENTS];
  dlg_object objects[DLG_TAGS];
  uint32_t fenced[]; /* for each block, the time before which it has handed on all that it did */
};

/* Times are read from a clock that ticks when threads meet or fence. What one thread did before the
 * time at which it met another is ordered before all that this one does. */
struct dlg_checker {
  dlg_checks *checks;
  const dlg_host_block *block;
  size_t number; /* of the block */
  uintptr_t stack_top;
  jmp_buf escape;

  uint32_t now, block_met;
  uint32_t warps_met[DLG_WARPS][DLG_WARPS], lanes_met[DLG_MOST_THREADS][DLG_LANES];
  uint32_t warp_fenced[DLG_WARPS];
  uint32_t listening_warps; /* have made an atomic read, and so may have been handed something */

  const char *waits_at[DLG_MOST_THREADS];
  bool needs_all;

  /* A read of what nothing wrote is held back, since a write that is yet to come makes it a race.
   */
  struct {
    const char *line, *name;
    unsigned thread;
  } unwritten;
};

/* ---- blocks.c ---- */

/* "line: kind in the kernel k (details)" */
_Noreturn void dlg_check_fail(dlg_checker *checker, unsigned thread, const char *line,
                              const char *kind, const char *details, ...) DLG_PRINTF(5, 6);
/* Reports what has been held back, if there is anything. */
void dlg_check_settle(dlg_checker *checker);

typedef struct dlg_place_text {
  char text[40];
} dlg_place_text;

/* "(1, 2, 0)" */
dlg_place_text dlg_place_in(const unsigned shape[3], size_t number);

/* ---- races.c ---- */

/* Holds the access against the history of its bytes, and adds it to that. */
void dlg_check_history(dlg_checker *checker, unsigned thread, const dlg_host_access *access,
                       uintptr_t address, const char *name);
void dlg_check_fence(dlg_checker *checker, unsigned thread, unsigned how);
void dlg_shadow_release(dlg_shadow *shadow);

static inline bool dlg_is_shared(const dlg_checker *checker, uintptr_t address) {
  return address >= (uintptr_t)checker->block->shared && address < (uintptr_t)checker->block->kept;
}

#endif
