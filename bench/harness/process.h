/* What can be measured only once in a process, or may end it, runs in a child. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include <stdbool.h>

/* Runs `compare --child TASK FIRST SECOND` and reads the number that it prints. False if the child
 * failed; it has then said why on standard error. */
bool run_child(const char *task, const char *first, const char *second, double *result);

/* Points the kernel caches, dlgpu's and the drivers', at a new folder that is removed at exit. The
 * user's own stay free of our throw-away kernels. */
void use_scratch_caches(void);

/* Points dlgpu's at an empty folder within that, for this process and its later children. */
void renew_kernel_cache(void);

#endif
