/* Choosing among the NVRTCs of a machine. Each is opened only when those before it do not suit. */
#include "base/loader.h"
#include "base/log.h"
#include "nvrtc/internal.h"

#include <string.h>

static const dlg_symbol SYMBOLS[] = {
#define REQUIRED(name, ...) {#name, offsetof(dlg_nvrtc_functions, name), .is_optional = false},
#define OPTIONAL(name, ...) {#name, offsetof(dlg_nvrtc_functions, name), .is_optional = true},
#include "nvrtc/symbols.h"
};

typedef struct candidate {
  const char *name;
  enum { UNTRIED, WORKS, MISSING, BROKEN } state;
  const char *fault;
  dlg_nvrtc nvrtc;
} candidate;

static dlg_mutex lock = DLG_MUTEX_INIT;
static dlg_arena arena;
static candidate *candidates;
static size_t candidate_count;

static dlgpu_status list_candidates(void) {
  if (candidates) return DLGPU_OK;
  const char *only = dlg_setting_get(DLG_SETTING_NVRTC_LIBRARY);
  dlg_paths paths = {&only, 1};
  if (!only) DLG_TRY(dlg_candidates(&arena, DLG_THIS_SYSTEM, DLGPU_LIB_NVRTC, 0, &paths));
  candidates = dlg_arena_array(&arena, paths.count, sizeof *candidates);
  if (!candidates) return dlg_no_memory();
  for (candidate_count = 0; candidate_count < paths.count; candidate_count++)
    candidates[candidate_count].name = paths.items[candidate_count];
  return DLGPU_OK;
}

static dlgpu_status check_plausible(int number) {
  return number > 0 && number < 1000 ? DLGPU_OK
                                     : dlg_fail(DLGPU_ERR_UNAVAILABLE, "its answers are absurd");
}

static dlgpu_status read_archs(dlg_nvrtc *nvrtc) {
  static int before_11_2[] = {35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80};
  if (!nvrtc->functions->nvrtcGetNumSupportedArchs || !nvrtc->functions->nvrtcGetSupportedArchs) {
    nvrtc->archs = before_11_2;
    nvrtc->arch_count = DLG_COUNT(before_11_2);
    return DLGPU_OK;
  }
  DLG_TRY(NVRTC(nvrtc, nvrtcGetNumSupportedArchs, &nvrtc->arch_count));
  DLG_TRY(check_plausible(nvrtc->arch_count));
  nvrtc->archs = dlg_arena_array(&arena, (size_t)nvrtc->arch_count, sizeof(int));
  return nvrtc->archs ? NVRTC(nvrtc, nvrtcGetSupportedArchs, nvrtc->archs) : dlg_no_memory();
}

static bool is_on_disk(const char *name) {
  dlg_file_facts facts;
  return dlg_path_is_absolute(name) && dlg_file_examine(name, &facts);
}

/* NVRTC asks for its builtins by bare name, and so does not find them beside itself. A file that is
 * there and does not load may crash it. */
static dlgpu_status preload_builtins(const dlg_nvrtc *nvrtc) {
  char *path = dlg_builtins_path(&arena, DLG_THIS_SYSTEM, nvrtc->path, nvrtc->major, nvrtc->minor);
  if (!path) return dlg_no_memory();
  if (dlg_library_open(path) || !is_on_disk(path)) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s: %s", path, dlg_cause());
}

static dlgpu_status find_headers(dlg_nvrtc *nvrtc) {
  /* From the library's folder, in toolkit, pip, conda and Debian layouts. */
  static const char *const FOLDERS[] = {"../include", "../../cuda_runtime/include",
                                        "../targets/x86_64-linux/include",
                                        "../targets/sbsa-linux/include", "../../include"};
  const char **options = nvrtc->include_options = dlg_arena_array(&arena, 3, sizeof *options);
  if (!options) return dlg_no_memory();
  for (size_t i = 0; i < DLG_COUNT(FOLDERS); i++) {
    char *folder = dlg_arena_format(&arena, "%.*s%s", (int)dlg_path_folder_length(nvrtc->path),
                                    nvrtc->path, FOLDERS[i]);
    char *header = folder ? dlg_arena_format(&arena, "%s/cuda_fp16.h", folder) : NULL;
    dlg_file_facts facts;
    if (!header) return dlg_no_memory();
    if (!dlg_file_examine(header, &facts)) continue;
    options[0] = dlg_arena_format(&arena, "-I%s", folder);
    options[1] = dlg_arena_format(&arena, "-I%s/cccl", folder);
    return options[0] && options[1] ? DLGPU_OK : dlg_no_memory();
  }
  return DLGPU_OK;
}

typedef struct trial {
  const dlg_nvrtc *nvrtc;
  dlgpu_status status;
} trial;

static void compile_trial(void *argument) {
  trial *run = argument;
  const char *const none[] = {NULL};
  dlg_job job = {.name = "trial.cu",
                 .text = "__global__ void trial() {}",
                 .options = none,
                 .instances = none,
                 .target = {.arch = run->nvrtc->archs[0]},
                 .is_for_export = true};
  dlg_compiled compiled = {0};
  run->status = dlg_nvrtc_compile(&run->nvrtc->compiler, &job, &compiled, NULL);
  dlg_arena_release(&compiled.arena);
}

/* A version is reported even by an NVRTC that lacks its builtins, so only compiling is proof. Its
 * first compilation borrows SIGINT and SIGTERM, and gives their handlers back without their flags.
 */
static dlgpu_status prove(const dlg_nvrtc *nvrtc) {
  trial run = {.nvrtc = nvrtc};
  dlg_keeping_signals(compile_trial, &run);
  return run.status;
}

/* A cubin where it knows the card, else PTX for the nearest architecture below. */
static dlg_target nearest_target(const dlg_nvrtc *nvrtc, int arch) {
  dlg_target target = {0};
  for (int i = 0; i < nvrtc->arch_count && nvrtc->archs[i] <= arch; i++)
    target.arch = nvrtc->archs[i];
  target.is_cubin = target.arch == arch && nvrtc->functions->nvrtcGetCUBIN;
  return target;
}

static dlg_target target_for(const dlg_compiler *compiler, const dlgpu_device *device) {
  const dlg_nvrtc *nvrtc = (const dlg_nvrtc *)compiler;
  return device ? nearest_target(nvrtc, 10 * device->compute_major + device->compute_minor)
                : (dlg_target){.arch = nvrtc->archs[0]};
}

/* The file's size and date stand for its patch release, and for the headers that came with it. */
static dlgpu_status describe_release(dlg_nvrtc *nvrtc) {
  dlg_file_facts facts = {0};
  dlg_file_examine(nvrtc->path, &facts);
  const char *headers = nvrtc->include_options[0];
  nvrtc->release = dlg_arena_format(&arena, "NVRTC %d %llu %lld %s", nvrtc->compiler.version,
                                    (unsigned long long)facts.size, (long long)facts.modified_ns,
                                    headers ? headers : "");
  return nvrtc->release ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status start(dlg_nvrtc *nvrtc) {
  nvrtc->functions = dlg_arena_alloc(&arena, sizeof *nvrtc->functions);
  if (!nvrtc->functions) return dlg_no_memory();
  DLG_TRY(dlg_load_symbols(nvrtc->library, SYMBOLS, DLG_COUNT(SYMBOLS), nvrtc->functions));
  DLG_TRY(NVRTC(nvrtc, nvrtcVersion, &nvrtc->major, &nvrtc->minor));
  DLG_TRY(check_plausible(nvrtc->major));
  nvrtc->compiler =
      (dlg_compiler){100 * nvrtc->major + nvrtc->minor, dlg_nvrtc_compile, target_for};
  const char *path = dlg_library_path(nvrtc->library, "nvrtcVersion");
  const char *resolved = path ? dlg_path_resolve(&arena, path) : NULL;
  nvrtc->path = resolved ? resolved : path ? path : "/";
  DLG_TRY(read_archs(nvrtc));
  DLG_TRY(find_headers(nvrtc));
  DLG_TRY(describe_release(nvrtc));
  DLG_TRY(preload_builtins(nvrtc));
  dlg_log(DLGPU_LOG_DEBUG, "starting NVRTC %s", nvrtc->path);
  return prove(nvrtc);
}

static dlgpu_status try_candidate(candidate *tried) {
  size_t shortages = dlg_shortages();
  dlg_log(DLGPU_LOG_DEBUG, "opening %s", tried->name);
  void *library;
  bool is_absent = dlg_library_load(tried->name, &library) == DLGPU_ERR_NOT_FOUND;
  DLG_TRY(dlg_unless_short(shortages, DLGPU_OK));
  bool is_new = library;
  for (const candidate *earlier = candidates; earlier < tried; earlier++)
    is_new &= earlier->nvrtc.library != library;
  if (!is_new && (library || (is_absent && !is_on_disk(tried->name)))) {
    tried->state = MISSING;
    return DLGPU_OK;
  }
  tried->nvrtc.library = library;
  dlgpu_status status = library ? start(&tried->nvrtc) : DLGPU_ERR_UNAVAILABLE;
  if (dlg_unless_short(shortages, status) == DLGPU_ERR_OUT_OF_MEMORY)
    return DLGPU_ERR_OUT_OF_MEMORY;
  if (status != DLGPU_OK && !(tried->fault = dlg_arena_string(&arena, dlg_cause())))
    return dlg_no_memory();
  tried->state = status == DLGPU_OK ? WORKS : BROKEN;
  return DLGPU_OK;
}

typedef enum fit { UNFIT, FITS_AS_PTX, FITS } fit;

/* A driver version of 0 means that the code is not for this machine. Says in `why` what is unfit.
 */
static fit judge(const dlg_nvrtc *nvrtc, int arch, int driver_version, dlg_text *why) {
  dlg_target target = nearest_target(nvrtc, arch);
  if (!arch || (!driver_version && target.arch == arch)) return FITS;
  /* A cubin runs on any driver of its major version; PTX needs one as new as its compiler. */
  if (target.is_cubin && nvrtc->major <= driver_version / 100) return FITS;
  if (target.arch && nvrtc->compiler.version <= driver_version) return FITS_AS_PTX;

  dlg_text_format(why, "NVRTC %d.%d (%s) ", nvrtc->major, nvrtc->minor, nvrtc->path);
  if (!target.arch)
    dlg_text_format(why, "starts at sm_%d, so sm_%d is too old for it. ", nvrtc->archs[0], arch);
  else if (!driver_version)
    dlg_text_format(why, "does not know sm_%d. ", arch);
  else
    dlg_text_format(why, "is too new for the CUDA %d.%d driver. ", driver_version / 100,
                    driver_version % 100);
  return UNFIT;
}

static dlgpu_status choose(int arch, int driver_version, dlg_text *why, const dlg_nvrtc **out) {
  DLG_TRY(dlg_check_wanted(DLG_SETTING_NVRTC_LIBRARY));
  DLG_TRY(list_candidates());
  fit best = UNFIT;
  for (candidate *next = candidates; next < candidates + candidate_count && best != FITS; next++) {
    if (next->state == UNTRIED) DLG_TRY(try_candidate(next));
    if (next->state == BROKEN) dlg_text_format(why, "%s: %s. ", next->name, next->fault);
    fit judged = next->state == WORKS ? judge(&next->nvrtc, arch, driver_version, why) : UNFIT;
    if (judged <= best) continue;
    best = judged;
    *out = &next->nvrtc;
  }
  if (best != UNFIT) return DLGPU_OK;

  const char *only = dlg_setting_get(DLG_SETTING_NVRTC_LIBRARY);
  if (!why->length && only) dlg_text_format(why, "NVRTC was not found at %s. ", only);
  if (!why->length) {
    dlg_text_add(why, "NVRTC was not found beside the program, on the library path, or in a "
                      "toolkit, conda or pip folder");
    for (size_t i = 0; i < candidate_count; i++)
      dlg_text_format(why, "%s %s", i ? "," : ", as", candidates[i].name);
    dlg_text_add(why, ". ");
  }
  return dlg_fail(DLGPU_ERR_UNAVAILABLE,
                  "%sInstall an NVRTC that suits, or name it in DLGPU_NVRTC_LIBRARY.",
                  dlg_text_get(why));
}

dlgpu_status dlg_nvrtc_for_device(int arch, int driver_version, const dlg_nvrtc **out) {
  dlg_text why = {0};
  dlg_lock(&lock);
  dlgpu_status status = choose(arch, driver_version, &why, out);
  dlg_unlock(&lock);
  dlg_text_release(&why);
  return status;
}

dlgpu_status dlg_compiler_for_arch(int arch, const dlg_compiler **out) {
  const dlg_nvrtc *nvrtc = NULL;
  DLG_TRY(dlg_nvrtc_for_device(arch, 0, &nvrtc));
  *out = &nvrtc->compiler;
  return DLGPU_OK;
}
