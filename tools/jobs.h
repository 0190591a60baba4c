/* Work that touches a driver, and so is done by a child: `dlgpu COMMAND --child ...`. */
#ifndef JOBS_H
#define JOBS_H

#include "command.h"
#include "system.h"

typedef struct {
  const command *of;
  const char *name;
  /* In the child. Writes its answer to `out`, and gives an exit status. */
  int (*run)(const char *selector, FILE *out);
} job;

typedef struct {
  bool is_done; /* it answered in full, and then ended well */
  bool timed_out;
  int status;
  const char *answer; /* as far as it came */
  const char *file;   /* for a probe: the library that was opened last, or NULL */
  const char *ending; /* if it is not done, as "crashed (Aborted)" */
  capture noise;
} outcome;

/* Runs the job once under each list of NAME=VALUE settings, all at the same time. A job with no
 * `run` is a probe, which only starts the back ends. The selector may be NULL. */
outcome *run_jobs(const job *work, const char *selector, const word_list *settings, size_t count,
                  double seconds);

/* Passes on what the child wrote to standard error. */
void relay_noise(const outcome *of);
/* Its last line, cut short and fit to print; NULL if there is none. */
const char *last_words(const outcome *of);

/* A command that has jobs begins with these two. `jobs` ends in NULL. */
bool is_child(char **args);
int serve_parent(char **args, const job *const *jobs);

#endif
