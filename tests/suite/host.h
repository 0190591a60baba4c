/* Files, child processes and threads. What is returned is released when the test ends. */
#ifndef HOST_H
#define HOST_H

#include "suite.h"

#include <sys/types.h>

/* An empty folder, with a space in its name. */
char *new_folder(void);
/* Each returns the file's path. */
char *write_file(const char *folder, const char *name, const void *bytes, size_t size);
char *write_text(const char *folder, const char *name, const char *text);
/* The contents are followed by a NUL. `size` may be NULL. */
char *read_file(const char *path, size_t *size);

typedef struct child {
  pid_t pid;
  const char *output; /* the file that it prints to */
} child;

/* Runs the CHILD test of this full name in a new process, on the device under test. `variables`
 * is a list of "NAME=value" to add to its environment, or NULL. */
child start_child(const char *name, const char *const *variables);
/* Fails, and shows what the child printed, unless its test passed. A skip is passed on. */
void finish_child(child started);
void run_child(const char *name, const char *const *variables);

/* Runs `work` on `count` threads at once, and fails if any of them returns a failure. */
void run_threads(size_t count, dlgpu_status (*work)(size_t index, void *user), void *user);
/* For threads and callbacks, which cannot assert. */
#define TRY(call)                        \
  do {                                   \
    dlgpu_status tried = call;           \
    if (tried != DLGPU_OK) return tried; \
  } while (0)

#endif
