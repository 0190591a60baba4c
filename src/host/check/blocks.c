/* Running a checked block, and reporting its mistake. */
#include "base/failure.h"
#include "host/check/state.h"

#include <stdarg.h>
#include <stdio.h>

/* In a larger grid, blocks share their note of a fence, which can only hide a race. */
enum { MOST_BLOCKS = 1 << 24 };

dlg_checks *dlg_checks_new(const dlg_host_kernel *kernel, size_t block_count) {
  block_count = dlg_min(block_count, MOST_BLOCKS);
  dlg_checks *checks = dlg_alloc(sizeof *checks + block_count * sizeof *checks->fenced);
  if (!checks) return NULL;
  dlg_mutex_init(&checks->lock);
  checks->kernel = *kernel;
  checks->block_count = block_count;
  return checks;
}

dlg_checker *dlg_checker_new(dlg_checks *checks) {
  dlg_checker *checker = dlg_alloc(sizeof *checker);
  if (checker) checker->checks = checks;
  return checker;
}

void dlg_checks_release(dlg_checks *checks) {
  if (checks) dlg_shadow_release(&checks->shadow);
  dlg_release(checks);
}

void dlg_check_block(const dlg_host_block *block, size_t number) {
  dlg_checker *checker = block->checker;
  dlg_checks *checks = checker->checks;
  /* The clock starts again long before it could wrap. */
  if (checker->now > INT32_MAX) memset(checker, 0, sizeof *checker);
  checker->checks = checks;
  checker->block = block;
  checker->number = number;
  checker->stack_top = (uintptr_t)__builtin_frame_address(0);
  checker->block_met = ++checker->now;
  checker->listening_warps = 0;
  dlg_lock(&checks->lock);
  if (!setjmp(checker->escape)) {
    checks->kernel.run(block);
    dlg_check_settle(checker);
  }
  dlg_unlock(&checks->lock);
}

void dlg_check_step_aside(dlg_checker *checker) {
  dlg_unlock(&checker->checks->lock);
}

void dlg_check_resume(dlg_checker *checker) {
  dlg_lock(&checker->checks->lock);
}

static void split(const unsigned shape[3], size_t number, uint32_t place[3]) {
  for (int axis = 0; axis < 3; number /= shape[axis++])
    place[axis] = (uint32_t)(number % shape[axis]);
}

dlg_place_text dlg_place_in(const unsigned shape[3], size_t number) {
  uint32_t place[3];
  dlg_place_text made;
  split(shape, number, place);
  snprintf(made.text, sizeof made.text, "(%u, %u, %u)", place[0], place[1], place[2]);
  return made;
}

_Noreturn void dlg_check_fail(dlg_checker *checker, unsigned thread, const char *line,
                              const char *kind, const char *details, ...) {
  const dlg_host_block *block = checker->block;
  dlg_failure_record *record = (dlg_failure_record *)block->failure;
  if (__sync_bool_compare_and_swap(&record->claim, 0, DLG_ANY_FAILURE)) {
    char told[DLG_FAILURE_TEXT_BYTES / 2];
    va_list values;
    va_start(values, details);
    vsnprintf(told, sizeof told, details, values);
    va_end(values);
    snprintf(record->text, sizeof record->text, "%s: %s in the kernel %.60s (%s)", line, kind,
             checker->checks->kernel.name, told);
    split(block->groups, checker->number, record->block);
    split(block->size, thread, record->thread);
  }
  longjmp(checker->escape, 1);
}

void dlg_check_settle(dlg_checker *checker) {
  if (checker->unwritten.line)
    dlg_check_fail(checker, checker->unwritten.thread, checker->unwritten.line,
                   "uninitialised read", "nothing has written this part of the shared %s",
                   checker->unwritten.name);
}
