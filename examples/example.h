/* Error handling for the examples that have nothing to do without a device. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <dlgpu.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 }; /* what test harnesses take to mean "cannot run here" */

/* Ends the program if a call failed. */
static inline void check(dlgpu_status status) {
  if (status == DLGPU_OK) return;
  fprintf(stderr, "%s\n", dlgpu_last_error());
  exit(status == DLGPU_ERR_UNAVAILABLE ? EXIT_SKIPPED : EXIT_FAILURE);
}

/* The device that the program's argument selects, or else `usual`. */
static inline dlgpu_context *open_device(int argc, char **argv, const char *usual) {
  dlgpu_context *context;
  check(dlgpu_context_create(argc > 1 ? argv[1] : usual, &context));
  printf("Running on %s\n", dlgpu_context_device(context)->name);
  return context;
}

#endif
