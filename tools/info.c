/* `dlgpu info`: the devices and the back ends. */
#include "survey.h"

#include <stdio.h>
#include <stdlib.h>

static const char *type_name(dlgpu_device_type type) {
  return type == DLGPU_DEVICE_GPU ? "gpu" : type == DLGPU_DEVICE_CPU ? "cpu" : "other";
}

static void write_sizes(json_writer *json, const char *key, const size_t sizes[3]) {
  json_open(json, key, '[');
  for (int axis = 0; axis < 3; axis++)
    json_integer(json, NULL, sizes[axis]);
  json_close(json, ']');
}

/* An unknown version, which the library gives as 0.0, is null. */
static void write_version(json_writer *json, const char *key, int major, int minor) {
  char text[32];
  snprintf(text, sizeof text, "%d.%d", major, minor);
  json_string(json, key, major ? text : NULL);
}

static void write_device(json_writer *json, const dlgpu_device *device) {
  json_open(json, NULL, '{');
  json_string(json, "selector", device->selector);
  json_string(json, "backend", backend_name(device->backend));
  json_integer(json, "ordinal", (uint64_t)device->ordinal);
  json_string(json, "type", type_name(device->type));
  json_string(json, "name", device->name);
  json_string(json, "vendor", device->vendor);
  json_string(json, "driver_version", device->driver_version);
  json_string(json, "arch", device->arch);
  json_string(json, "uuid", device->uuid);
  json_string(json, "pci_address", device->pci_address);
  json_string(json, "category", device->category);
  json_integer(json, "total_memory", device->total_memory);
  json_integer(json, "max_allocation", device->max_allocation);
  json_integer(json, "constant_memory", device->constant_memory);
  json_integer(json, "cache_bytes", device->cache_bytes);
  json_integer(json, "max_block_threads", device->max_block_threads);
  write_sizes(json, "max_block", device->max_block);
  write_sizes(json, "max_grid", device->max_grid);
  json_integer(json, "max_shared_bytes", device->max_shared_bytes);
  json_integer(json, "default_shared_bytes", device->default_shared_bytes);
  json_integer(json, "warp_size", device->warp_size);
  json_integer(json, "compute_units", device->compute_units);
  json_integer(json, "clock_mhz", device->clock_mhz);
  write_version(json, "compute_capability", device->compute_major, device->compute_minor);
  json_bool(json, "has_fp64", device->has_fp64);
  json_bool(json, "has_watchdog", device->has_watchdog);
  json_bool(json, "is_integrated", device->is_integrated);
  json_bool(json, "has_compiler", device->has_compiler);
  json_close(json, '}');
}

static void write_backend(json_writer *json, const dlgpu_backend_info *backend) {
  json_open(json, NULL, '{');
  json_string(json, "name", backend->name);
  json_bool(json, "loaded", backend->loaded);
  json_bool(json, "usable", backend->usable);
  json_string(json, "reason", backend->reason);
  json_string(json, "library_path", backend->library_path);
  write_version(json, "version", backend->version_major, backend->version_minor);
  json_string(json, "compiler_path", backend->compiler_path);
  write_version(json, "compiler_version", backend->compiler_major, backend->compiler_minor);
  json_close(json, '}');
}

/* Leaves the object open, for the parent to add the faults to. */
static int report_as_json(const char *selector, FILE *out) {
  const dlgpu_device *chosen, *device;
  dlgpu_status found = dlgpu_device_get(selector, 0, &chosen);
  if (found == DLGPU_ERR_INVALID) return fail_with(found);
  json_writer json = {.to = out};
  json_open(&json, NULL, '{');
  json_string(&json, "version", dlgpu_version());
  json_string(&json, "chosen", chosen ? chosen->selector : NULL);
  json_string(&json, "error", chosen ? NULL : dlgpu_last_error());

  const char *listed = selector ? selector : EVERY_DEVICE;
  json_open(&json, "devices", '[');
  for (size_t i = 0, count = dlgpu_device_count(listed); i < count; i++)
    if (dlgpu_device_get(listed, i, &device) == DLGPU_OK) write_device(&json, device);
  json_close(&json, ']');

  json_open(&json, "backends", '[');
  for (dlgpu_backend id = 1; dlgpu_backend_get(id); id++)
    write_backend(&json, dlgpu_backend_get(id));
  json_close(&json, ']');
  return chosen ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int report_as_text(const char *selector, FILE *out) {
  const dlgpu_device *chosen;
  dlgpu_status found = dlgpu_device_get(selector, 0, &chosen);
  if (found == DLGPU_ERR_INVALID) return fail_with(found);
  size_t size = dlgpu_describe(selector, NULL, 0) + 1;
  char *text = scrap(size);
  dlgpu_describe(selector, text, size);
  fputs(text, out);
  return chosen ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const job AS_JSON = {&info_command, "json", report_as_json};
static const job AS_TEXT = {&info_command, "text", report_as_text};

static void finish_json(const survey *plan, const outcome *report) {
  json_writer json = {0};
  if (report->is_done) {
    fputs(report->answer, stdout);
    json = (json_writer){.depth = 1, .has_members = true};
  } else {
    json_open(&json, NULL, '{');
    json_string(&json, "error", scrap_text("the drivers' process %s", report->ending));
  }
  write_faults(&json, plan);
  json_close(&json, '}');
}

static int run_info(char **args) {
  if (is_child(args)) return serve_parent(args, (const job *const[]){&AS_JSON, &AS_TEXT, NULL});
  survey plan;
  int status = parse_survey(&info_command, args, &plan);
  if (status != EXIT_SUCCESS) return status;

  const outcome *report = run_survey(&plan, plan.request.json ? &AS_JSON : &AS_TEXT);
  if (report->status == EXIT_USAGE) return EXIT_USAGE;
  if (plan.request.json) {
    finish_json(&plan, report);
  } else {
    if (report->is_done) fputs(report->answer, stdout);
    print_faults(&plan);
  }
  return report->is_done ? report->status : fail("the drivers' process %s", report->ending);
}

const command info_command = {
    .name = "info",
    .synopsis = "[--json] [--timeout SECONDS] [SELECTOR]",
    .summary = "List the devices, and say why a back end is not usable",
    .help = "  SELECTOR   such as gpu, cuda:1, opencl:cpu or gpu:fp64,cpu; the default is auto\n"
            "  --json     print JSON, with every property of each device\n"
            "  --timeout  how long a driver may take to start, 15 s by default\n\n"
            "A driver that crashes or hangs is named, and the others are still listed.\n"
            "The exit status is 0 if a device matches, and 1 if none does.\n",
    .run = run_info,
};
