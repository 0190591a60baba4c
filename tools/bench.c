/* `dlgpu bench`: times the workloads and reports a device's figures. */
#include "command.h"
#include "json.h"
#include "stopwatch.h"
#include "try.h"
#include "workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SAMPLES = 5, SMALLEST_STEP_BYTES = 4096 };
static const double SAMPLE_SECONDS = 0.02;

typedef struct {
  size_t steps, bytes;
} batch;

static dlgpu_status time_batch(const test_rig *rig, const workload *work, batch size,
                               double *seconds) {
  double start = seconds_now();
  for (size_t i = 0; i < size.steps; i++)
    TRY(work->step(rig, size.bytes));
  TRY(dlgpu_stream_synchronize(rig->stream));
  *seconds = seconds_now() - start;
  return DLGPU_OK;
}

/* Grows the step and then the count until a batch is long enough to time, so that a slow device
 * takes no longer than a fast one. */
static dlgpu_status calibrate(const test_rig *rig, const workload *work, batch *size) {
  *size = (batch){1, work->is_latency ? rig->bytes : SMALLEST_STEP_BYTES};
  for (;;) {
    double seconds;
    TRY(time_batch(rig, work, *size, &seconds));
    /* A first run may have been slow for compiling a kernel or starting threads. */
    if (seconds >= SAMPLE_SECONDS) TRY(time_batch(rig, work, *size, &seconds));
    if (seconds >= SAMPLE_SECONDS) return DLGPU_OK;
    if (size->bytes < rig->bytes)
      size->bytes = size->bytes < rig->bytes / 16 ? size->bytes * 16 : rig->bytes;
    else
      size->steps *= 2;
  }
}

static int compare_doubles(const void *a, const void *b) {
  double first = *(const double *)a, second = *(const double *)b;
  return (first > second) - (first < second);
}

static dlgpu_status measure(const test_rig *rig, const workload *work, double *figure) {
  batch size;
  TRY(calibrate(rig, work, &size));
  double seconds[SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    TRY(time_batch(rig, work, size, &seconds[i]));
  qsort(seconds, SAMPLES, sizeof *seconds, compare_doubles);
  double step_seconds = seconds[SAMPLES / 2] / (double)size.steps;
  *figure =
      work->scale * (work->is_latency ? step_seconds : (double)size.bytes / step_seconds * 1e-9);
  return DLGPU_OK;
}

/* One line that rewrites itself; NULL wipes it. */
static void show_progress(const char *label, size_t number) {
  if (!isatty(STDERR_FILENO)) return;
  fprintf(stderr, "\r%50s\r", "");
  if (label) fprintf(stderr, "[%zu/%d] %s ", number, WORKLOAD_COUNT, label);
}

static bool applies(const workload *work, const dlgpu_device *device) {
  return !work->needs_fp64 || device->has_fp64;
}

static dlgpu_status measure_all(dlgpu_context *context, double *figures) {
  const dlgpu_device *device = dlgpu_context_device(context);
  show_progress("Building kernels", 0);
  test_rig rig;
  dlgpu_status status = rig_open(context, &rig);
  for (size_t i = 0; i < WORKLOAD_COUNT && status == DLGPU_OK; i++) {
    show_progress(WORKLOADS[i].label, i + 1);
    if (applies(&WORKLOADS[i], device)) status = measure(&rig, &WORKLOADS[i], &figures[i]);
  }
  show_progress(NULL, 0);
  if (status != DLGPU_OK) fail("%s", *dlgpu_last_error() ? dlgpu_last_error() : "out of memory");
  rig_close(&rig);
  return status;
}

static void print_table(const dlgpu_device *device, const double *figures) {
  printf("%s, through %s\n\n", device->name, backend_name(device->backend));
  for (size_t i = 0; i < WORKLOAD_COUNT; i++)
    if (applies(&WORKLOADS[i], device))
      printf("%-28s %9.*f %s\n", WORKLOADS[i].label, figures[i] < 100 ? 2 : 0, figures[i],
             WORKLOADS[i].unit);
}

static void print_json(const dlgpu_device *device, const double *figures) {
  json_writer json = {0};
  json_open(&json, NULL, '{');
  json_string(&json, "version", dlgpu_version());
  json_string(&json, "selector", device->selector);
  json_string(&json, "backend", backend_name(device->backend));
  json_string(&json, "name", device->name);
  json_open(&json, "figures", '{');
  for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
    if (!applies(&WORKLOADS[i], device)) continue;
    json_open(&json, WORKLOADS[i].key, '{');
    json_number(&json, "value", figures[i]);
    json_string(&json, "unit", WORKLOADS[i].unit);
    json_close(&json, '}');
  }
  json_close(&json, '}');
  json_close(&json, '}');
}

static int run_bench(char **args) {
  device_request request;
  int status = parse_device_request(&bench_command, args, &request);
  if (status != EXIT_SUCCESS) return status;

  dlgpu_context *context;
  dlgpu_status opened = dlgpu_context_create(request.selector, &context);
  if (opened != DLGPU_OK) return fail_with(opened);
  const dlgpu_device *device = dlgpu_context_device(context);

  double figures[WORKLOAD_COUNT] = {0};
  if (measure_all(context, figures) != DLGPU_OK) return EXIT_FAILURE;
  (request.json ? print_json : print_table)(device, figures);
  return EXIT_SUCCESS;
}

const command bench_command = {
    .name = "bench",
    .synopsis = "[--json] [SELECTOR]",
    .summary = "Measure a device's launches, copies, memory and arithmetic",
    .help = "  SELECTOR  the device, as for `dlgpu info`; the default is auto\n"
            "  --json    print JSON\n\n"
            "It takes a few seconds. Each figure is a median, by the host's clock.\n",
    .run = run_bench,
};
