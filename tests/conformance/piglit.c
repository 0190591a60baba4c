/* Usage: piglit run SELECTOR FILE...
 *        piglit compile TARGET FILE...
 *
 * Runs piglit's OpenCL program tests on a device, or only compiles them, from the folder that
 * piglit's paths start in. Prints a line for each case: the verdict, the file, the case and
 * a reason. The verdict is pass, skip, FAIL, or LAX for a number where piglit expects a NaN. Exits
 * with 77 if there is no such device or compiler; scripts/piglit judges the rest.
 */
#include "piglit_file.h"

#include <dlgpu.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGS = 64, MAX_OPTIONS = 32, UNWRITTEN = 0xa5, EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

static dlgpu_context *context; /* NULL when only compiling */
static const char *target;
static char reason[512];

typedef struct launch {
  dlgpu_kernel *kernel;
  dlgpu_arg args[MAX_ARGS];
  dlgpu_mem buffers[MAX_ARGS];
  dlgpu_image images[MAX_ARGS];
  argument inputs[MAX_ARGS], outputs[MAX_ARGS];
  size_t count;
} launch;

static bool fail(const char *why) {
  snprintf(reason, sizeof reason, "%s", why);
  for (char *at = reason; (at = strchr(at, '\n'));)
    *at = ' ';
  return false;
}

static bool ok(dlgpu_status status) {
  return status == DLGPU_OK || fail(dlgpu_last_error());
}

static void report(const char *verdict, const char *path, const section *test, const char *why) {
  printf("%s %s: %s%s%s\n", verdict, path, setting(test, "name", ""), *why ? ": " : "", why);
}

static bool read_arguments(const section *test, launch *l) {
  for (size_t i = 0; i < test->count; i++) {
    bool is_input = strcmp(test->entries[i].key, "arg_in") == 0;
    if (!is_input && strcmp(test->entries[i].key, "arg_out") != 0) continue;
    argument arg;
    if (!read_argument(test->entries[i].value, &arg) || arg.index >= MAX_ARGS) {
      free(arg.bytes);
      return fail("an argument cannot be read");
    }
    argument *slot = &(is_input ? l->inputs : l->outputs)[arg.index];
    free(slot->bytes);
    *slot = arg;
    if (arg.index >= l->count) l->count = arg.index + 1;
  }
  return true;
}

static bool bind_image(launch *l, size_t i) {
  const argument *in = &l->inputs[i], *shaped = in->image.width ? in : &l->outputs[i];
  if (!ok(dlgpu_image_create(context, shaped->image, &l->images[i]))) return false;
  l->args[i] = dlgpu_arg_image(l->images[i]);
  return !in->bytes || ok(dlgpu_image_from_host(dlgpu_context_stream(context), l->images[i], NULL,
                                                in->bytes, in->size));
}

static bool bind_argument(launch *l, size_t i) {
  const argument *in = &l->inputs[i];
  if (in->image.width || l->outputs[i].image.width) return bind_image(l, i);
  const dlgpu_kernel_info *info = dlgpu_kernel_describe(l->kernel);
  if (in->is_sampler || (in->size && !in->is_buffer)) {
    l->args[i] =
        in->is_sampler ? dlgpu_arg_sampler(in->sampler) : dlgpu_arg_bytes(in->bytes, in->size);
    return true;
  }
  if (i < info->param_count && info->params[i]->kind == DLGPU_PARAM_LOCAL) {
    l->args[i] = dlgpu_arg_local(in->size);
    return true;
  }
  size_t size = in->bytes && in->size > l->outputs[i].size ? in->size : l->outputs[i].size;
  dlgpu_stream *stream = dlgpu_context_stream(context);
  if (size && !(ok(dlgpu_malloc(context, size, &l->buffers[i])) &&
                ok(dlgpu_memset(stream, l->buffers[i], UNWRITTEN, size))))
    return false;
  l->args[i] = dlgpu_arg_mem(l->buffers[i]);
  return !in->bytes || ok(dlgpu_memcpy_htod(stream, l->buffers[i], in->bytes, in->size));
}

static void read_sizes(const char *text, size_t rank, size_t *sizes) {
  char *end;
  for (size_t i = 0; i < rank && i < 3; i++, text = end)
    sizes[i] = strtoul(text, &end, 10);
}

static dlgpu_dims dims_of(const section *test, dlgpu_kernel *kernel) {
  dlgpu_dims dims = dlgpu_exactly(1, 1, 1);
  dims.rank = (uint32_t)strtoul(setting(test, "dimensions", "1"), NULL, 10);
  read_sizes(setting(test, "global_size", "1 1 1"), dims.rank, dims.threads);
  read_sizes(setting(test, "local_size", ""), dims.rank, dims.block);
  read_sizes(setting(test, "global_offset", ""), dims.rank, dims.offset);
  /* Some tests leave the group's size open, yet have every work-item write one __local variable. */
  if (!dims.block[0] && dlgpu_kernel_describe(kernel)->shared_bytes) dims.max_block = 1;
  return dims;
}

static bool check_output(const argument *expected, dlgpu_mem buffer, dlgpu_image image) {
  if (!expected->bytes) return true;
  unsigned char *got = malloc(expected->size);
  if (!got) return fail("out of memory");
  dlgpu_stream *stream = dlgpu_context_stream(context);
  bool passed = ok(image.id ? dlgpu_image_to_host(stream, got, expected->size, image, NULL)
                            : dlgpu_memcpy_dtoh(stream, got, buffer, expected->size)) &&
                compare(expected, got, reason, sizeof reason) != DISAGREES;
  free(got);
  return passed;
}

static bool run_case(dlgpu_program *program, const section *test) {
  launch l = {0};
  reason[0] = '\0';
  bool passed = ok(dlgpu_kernel_create(program, setting(test, "kernel_name", ""), &l.kernel)) &&
                read_arguments(test, &l);
  for (size_t i = 0; passed && i < l.count; i++)
    passed = bind_argument(&l, i);
  passed = passed && ok(dlgpu_launch(dlgpu_context_stream(context), l.kernel,
                                     dims_of(test, l.kernel), l.args, l.count));
  for (size_t i = 0; i < l.count; i++) {
    passed = passed && check_output(&l.outputs[i], l.buffers[i], l.images[i]);
    dlgpu_free(l.buffers[i]);
    dlgpu_image_destroy(l.images[i]);
    free(l.inputs[i].bytes);
    free(l.outputs[i].bytes);
  }
  dlgpu_kernel_destroy(l.kernel);
  return passed;
}

/* dlgpu takes "-D NAME" as one option without the space. */
static void split_options(const char *given, char *text, size_t capacity, const char **options) {
  snprintf(text, capacity, "%s", given);
  for (char *at = text; (at = strchr(at, '-')); at++)
    if ((at[1] == 'D' || at[1] == 'I') && at[2] == ' ') memmove(at + 2, at + 3, strlen(at + 2));
  size_t count = 0;
  for (char *word; count < MAX_OPTIONS - 1 && (word = strsep(&text, " "));)
    if (*word) options[count++] = word;
  options[count] = NULL;
}

static dlgpu_status build(const char *path, const section *config, dlgpu_program **program) {
  char name[PATH_MAX];
  char text[1024];
  const char *options[MAX_OPTIONS];
  const char *other = setting(config, "program_source_file", NULL);
  const char *slash = strrchr(path, '/');
  snprintf(name, sizeof name, "%.*s%s", other && slash ? (int)(slash + 1 - path) : 0, path,
           other ? other : path);
  split_options(setting(config, "build_options", ""), text, sizeof text, options);
  dlgpu_source source = {.name = name, .language = DLGPU_LANGUAGE_OPENCL, .options = options};
  if (context) return dlgpu_program_build(context, &source, program);
  dlgpu_binary *binary;
  dlgpu_status status = dlgpu_compile(&source, target, &binary);
  dlgpu_binary_destroy(binary);
  return status;
}

/* What a case needs that is outside OpenCL C 1.2, or NULL. Most drivers lack halves. */
static const char *out_of_scope(const section *test) {
  const char *extensions = setting(test, "require_device_extensions", "");
  size_t block = 0;
  read_sizes(setting(test, "local_size", ""), 1, &block);
  if (strstr(extensions, "fp16") && context &&
      dlgpu_context_device(context)->backend == DLGPU_BACKEND_OPENCL)
    return "half arithmetic";
  if (setting(test, "device_regex", NULL)) return "one vendor's devices";
  if (strtol(setting(test, "clc_version_min", "10"), NULL, 10) > 12) return "OpenCL 2";
  if (setting(test, "clc_version_max", NULL)) return "OpenCL 1.0 only";
  if (context && strstr(extensions, "fp64") && !dlgpu_context_device(context)->has_fp64)
    return "double";
  return block >= (size_t)1 << 20 ? "a block that no device has" : NULL;
}

static void run_file(const char *path, const piglit_file *file) {
  const section *config = file->sections;
  dlgpu_program *program = NULL;
  dlgpu_status status = out_of_scope(config) ? DLGPU_OK : build(path, config, &program);
  if (status == DLGPU_ERR_UNAVAILABLE) exit(EXIT_SKIPPED);
  bool is_built = ok(status);
  bool must_fail = setting(config, "expect_build_fail", NULL);
  if (must_fail) is_built = !is_built || fail("it builds, but should not");
  /* Where nothing runs, the build is the one case. */
  bool only_builds = !context || file->section_count == 1;
  for (size_t i = !only_builds; i < (only_builds ? 1 : file->section_count); i++) {
    const section *test = &file->sections[i];
    if (out_of_scope(test))
      report("skip", path, test, out_of_scope(test));
    else if (is_built && only_builds)
      report("pass", path, test, "");
    else if (is_built && run_case(program, test))
      report(reason[0] ? "LAX" : "pass", path, test, reason);
    else
      report("FAIL", path, test, reason);
  }
  dlgpu_program_destroy(program);
}

int main(int argc, char **argv) {
  if (argc < 4 || (strcmp(argv[1], "run") != 0 && strcmp(argv[1], "compile") != 0)) {
    fputs("Usage: piglit (run SELECTOR | compile TARGET) FILE...\n", stderr);
    return EXIT_USAGE;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  target = argv[2];
  if (strcmp(argv[1], "run") == 0 && dlgpu_context_create(argv[2], &context) != DLGPU_OK) {
    fprintf(stderr, "%s\n", dlgpu_last_error());
    return EXIT_SKIPPED;
  }
  for (int i = 3; i < argc; i++) {
    piglit_file file;
    if (read_piglit_file(argv[i], &file))
      run_file(argv[i], &file);
    else
      report("FAIL", argv[i], NULL, "the file cannot be read");
    release_piglit_file(&file);
  }
  dlgpu_context_destroy(context);
  return 0;
}
