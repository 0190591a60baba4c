/* A .cu file is preprocessed once for each side, as nvcc does it. The host's side becomes one
 * object and the kernels another, and the two are joined. */
#include "unit.h"

#include "host_compiler.h"
#include "system_calls.h"
#include "texts.h"

#include <inttypes.h>
#include <string.h>

static char *preprocess(const request *r, word_list line, const char *input) {
  const char *output = temporary_file(".ii");
  run_with(r, line, "-E", input, "-o", output, NULL);
  return read_whole(output, NULL);
}

static char *preprocess_for_device(const request *r, const char *input, int arch) {
  word_list line = source_command(r, "cu");
  add_word(&line, scrap_text("-D__CUDA_ARCH__=%d0", arch));
  add_word(&line, "-U_FORTIFY_SOURCE");
  add_word(&line, "-w"); /* the host's side has told of them */
  return preprocess(r, line, input);
}

typedef struct {
  const request *request;
  const char *input;
  const kernel_list *kernels;
} device_job;

static dlgpu_source source_for(device_job job, int arch) {
  outline o = read_outline(preprocess_for_device(job.request, job.input, arch));
  return (dlgpu_source){.name = job.input, .text = device_side(&o, job.kernels)};
}

/* Code for newer cards often has inline PTX, and a plain way beside it for older ones. That way is
 * not taken unless it must be, since some programs have nothing there. */
static dlgpu_source source_to_translate(device_job job, dlgpu_source as_asked, int arch) {
  const request *r = job.request;
  if (arch <= PLAIN_ARCH || host_takes(r, as_asked, job.kernels)) return as_asked;
  dlgpu_source plain = source_for(job, PLAIN_ARCH);
  if (!host_takes(r, plain, job.kernels)) return as_asked;
  if (!r->is_quiet)
    fprintf(stderr,
            "warning: OpenCL and the host get the code of %s for __CUDA_ARCH__ %d0, since they "
            "refuse that for %d0\n",
            job.input, PLAIN_ARCH, arch);
  return plain;
}

static dlgpu_source device_source(device_job job) {
  int arch = job.request->arch ? job.request->arch : USUAL_ARCH,
      for_nvrtc = nvrtc_arch(job.request);
  dlgpu_source as_asked = source_for(job, arch);
  dlgpu_source translated = source_to_translate(job, as_asked, arch);
  dlgpu_source made = for_nvrtc > arch ? source_for(job, for_nvrtc) : as_asked;
  if (strcmp(made.text, translated.text) != 0)
    made.text =
        scrap_text("#ifdef __DLGPU_TRANSLATOR\n%s#else\n%s#endif\n", translated.text, made.text);
  return made;
}

/* It differs between any two files of a program, by FNV-1a. */
static const char *unit_name(const char *text, const char *object) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char *c = scrap_text("%s%s", text, object); *c; c++)
    hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
  return scrap_text("dlgpu_unit_%016" PRIx64, hash);
}

/* With -flto, the object would not hold the strings that list_kernels reads. */
static void compile_host_side(const request *r, const char *text, const char *object) {
  const char *file = temporary_file(".ii");
  write_whole(file, text);
  word_list line = host_command(r, true);
  if (r->standard) add_word(&line, r->standard);
  run_with(r, line, "-fno-lto", "-c", file, "-o", object, NULL);
}

/* The user's options are for the host's code, and could change what a kernel computes. */
static void compile_package(const request *r, const char *text, const char *object) {
  const char *file = temporary_file(".c");
  write_whole(file, text);
  run_with(r, host_command(r, false), "-x", "c", "-std=gnu11", r->debugs_kernels ? "-O0" : "-O3",
           r->debugs_kernels ? "-g" : "-g0", "-w", "-fPIC", "-fno-fast-math", "-ffp-contract=off",
           "-fno-strict-aliasing", "-fno-math-errno", "-fno-trapping-math", "-DDLGPU_HOST_FLAGS",
           "-fvisibility=hidden", scrap_text("-isystem%s/include", home_folder()), "-c", file, "-o",
           object, NULL);
}

static bool has_device_code(const outline *o) {
  for (const declaration *d = o->declarations; d; d = d->next)
    if (d->device_name || is_device_variable(d)) return true;
  return false;
}

void compile_cuda(const request *r, const char *input, const char *object, const char *dependent) {
  word_list line = source_command(r, "cu");
  add_dependency_options(&line, r, dependent);
  char *text = preprocess(r, line, input);
  const char *unit = unit_name(text, dependent);
  outline host = read_outline(text);
  if (!has_device_code(&host)) {
    compile_host_side(r, host_side(&host, unit), object);
    return;
  }
  const char *hosts_object = temporary_file(".o"), *kernels_object = temporary_file(".o");
  compile_host_side(r, host_side(&host, unit), hosts_object);
  size_t size;
  const char *bytes = read_whole(hosts_object, &size);
  kernel_list kernels = list_kernels(&host, unit, bytes, size);
  dlgpu_source source = device_source((device_job){r, input, &kernels});
  compile_package(r, package_kernels(r, unit, source, &kernels), kernels_object);
  run_with(r, host_command(r, false), "-r", "-nostdlib", hosts_object, kernels_object, "-o", object,
           NULL);
}
