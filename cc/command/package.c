/* A file's kernels, compiled for every back end and written out as C. */
#include "command.h"
#include "generated.h"
#include "texts.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

/* A program needs one, and a file may have only variables. */
static const char SPARE_KERNEL[] = "__global__ void dlgpu_nothing() {}\n";

static int oldest_arch(void) {
  static int oldest = -1;
  if (oldest >= 0) return oldest;
  dlgpu_binary *trial = NULL;
  dlgpu_compile(&(dlgpu_source){.name = "trial.cu", .text = SPARE_KERNEL}, "bundle", &trial);
  const dlgpu_part *part;
  oldest = 0;
  for (size_t i = 0; (part = dlgpu_binary_part(trial, i)); i++)
    if (part->kind == DLGPU_PART_PTX) oldest = (int)strtol(strchr(part->target, '_') + 1, NULL, 10);
  dlgpu_binary_destroy(trial);
  return oldest;
}

int nvrtc_arch(const request *r) {
  int wanted = r->arch ? r->arch : USUAL_ARCH;
  return oldest_arch() && wanted > oldest_arch() ? wanted : oldest_arch();
}

/* What one compiler made of the source. */
typedef struct {
  dlgpu_binary *binary; /* NULL if it failed */
  const char *log;
} attempt;

static attempt try_for(const dlgpu_source *source, const char *target) {
  attempt made;
  dlgpu_status status = dlgpu_compile(source, target, &made.binary);
  if (status == DLGPU_ERR_OUT_OF_MEMORY) exit(fail_with(status));
  const char *log = made.binary ? dlgpu_binary_log(made.binary) : dlgpu_last_error();
  made.log = scrap_text("%s%s", log, !*log || ends_with(log, "\n") ? "" : "\n");
  return made;
}

/* Only in making a cubin does NVRTC find a function that is defined nowhere. */
static attempt try_for_cuda(const request *r, const dlgpu_source *source, bool is_known_whole) {
  int arch = nvrtc_arch(r);
  if (!arch) return (attempt){NULL, ""};
  bool is_named = arch == r->arch;
  return try_for(source,
                 scrap_text("bundle:%s_%d%s", is_named || !is_known_whole ? "sm" : "compute", arch,
                            is_named ? r->arch_suffix : ""));
}

static bool has_all(const dlgpu_binary *binary, const word_list *names) {
  for (size_t i = 0; i < names->count; i++)
    if (!dlgpu_binary_lowered_name(binary, names->words[i])) return false;
  return binary;
}

static void warn(const request *r, const char *heading, const char *log) {
  if (!r->is_quiet && *log) fprintf(stderr, "%s%s", heading, log);
}

static void write_c_file(FILE *out, const char *name, const dlgpu_binary *binary,
                         bool is_for_host) {
  char *text = make_c_file(".h", name, binary, is_for_host);
  if (!text) exit(fail("out of memory"));
  fputs(text, out);
  free(text);
}

static char *write_package(const char *unit, const dlgpu_binary *bundle, const dlgpu_binary *code,
                           const kernel_list *kernels) {
  writing w;
  FILE *out = start_writing(&w);
  if (code) write_c_file(out, scrap_text("%s_code", unit), code, true);
  write_c_file(out, "dlgpu_bundle", bundle, false);
  fprintf(out,
          "#include <dlgpu_cc/unit.h>\n"
          "const struct dlgpu_cc_unit %s = {dlgpu_bundle, sizeof dlgpu_bundle, %s, %zu,\n"
          "  (const struct dlgpu_cc_instance[]){\n",
          unit, code ? scrap_text("&%s_code", unit) : "0", kernels->keys.count);
  for (size_t i = 0; i < kernels->keys.count; i++)
    fprintf(out, "    {%s, %s},\n", quoted(kernels->keys.words[i]),
            quoted(kernels->instances.words[i]));
  fputs("    {0}}};\n", out);
  return finish_writing(&w);
}

static dlgpu_source with_options(const request *r, dlgpu_source source,
                                 const kernel_list *kernels) {
  word_list options = r->for_device;
  if (r->standard && strstr(r->standard, "++2")) add_word(&options, "-std=c++20");
  if (!kernels->names.count) source.text = scrap_text("%s%s", source.text, SPARE_KERNEL);
  source.language = DLGPU_LANGUAGE_CUDA;
  source.options = options.words;
  source.instances = kernels->instances.words;
  return source;
}

bool host_takes(const request *r, dlgpu_source source, const kernel_list *kernels) {
  source = with_options(r, source, kernels);
  dlgpu_binary *code = try_for(&source, "host").binary;
  bool has_every_kernel = has_all(code, &kernels->names);
  dlgpu_binary_destroy(code);
  return has_every_kernel;
}

char *package_kernels(const request *r, const char *unit, dlgpu_source source,
                      const kernel_list *kernels) {
  source = with_options(r, source, kernels);
  attempt host = try_for(&source, "host");
  bool runs_on_host = has_all(host.binary, &kernels->names);
  attempt cuda = try_for_cuda(r, &source, runs_on_host), bundle = cuda;
  if (!cuda.binary && !runs_on_host) {
    fputs(*cuda.log ? cuda.log : host.log, stderr);
    exit(fail("%s has a kernel that no back end can run", source.name));
  }
  if (!cuda.binary) {
    warn(r, scrap_text("warning: CUDA will refuse the kernels of %s:\n", source.name), cuda.log);
    bundle = try_for(&source, "bundle:source");
    if (!bundle.binary) exit(fail("%s", bundle.log));
  }
  warn(r, "", bundle.log);
  if (!runs_on_host)
    warn(r, scrap_text("warning: the host will refuse kernels of %s:\n", source.name), host.log);
  char *text = write_package(unit, bundle.binary, host.binary, kernels);
  dlgpu_binary_destroy(bundle.binary);
  dlgpu_binary_destroy(host.binary);
  return text;
}
