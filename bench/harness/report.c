#include "harness/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COLUMNS "%-44s %11s %11s  %-20s %14s  %-14s %s\n"

static struct {
  const char *path, *family;
  FILE *json; /* in memory, at `text` */
  char *text;
  size_t length, rows, targets, missed;
} state;

static struct label PRINTF_LIKE(1, 2) make_label(const char *format, ...) {
  struct label made;
  va_list args;
  va_start(args, format);
  vsnprintf(made.text, sizeof made.text, format, args);
  va_end(args);
  return made;
}

struct label size_label(size_t bytes) {
  static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && bytes % 1024 == 0 && unit + 1 < COUNT(UNITS); unit++)
    bytes /= 1024;
  return make_label("%zu %s", bytes, UNITS[unit]);
}

static struct label value_label(const struct row *row, double value) {
  if (row->is_count) return make_label("%g", value);
  if (row->bytes) return make_label("%.4g GB/s", (double)row->bytes / value * 1e-9);
  if (value < 1e-6) return make_label("%.1f ns", value * 1e9);
  if (value < 1e-3) return make_label("%.4g us", value * 1e6);
  return make_label("%.4g ms", value * 1e3);
}

static struct label ratio_label(const struct row *row) {
  if (row->target.kind == TIME_AT_MOST) return make_label("%.3fx time ", row->ours / row->baseline);
  return make_label("%.3fx speed", row->baseline / row->ours);
}

static struct label target_label(const struct row *row) {
  const char *aim = row->target.is_aim ? "aim " : "";
  double bound = row->target.bound;
  switch (row->target.kind) {
  case SPEED_AT_LEAST: return make_label("%s>= %gx", aim, bound);
  case TIME_AT_MOST: return make_label("%s<= %gx", aim, bound);
  case VALUE_AT_MOST: return make_label("%s<= %s", aim, value_label(row, bound).text);
  default: return (struct label){""};
  }
}

static bool is_met(const struct row *row) {
  switch (row->target.kind) {
  case SPEED_AT_LEAST: return row->baseline >= row->ours * row->target.bound;
  case TIME_AT_MOST: return row->ours <= row->baseline * row->target.bound;
  default: return row->ours <= row->target.bound;
  }
}

static void print_row(const struct row *row, const char *name) {
  struct label none = {""}, baseline = row->against ? value_label(row, row->baseline) : none;
  struct label ratio = row->against ? ratio_label(row) : none;
  const char *missed = row->target.is_aim ? "missed" : "MISSED";
  const char *verdict = is_met(row) ? "met" : missed;
  printf(COLUMNS, name, value_label(row, row->ours).text, baseline.text,
         row->against ? row->against : "", ratio.text, target_label(row).text,
         row->target.kind == NO_TARGET ? "" : verdict);
  fflush(stdout);
}

static void write_string(const char *before, const char *text) {
  fprintf(state.json, "%s\"", before);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
    bool is_plain = *c >= ' ' && *c != '"' && *c != '\\';
    fprintf(state.json, is_plain ? "%c" : "\\u%04x", *c);
  }
  fputc('"', state.json);
}

static const char *truth(bool value) {
  return value ? "true" : "false";
}

static void write_row(const struct row *row, const char *name) {
  write_string(state.rows++ ? ",\n  {\"family\": " : "\n  {\"family\": ", state.family);
  write_string(", \"name\": ", name);
  write_string(", \"unit\": ", row->is_count ? "count" : "seconds");
  fprintf(state.json, ", \"ours\": %.6g", row->ours);
  if (row->bytes) fprintf(state.json, ", \"bytes\": %zu", row->bytes);
  if (row->against) {
    write_string(", \"against\": ", row->against);
    fprintf(state.json, ", \"baseline\": %.6g, \"speedup\": %.6g", row->baseline,
            row->baseline / row->ours);
  }
  if (row->target.kind != NO_TARGET) {
    write_string(", \"target\": ", target_label(row).text);
    fprintf(state.json, ", \"is_aim\": %s, \"met\": %s", truth(row->target.is_aim),
            truth(is_met(row)));
  }
  fputc('}', state.json);
}

static _Noreturn void fail_to_write(void) {
  fail("cannot write %s: %s", state.path, strerror(errno));
}

/* Better to hear now than after a minute of measuring. */
static void check_writable(void) {
  bool existed = access(state.path, F_OK) == 0;
  FILE *file = fopen(state.path, "a");
  if (!file) fail_to_write();
  fclose(file);
  if (!existed) remove(state.path);
}

void report_begin(const dlgpu_device *device, bool is_quick, const char *json_path) {
  state.path = json_path;
  if (json_path) check_writable();
  state.json = open_memstream(&state.text, &state.length);
  if (!state.json) fail("there is no memory for the report");

  const char *backend = device->backend == DLGPU_BACKEND_CUDA ? "CUDA" : "OpenCL";
  write_string("{\"device\": ", device->name);
  write_string(", \"backend\": ", backend);
  write_string(", \"driver\": ", device->driver_version);
  fprintf(state.json, ", \"quick\": %s, \"rows\": [", truth(is_quick));

  printf("dlgpu %s on %s, through %s (driver %s)\n", dlgpu_version(), device->name, backend,
         device->driver_version);
  if (is_quick)
    puts("A quick run checks results. Its sizes and rounds are too few to judge speed.");
  printf("\n" COLUMNS, "", "dlgpu", "baseline", "", "ratio", "target", "");
}

void report_family(const char *name) {
  state.family = name;
  printf("[%s]\n", name);
  fflush(stdout);
}

void report(struct row row, const char *name_format, ...) {
  char name[96];
  va_list args;
  va_start(args, name_format);
  vsnprintf(name, sizeof name, name_format, args);
  va_end(args);

  print_row(&row, name);
  write_row(&row, name);
  if (row.target.kind == NO_TARGET || row.target.is_aim) return;
  state.targets++;
  state.missed += !is_met(&row);
}

void report_end(void) {
  printf("\nEvery result was right. Targets met: %zu of %zu.\n", state.targets - state.missed,
         state.targets);
  fputs("\n]}\n", state.json);
  if (fclose(state.json)) fail("there is no memory for the report");
  if (state.path) {
    FILE *file = fopen(state.path, "w");
    if (!file || fputs(state.text, file) == EOF || fclose(file)) fail_to_write();
  }
  free(state.text);
}
