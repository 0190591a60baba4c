/* Checked mode: what a kernel that was built with DLGPU_CHECK calls as it runs. One block runs at a
 * time. The first mistake fills in the launch's failure record, and ends its block at once. */
#ifndef DLG_HOST_CHECK_H
#define DLG_HOST_CHECK_H

#include "base/common.h"
#include "base/host_block.h"

enum { DLG_LANES = 32 };

/* Of a set that is not empty. */
static inline unsigned dlg_first_lane(unsigned lanes) {
  return (unsigned)__builtin_ctz(lanes);
}

/* What the blocks of one launch share. */
typedef struct dlg_checks dlg_checks;

/* These two give NULL if memory ran out. A checker serves one thread of the host. */
dlg_checks *dlg_checks_new(const dlg_host_kernel *kernel, size_t block_count);
dlg_checker *dlg_checker_new(dlg_checks *checks);
void dlg_checks_release(dlg_checks *checks);
/* Runs a block, whose `checker` is set. */
void dlg_check_block(const dlg_host_block *block, size_t number);
/* Between these two, another block may run. */
void dlg_check_step_aside(dlg_checker *checker);
void dlg_check_resume(dlg_checker *checker);

/* ---- For dlg_host_calls ---- */

void *dlg_check_tag(dlg_checker *checker, const volatile void *address, unsigned long long size,
                    const char *name, unsigned argument_is_for);
void *dlg_check_access(dlg_checker *checker, unsigned thread, const dlg_host_access *access);
void dlg_check_arrive(dlg_checker *checker, unsigned thread, const char *line, int needs_all);

/* ---- For the threads' scheduler, before it lets any go on ---- */

/* `first` is the warp's first thread, and `missing` has the lanes that will never come. */
void dlg_check_lanes(dlg_checker *checker, const dlg_host_turns *turns, unsigned first,
                     unsigned lanes, unsigned missing);
/* `width` is that of the groups that meet, which may be the block's. */
void dlg_check_barrier(dlg_checker *checker, const dlg_host_turns *turns, unsigned width);

#endif
