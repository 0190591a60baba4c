/* The table on standard output, and the same rows as JSON. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "harness/check.h"

enum target_kind {
  NO_TARGET,
  SPEED_AT_LEAST, /* times the baseline's */
  TIME_AT_MOST,   /* times the baseline's */
  VALUE_AT_MOST   /* of `ours` itself */
};

struct target {
  enum target_kind kind;
  bool is_aim; /* hoped for, not promised */
  double bound;
};

struct row {
  double ours, baseline; /* in seconds, unless is_count */
  const char *against;   /* what the baseline is; NULL if there is none */
  size_t bytes;          /* moved in that time; if not 0, rates are shown */
  bool is_count;
  struct target target;
};

/* `json_path` may be NULL. The file is written only by report_end, so a failed run spares it. */
void report_begin(const dlgpu_device *device, bool is_quick, const char *json_path);
void report_family(const char *name);
void report(struct row row, const char *name_format, ...) PRINTF_LIKE(2, 3);
void report_end(void);

struct label {
  char text[32];
};

/* Such as "256 MiB". */
struct label size_label(size_t bytes);

#endif
