/* What the runner, a run and the wrappers around libc and the drivers share. */
#ifndef FAULTS_H
#define FAULTS_H

#include "sweep.h"

#include <stdatomic.h>

/* One way to fail. */
typedef struct cause {
  const char *name;
  step_kind kind;
  dlgpu_status status; /* of the public call; DLGPU_OK where that depends on the call */
  int cuda_code, opencl_code, nvrtc_code;
} cause;

typedef struct plan {
  void (*body)(void);
  const cause *cause;
  size_t number; /* of the step that fails, from 1; with 0, none does */
  bool is_lasting;
} plan;

enum { MAX_STEPS = 1 << 16, MAX_OBSERVATIONS = 64 };

/* Shared between the runner and its runs. The one with no failure fills in the last two. */
typedef struct record {
  bool has_failed, has_passed, has_files;
  char failed_step[64];
  bool is_new_site[MAX_STEPS]; /* no earlier step had this one's callers */
  uint64_t observations[MAX_OBSERVATIONS];
} record;

extern record *shared;
extern plan planned;

/* ---- run.c ---- */

/* Carries out the plan in this process, and returns if all is well. */
void run_plan(void);

/* ---- faults.c ---- */

void set_failing(bool is_on);
/* Counts a step, and tells whether it is to fail. */
bool step_fails(step_kind kind, const char *name);
/* Whether the driver has come to refuse all waits, so that work may be left in it. */
bool waits_have_failed(void);

/* ---- heap.c ---- */

/* Fails the run if a block is allocated that nothing points to. */
void check_heap(void);

/* The linker sends the calls of NAME to __wrap_NAME, and those of __real_NAME to libc. */
#define WRAP(type, name, parameters) \
  type __real_##name parameters;     \
  type __wrap_##name parameters;     \
  type __wrap_##name parameters

#endif
