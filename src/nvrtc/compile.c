/* Compiling CUDA C++.
 *
 * Probes must name the kernels before the compiler has seen the text, so the first pass guesses.
 * Where it guessed wrong or missed one, another pass asks for the kernels that really came out. A
 * failed probe never fails a build: its kernel keeps the sizes that PTX tells. */
#include "base/answers.h"
#include "base/log.h"
#include "base/os.h"
#include "base/recursion.h"
#include "nvrtc/internal.h"

#include <string.h>

static const struct {
  const char *complaint, *option;
} REMEDIES[] = {
    /* It takes no function for the host, and counts a lambda with an `auto` parameter as one. */
    {"Consider using -default-device", "-default-device"},
    /* Our std::min binds a reference to an integer; see headers/cxx.cuh. */
    {"address of a bit field", "-D__DLGPU_INTEGERS_BY_VALUE"},
    {"error: extern declaration of the entity", "-D__DLGPU_CONSTANTS_BY_VALUE"},
    /* It also ties with a program's own template of two types, and cannot take `{}`. */
    {"(_A &&, _B &&", "-D__DLGPU_CONSTANTS_BY_VALUE"},
    {"identifier \"__typeof", "-D__DLGPU_TYPEOF"}};

typedef struct pass {
  const dlg_nvrtc *nvrtc;
  const dlg_job *job;
  dlg_arena *scratch;
  dlg_nvrtc_headers headers;
  bool has_implicit_headers, has_remedy[DLG_COUNT(REMEDIES)];
  bool cubin_recurses, is_assembled_apart;
  dlg_probes probes;
  nvrtcProgram program;
  const char **options;
  int option_count;
  nvrtcResult result;
} pass;

static size_t length_of(const char *const *list) {
  size_t count = 0;
  while (list[count])
    count++;
  return count;
}

static dlgpu_status list_options(pass *run) {
  const dlg_nvrtc *nvrtc = run->nvrtc;
  const dlg_job *job = run->job;
  const char **options = dlg_arena_array(
      run->scratch, length_of(job->options) + 10 + DLG_COUNT(REMEDIES), sizeof *options);
  const char *arch =
      dlg_arena_format(run->scratch, "-arch=%s_%d%.1s", job->target.is_cubin ? "sm" : "compute",
                       job->target.arch, &job->target.suffix);
  if (!options || !arch) return dlg_no_memory();
  int count = 0, version = nvrtc->compiler.version;
  /* Else it may put a random number in the symbols of an unnamed namespace. */
  if (job->is_reproducible && version >= 1209) options[count++] = "-frandom-seed=1";
  bool has_arch = false, has_dialect = false;
  for (const char *const *option = job->options; *option; option++) {
    options[count++] = *option;
    has_arch |= dlg_starts_with(*option, "-arch") || dlg_starts_with(*option, "--gpu-arch");
    has_dialect |= dlg_starts_with(*option, "-std") || dlg_starts_with(*option, "--std");
  }
  if (!has_arch) options[count++] = arch;
  /* The default of later releases; that of these is C++03. */
  if (!has_dialect && version < 1200) options[count++] = "-std=c++17";
  for (const char **option = nvrtc->include_options; *option; option++)
    options[count++] = *option;
  /* Otherwise it raises the whole process's stack limit, and starts the driver for its cache. */
  if (version >= 1108) options[count++] = "--modify-stack-limit=false";
  if (version >= 1209) options[count++] = "--no-cache";
  run->options = options;
  run->option_count = count;
  return DLGPU_OK;
}

static dlgpu_status create_program(pass *run) {
  const dlg_job *job = run->job;
  const char *preamble = dlg_nvrtc_preamble(run->scratch, job, run->has_implicit_headers);
  const char *text = preamble ? dlg_arena_format(run->scratch, "%s%s\n\n%s", preamble, job->text,
                                                 run->probes.count ? dlg_probe_definitions : "")
                              : NULL;
  if (!text) return dlg_no_memory();
  DLG_TRY(NVRTC(run->nvrtc, nvrtcCreateProgram, &run->program, text, job->name,
                (int)run->headers.count, run->headers.texts, run->headers.names));
  for (const char *const *instance = job->instances; *instance; instance++)
    DLG_TRY(NVRTC(run->nvrtc, nvrtcAddNameExpression, run->program, *instance));
  for (size_t i = 0; i < run->probes.count; i++) {
    const char *expression = dlg_probe_expression(run->scratch, run->probes.kernels[i]);
    if (!expression) return dlg_no_memory();
    DLG_TRY(NVRTC(run->nvrtc, nvrtcAddNameExpression, run->program, expression));
  }
  return DLGPU_OK;
}

static void call_compiler(void *argument) {
  pass *run = argument;
  run->result =
      run->nvrtc->functions->nvrtcCompileProgram(run->program, run->option_count, run->options);
}

static dlgpu_status fetch(const pass *run, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                          nvrtcResult (*get)(nvrtcProgram, char *), dlg_arena *arena,
                          const char **out, size_t *size) {
  DLG_TRY(dlg_vendor_check(DLGPU_LIB_NVRTC, "reading NVRTC's output",
                           (int)get_size(run->program, size)));
  char *bytes = NULL;
  DLG_TRY(dlg_answer_room(arena, *size, &bytes));
  *out = bytes;
  return dlg_vendor_check(DLGPU_LIB_NVRTC, "reading NVRTC's output", (int)get(run->program, bytes));
}

static dlgpu_status compile(pass *run, dlg_compiled *compiled) {
  const dlg_nvrtc_functions *call = run->nvrtc->functions;
  DLG_TRY(create_program(run));
  /* Releases up to 12.0 leave LC_NUMERIC set to "C". */
  dlg_keeping_locale(call_compiler, run);
  size_t size = 0;
  DLG_TRY(fetch(run, call->nvrtcGetProgramLogSize, call->nvrtcGetProgramLog, &compiled->arena,
                &compiled->log, &size));
  dlgpu_status status = dlg_vendor_check(DLGPU_LIB_NVRTC, "nvrtcCompileProgram", (int)run->result);
  return status == DLGPU_OK
             ? DLGPU_OK
             : dlg_fail_native(status, (int)run->result, "%s:\n%s", dlg_cause(), compiled->log);
}

static dlgpu_status read_instances(const pass *run, dlg_compiled *compiled) {
  compiled->instance_count = length_of(run->job->instances);
  compiled->instances =
      dlg_arena_array(&compiled->arena, compiled->instance_count, sizeof *compiled->instances);
  if (!compiled->instances) return dlg_no_memory();
  for (size_t i = 0; i < compiled->instance_count; i++) {
    const char *expression = run->job->instances[i], *lowered = NULL;
    DLG_TRY(NVRTC(run->nvrtc, nvrtcGetLoweredName, run->program, expression, &lowered));
    dlg_instance *instance = &compiled->instances[i];
    instance->expression = dlg_arena_string(&compiled->arena, expression);
    instance->lowered = dlg_arena_string(&compiled->arena, lowered);
    if (!instance->expression || !instance->lowered) return dlg_no_memory();
    dlg_signature *kernel = dlg_compiled_entry(compiled, lowered);
    if (kernel) kernel->name = instance->expression + (*expression == '&');
  }
  return DLGPU_OK;
}

static dlgpu_status read_output(pass *run, dlg_compiled *compiled) {
  const dlg_nvrtc_functions *call = run->nvrtc->functions;
  bool is_cubin = run->job->target.is_cubin;
  const char *ptx = "";
  size_t size = 0;
  DLG_TRY(fetch(run, call->nvrtcGetPTXSize, call->nvrtcGetPTX,
                is_cubin ? run->scratch : &compiled->arena, &ptx, &size));
  if (is_cubin)
    DLG_TRY(fetch(run, call->nvrtcGetCUBINSize, call->nvrtcGetCUBIN, &compiled->arena,
                  &compiled->code, &compiled->size));
  if (compiled->size) DLG_TRY(dlg_ptx_recurses(run->scratch, ptx, &run->cubin_recurses));
  /* The user's own -arch may have asked for PTX alone. */
  if (!compiled->size) {
    compiled->code = is_cubin ? dlg_arena_string(&compiled->arena, ptx) : ptx;
    compiled->size = strlen(ptx);
  }
  if (!compiled->code) return dlg_no_memory();
  if (strstr(ptx, ".entry")) DLG_TRY(dlg_ptx_read_signatures(ptx, compiled));

  size_t kept = 0;
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (!dlg_starts_with(compiled->kernels[i].entry, "_ZN11dlgpu_probe"))
      compiled->kernels[kept++] = compiled->kernels[i];
  compiled->kernel_count = kept;
  return read_instances(run, compiled);
}

static bool wants_probes(const dlg_job *job) {
  return !job->is_for_export && !job->is_translated;
}

/* How a kernel is named in a probe; NULL if it has no name of its own, being one of several
 * overloads or an instance that nobody asked for. */
static const char *expression_for(const dlg_compiled *compiled, const dlg_signature *kernel) {
  for (const dlg_signature *other = compiled->kernels;
       other < compiled->kernels + compiled->kernel_count; other++)
    if (other != kernel && !strcmp(other->name, kernel->name)) return NULL;
  return dlg_starts_with(kernel->name, "_Z") ? NULL : kernel->name;
}

/* Applies the probes of this pass, and lists in `wanted` those that it should have had. */
static dlgpu_status apply_probes(const pass *run, dlg_compiled *compiled, dlg_probes *wanted,
                                 bool *missed) {
  for (size_t i = 0; i < compiled->kernel_count; i++) {
    dlg_signature *kernel = &compiled->kernels[i];
    const char *name = kernel->param_count ? expression_for(compiled, kernel) : NULL, *lowered;
    if (!name) continue;
    DLG_TRY(dlg_probes_add(run->scratch, wanted, dlg_arena_string(run->scratch, name)));
    const char *expression = dlg_probe_expression(run->scratch, name);
    if (!expression) return dlg_no_memory();
    if (run->nvrtc->functions->nvrtcGetLoweredName(run->program, expression, &lowered) ==
        NVRTC_SUCCESS)
      dlg_probe_apply(lowered, kernel);
    else
      *missed = true;
  }
  return DLGPU_OK;
}

static void destroy_program(pass *run) {
  if (run->program) run->nvrtc->functions->nvrtcDestroyProgram(&run->program);
  run->program = NULL;
}

/* NVRTC assembles only its own PTX, so a cubin cannot have the guards of base/recursion.h. But the
 * assembler assumes nothing of a call if it does not copy the function into each kernel. */
static dlgpu_status compile_and_read(pass *run, dlg_compiled *compiled) {
  DLG_TRY(compile(run, compiled));
  DLG_TRY(read_output(run, compiled));
  if (!run->cubin_recurses || run->is_assembled_apart) return DLGPU_OK;
  run->is_assembled_apart = true;
  run->options[run->option_count++] = "-Xptxas=--cloning=no";
  destroy_program(run);
  dlg_compiled_release(compiled);
  return compile_and_read(run, compiled);
}

/* On success the pass's probes become the ones that it should have had. */
static dlgpu_status run_pass(pass *run, dlg_compiled *compiled, bool *missed) {
  dlg_probes wanted = {0};
  dlgpu_status status = compile_and_read(run, compiled);
  if (status == DLGPU_OK && wants_probes(run->job))
    status = apply_probes(run, compiled, &wanted, missed);
  destroy_program(run);
  run->probes = wanted;
  if (status != DLGPU_OK) dlg_compiled_release(compiled);
  return status;
}

static dlgpu_status guess_probes(pass *run) {
  const dlg_job *job = run->job;
  /* A variable's name expression begins with '&', though a kernel's may too. */
  for (const char *const *instance = job->instances; *instance; instance++)
    if (**instance != '&') DLG_TRY(dlg_probes_add(run->scratch, &run->probes, *instance));
  return dlg_probes_guess(run->scratch, &run->probes, job->text);
}

/* Keeps the probes that the compiler's complaint does not quote. Whether it quoted any. */
static bool drop_blamed(dlg_arena *arena, dlg_probes *probes, const char *complaint) {
  size_t before = probes->count;
  probes->count = 0;
  for (size_t i = 0; i < before; i++) {
    const char *expression = dlg_probe_expression(arena, probes->kernels[i]);
    /* Older releases do not show the line, and only put the name in quotation marks. */
    const char *name = dlg_arena_format(arena, "function \"%s\"", probes->kernels[i]);
    if (expression && name && !strstr(complaint, expression) && !strstr(complaint, name))
      probes->kernels[probes->count++] = probes->kernels[i];
    else
      dlg_log(DLGPU_LOG_WARN,
              "the name %s is ambiguous, so only the sizes of its arguments are checked",
              probes->kernels[i]);
  }
  return probes->count < before;
}

/* Gives the option that answers the compiler's complaint, unless it has been given. */
static bool add_remedy(pass *run, const char *complaint) {
  for (size_t i = 0; i < DLG_COUNT(REMEDIES); i++) {
    if (run->has_remedy[i] || !strstr(complaint, REMEDIES[i].complaint)) continue;
    run->options[run->option_count++] = REMEDIES[i].option;
    return run->has_remedy[i] = true;
  }
  return false;
}

/* `status` is that of the pass before. */
static dlgpu_status run_with_remedies(pass *run, dlgpu_status status, dlg_compiled *compiled,
                                      bool *missed) {
  while (status == DLGPU_ERR_COMPILE && add_remedy(run, dlg_cause()))
    status = run_pass(run, compiled, missed);
  return status;
}

/* nvcc includes <math.h>, <limits.h> and others before every file, and NVRTC does not. A program
 * for NVRTC may declare their names in its own way, so only one that has failed without them gets
 * them. If that does not help, the first complaint stands. */
static dlgpu_status run_with_implicit_headers(pass *run, dlg_compiled *compiled, bool *missed) {
  int native = dlg_cause_native();
  const char *complaint = dlg_arena_string(run->scratch, dlg_cause());
  if (!complaint) return dlg_no_memory();
  run->has_implicit_headers = true;
  dlgpu_status status = run_with_remedies(run, run_pass(run, compiled, missed), compiled, missed);
  return status == DLGPU_ERR_COMPILE ? dlg_fail_native(status, native, "%s", complaint) : status;
}

static dlgpu_status run_passes(pass *run, dlg_compiled *compiled) {
  DLG_TRY(list_options(run));
  DLG_TRY(dlg_nvrtc_list_headers(run->scratch, run->nvrtc, run->job, &run->headers));
  if (wants_probes(run->job)) DLG_TRY(guess_probes(run));
  bool had_probes = run->probes.count, missed = false;
  dlgpu_status status = run_pass(run, compiled, &missed);
  /* Without probes, an error is the user's own, and the log speaks only of their text. */
  if (status == DLGPU_ERR_COMPILE && had_probes) status = run_pass(run, compiled, &missed);
  status = run_with_remedies(run, status, compiled, &missed);
  if (status == DLGPU_ERR_COMPILE && !run->job->is_translated)
    status = run_with_implicit_headers(run, compiled, &missed);
  if (status != DLGPU_OK || !missed) return status;

  dlg_compiled better = {0};
  dlg_probes asked = run->probes;
  status = run_pass(run, &better, &missed);
  if (status == DLGPU_ERR_COMPILE && drop_blamed(run->scratch, &asked, dlg_cause()) &&
      asked.count) {
    run->probes = asked;
    status = run_pass(run, &better, &missed);
  }
  if (status != DLGPU_OK) return status == DLGPU_ERR_COMPILE ? DLGPU_OK : status;
  dlg_compiled_release(compiled);
  *compiled = better;
  return DLGPU_OK;
}

dlgpu_status dlg_nvrtc_compile(const dlg_compiler *compiler, const dlg_job *job,
                               dlg_compiled *compiled, void **module) {
  (void)module;
  const dlg_nvrtc *nvrtc = (const dlg_nvrtc *)compiler;
  if (job->target.is_cubin && !nvrtc->functions->nvrtcGetCUBIN)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "NVRTC %d.%d makes no cubins", nvrtc->major,
                    nvrtc->minor);
  dlg_arena scratch = {0};
  pass run = {.nvrtc = nvrtc, .job = job, .scratch = &scratch};
  dlgpu_status status = run_passes(&run, compiled);
  dlg_arena_release(&scratch);
  return status;
}
