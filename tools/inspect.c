/* `dlgpu inspect`: lists what a bundle holds. */
#include "command.h"
#include "json.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION_AT = 8, SIZE_AT = 12, MAX_BYTES = 1 << 30 };

static const char *const PART_KINDS[] = {
    [DLGPU_PART_SOURCE] = "source", [DLGPU_PART_PTX] = "ptx", [DLGPU_PART_CUBIN] = "cubin"};
static const char *const PARAM_KINDS[] = {
    [DLGPU_PARAM_UNKNOWN] = "unknown", [DLGPU_PARAM_POINTER] = "pointer",
    [DLGPU_PARAM_LOCAL] = "local",     [DLGPU_PARAM_INT] = "int",
    [DLGPU_PARAM_UINT] = "uint",       [DLGPU_PARAM_FLOAT] = "float",
    [DLGPU_PARAM_BOOL] = "bool",       [DLGPU_PARAM_BYTES] = "bytes",
    [DLGPU_PARAM_IMAGE1D] = "image1d", [DLGPU_PARAM_IMAGE2D] = "image2d",
    [DLGPU_PARAM_IMAGE3D] = "image3d", [DLGPU_PARAM_SAMPLER] = "sampler"};

static uint32_t header_field(const unsigned char *header, int at) {
  uint32_t value = 0;
  for (int i = 0; i < 4; i++)
    value |= (uint32_t)header[at + i] << 8 * i;
  return value;
}

/* A bundle may come from anyone, and must not steer the terminal. */
static void print_text(const char *before, const char *text) {
  fputs(before, stdout);
  for (; *text; text++)
    putchar((unsigned char)*text < ' ' || *text == '\177' ? '?' : *text);
}

static void print_list(const char *label, const char *const *items) {
  for (; *items; items++) {
    printf("  %-9s", label);
    print_text("", *items);
    putchar('\n');
  }
}

static void print_kernel(const dlgpu_kernel_info *kernel) {
  print_text("  kernel   ", kernel->name);
  putchar('(');
  for (size_t i = 0; i < kernel->param_count; i++) {
    const dlgpu_param *param = kernel->params[i];
    print_text(i ? ", " : "", *param->type_name ? param->type_name : PARAM_KINDS[param->kind]);
    if (!*param->type_name && param->kind != DLGPU_PARAM_POINTER) printf(":%zu", param->size);
    if (*param->name) print_text(" ", param->name);
  }
  putchar(')');
  const size_t *block = kernel->required_block;
  if (block[0]) printf(" in blocks of %zu x %zu x %zu", block[0], block[1], block[2]);
  if (strcmp(kernel->symbol, kernel->name) != 0) print_text(" as ", kernel->symbol);
  putchar('\n');
}

static void print_parts(const dlgpu_binary *binary) {
  const dlgpu_part *part;
  for (size_t i = 0; (part = dlgpu_binary_part(binary, i)); i++) {
    if (part->kind == DLGPU_PART_SOURCE)
      printf("\nsource in %s, %zu bytes\n",
             part->language == DLGPU_LANGUAGE_CUDA ? "CUDA C++" : "OpenCL C", part->size);
    else
      printf("\n%s for %s, %zu bytes, needs a driver for CUDA %d.%d or later\n",
             part->kind == DLGPU_PART_PTX ? "PTX" : "cubin", part->target, part->size,
             part->driver_major, part->driver_minor);
    print_list("file", part->files);
    print_list("option", part->options);
    print_list("instance", part->instances);
    for (const dlgpu_kernel_info *const *kernel = part->kernels; *kernel; kernel++)
      print_kernel(*kernel);
  }
}

static void write_list(json_writer *json, const char *key, const char *const *items) {
  json_open(json, key, '[');
  for (; *items; items++)
    json_string(json, NULL, *items);
  json_close(json, ']');
}

static void write_kernel(json_writer *json, const dlgpu_kernel_info *kernel) {
  json_open(json, NULL, '{');
  json_string(json, "name", kernel->name);
  json_string(json, "symbol", kernel->symbol);
  json_open(json, "required_block", '[');
  for (int axis = 0; axis < 3; axis++)
    json_integer(json, NULL, kernel->required_block[axis]);
  json_close(json, ']');
  json_open(json, "params", '[');
  for (size_t i = 0; i < kernel->param_count; i++) {
    const dlgpu_param *param = kernel->params[i];
    json_open(json, NULL, '{');
    json_string(json, "name", param->name);
    json_string(json, "type_name", param->type_name);
    json_string(json, "kind", PARAM_KINDS[param->kind]);
    json_integer(json, "size", param->size);
    json_integer(json, "alignment", param->alignment);
    json_close(json, '}');
  }
  json_close(json, ']');
  json_close(json, '}');
}

static void write_part(json_writer *json, const dlgpu_part *part) {
  char driver[32];
  snprintf(driver, sizeof driver, "%d.%d", part->driver_major, part->driver_minor);
  json_open(json, NULL, '{');
  json_string(json, "kind", PART_KINDS[part->kind]);
  json_string(json, "language", part->language == DLGPU_LANGUAGE_CUDA ? "cuda" : "opencl");
  json_integer(json, "size", part->size);
  json_string(json, "target", *part->target ? part->target : NULL);
  json_string(json, "driver_version", *part->target ? driver : NULL);
  write_list(json, "files", part->files);
  write_list(json, "options", part->options);
  write_list(json, "instances", part->instances);
  json_open(json, "kernels", '[');
  for (const dlgpu_kernel_info *const *kernel = part->kernels; *kernel; kernel++)
    write_kernel(json, *kernel);
  json_close(json, ']');
  json_close(json, '}');
}

static void report(const dlgpu_binary *binary, bool as_json) {
  size_t size;
  uint32_t version = header_field(dlgpu_binary_data(binary, &size), VERSION_AT);
  if (!as_json) {
    printf("A bundle of format version %u, %zu bytes\n", (unsigned)version, size);
    print_parts(binary);
    return;
  }
  json_writer json = {0};
  json_open(&json, NULL, '{');
  json_integer(&json, "format_version", version);
  json_integer(&json, "size", size);
  json_open(&json, "parts", '[');
  for (size_t i = 0; dlgpu_binary_part(binary, i); i++)
    write_part(&json, dlgpu_binary_part(binary, i));
  json_close(&json, ']');
  json_close(&json, '}');
}

/* Stops once past the size that the header states, so that /dev/zero or a film is soon refused. */
static unsigned char *read_bundle(FILE *file, size_t *size) {
  unsigned char *data = NULL;
  for (size_t capacity = 4096;; capacity *= 2) {
    unsigned char *larger = realloc(data, capacity);
    if (!larger) break;
    data = larger;
    *size += fread(data + *size, 1, capacity - *size, file);
    if (ferror(file)) break;
    if (*size < capacity || *size > MAX_BYTES || *size > header_field(data, SIZE_AT) ||
        memcmp(data + 1, "DLGPU", strlen("DLGPU")) != 0)
      return data;
  }
  free(data);
  return NULL;
}

static int inspect(const char *path, bool as_json) {
  FILE *file = fopen(path, "rb");
  size_t size = 0;
  unsigned char *data = file ? read_bundle(file, &size) : NULL;
  int cause = errno;
  if (file) fclose(file);
  if (!data) return fail("cannot read %s: %s", path, strerror(cause));
  dlgpu_binary *binary;
  dlgpu_status status = dlgpu_binary_load(data, size, &binary);
  free(data);
  if (status != DLGPU_OK) return fail("%s: %s", path, dlgpu_last_error());
  report(binary, as_json);
  dlgpu_binary_destroy(binary);
  return EXIT_SUCCESS;
}

static int run_inspect(char **args) {
  const char *path = NULL;
  bool as_json = false;
  for (; *args; args++) {
    if (strcmp(*args, "--json") == 0)
      as_json = true;
    else if (**args == '-' || path)
      return misuse(&inspect_command, "unexpected \"%s\"", *args);
    else
      path = *args;
  }
  return path ? inspect(path, as_json) : misuse(&inspect_command, "name the bundle");
}

const command inspect_command = {
    .name = "inspect",
    .synopsis = "[--json] BUNDLE",
    .summary = "Check a bundle and list its parts and kernels",
    .help = "  --json  print one JSON object\n\n"
            "It needs no device, driver or NVRTC, and fails if the bundle is damaged.\n",
    .run = run_inspect,
};
