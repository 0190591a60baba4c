#include "kernel_times.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAUNCHES = 10 };

void check(dlgpu_status status) {
  if (status == DLGPU_OK) return;
  fprintf(stderr, "%s\n", dlgpu_last_error());
  exit(1);
}

void *allocate(size_t size) {
  void *block = calloc(1, size);
  if (block) return block;
  fputs("out of memory\n", stderr);
  exit(1);
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return values[count / 2];
}

double kernel_ms(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims, const dlgpu_arg *args,
                 size_t count) {
  dlgpu_event *start, *end;
  double ms;
  /* One ahead, so that the device is busy when the clock starts. */
  check(dlgpu_launch(stream, kernel, dims, args, count));
  check(dlgpu_event_record(stream, 0, &start));
  for (int i = 0; i < LAUNCHES; i++)
    check(dlgpu_launch(stream, kernel, dims, args, count));
  check(dlgpu_event_record(stream, 0, &end));
  check(dlgpu_event_synchronize(end));
  check(dlgpu_event_elapsed(start, end, &ms));
  dlgpu_event_destroy(start);
  dlgpu_event_destroy(end);
  return ms / LAUNCHES;
}
