/* Compiling with no device. */
#include "base/alloc.h"
#include "core/program/program.h"
#include "core/program/unit.h"

#include <stdlib.h>

struct dlgpu_binary {
  dlg_image image;
};

typedef struct goal {
  dlgpu_language language;
  dlg_nvrtc_target nvrtc; /* an arch of 0 asks for source text */
} goal;

static dlgpu_status parse_target(const char *text, goal *out) {
  if (!text) return dlg_invalid("the target is NULL");
  *out = (goal){.language = strcmp(text, "opencl") ? DLGPU_LANGUAGE_CUDA : DLGPU_LANGUAGE_OPENCL};
  if (!strcmp(text, "opencl") || !strcmp(text, "cuda")) return DLGPU_OK;
  out->nvrtc.is_cubin = dlg_starts_with(text, "sm_");
  if (out->nvrtc.is_cubin || dlg_starts_with(text, "compute_")) {
    const char *number = strchr(text, '_') + 1, *rest = number + strspn(number, "0123456789");
    out->nvrtc.suffix = *rest;
    if (rest - number <= 4 && (!*rest || !strcmp(rest, "a") || !strcmp(rest, "f")))
      out->nvrtc.arch = (int)strtol(number, NULL, 10);
  }
  return out->nvrtc.arch > 0
             ? DLGPU_OK
             : dlg_invalid("\"%s\" is not a target such as compute_75, sm_90, cuda or opencl",
                           text);
}

static dlgpu_status keep_text(const dlg_unit *unit, dlg_image *image) {
  image->code = dlg_arena_string(&image->arena, unit->job.text);
  image->size = strlen(unit->job.text);
  image->log = dlg_arena_string(&image->arena, unit->log);
  return image->code && image->log ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status compile_unit(dlg_unit *unit, dlg_nvrtc_target wanted, dlg_image *image) {
  if (!wanted.arch) return keep_text(unit, image);
  const dlg_nvrtc *nvrtc;
  DLG_TRY(dlg_nvrtc_for_arch(wanted.arch, &nvrtc));
  unit->job.target = wanted;
  unit->job.is_for_export = true;
  return dlg_unit_run_nvrtc(unit, nvrtc, image);
}

/* Exported OpenCL C keeps its #if lines for whichever device builds it, so writing it finds no
 * mistake. This finds a missing header or an #error, as a usual device would. */
static dlgpu_status check_opencl(const dlg_recipe *recipe) {
  static const char *const USUAL[] = {"cl_khr_byte_addressable_store",
                                      "cl_khr_fp16",
                                      "cl_khr_fp64",
                                      "cl_khr_global_int32_base_atomics",
                                      "cl_khr_global_int32_extended_atomics",
                                      "cl_khr_local_int32_base_atomics",
                                      "cl_khr_local_int32_extended_atomics",
                                      "cl_khr_int64_base_atomics",
                                      "cl_khr_int64_extended_atomics",
                                      "__ENDIAN_LITTLE__",
                                      "__IMAGE_SUPPORT__",
                                      NULL};
  dlg_unit trial = {0};
  dlgpu_status status = dlg_unit_prepare(recipe, DLGPU_LANGUAGE_OPENCL, true, USUAL, &trial);
  dlg_arena_release(&trial.arena);
  return status == DLGPU_ERR_COMPILE ? status : DLGPU_OK;
}

static dlgpu_status compile_into(const dlgpu_source *source, goal wanted, dlg_image *image) {
  dlg_recipe recipe = {0};
  dlg_unit unit = {0};
  dlgpu_status status = dlg_recipe_load(source, wanted.language, &recipe);
  if (status == DLGPU_OK && wanted.language == DLGPU_LANGUAGE_OPENCL)
    status = check_opencl(&recipe);
  if (status == DLGPU_OK) status = dlg_unit_prepare(&recipe, wanted.language, false, NULL, &unit);
  if (status == DLGPU_OK) status = compile_unit(&unit, wanted.nvrtc, image);
  dlg_arena_release(&unit.arena);
  dlg_recipe_release(&recipe);
  return status;
}

static dlgpu_status compile(const dlgpu_source *source, const char *target_text,
                            dlgpu_binary **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_process());
  DLG_TRY(dlg_inject(NULL, DLG_CALL_BUILD));
  goal wanted;
  DLG_TRY(parse_target(target_text, &wanted));
  dlgpu_binary *binary = dlg_alloc(sizeof *binary);
  if (!binary) return dlg_no_memory();
  dlgpu_status status = compile_into(source, wanted, &binary->image);
  if (status == DLGPU_OK)
    *out = binary;
  else
    dlgpu_binary_destroy(binary);
  return status;
}

dlgpu_status dlgpu_compile(const dlgpu_source *source, const char *target, dlgpu_binary **out) {
  return dlg_finish(__func__, compile(source, target, out));
}

const void *dlgpu_binary_data(const dlgpu_binary *binary, size_t *size) {
  if (size) *size = binary ? binary->image.size : 0;
  return binary ? binary->image.code : NULL;
}

const char *dlgpu_binary_log(const dlgpu_binary *binary) {
  return binary ? binary->image.log : "";
}

const char *dlgpu_binary_lowered_name(const dlgpu_binary *binary, const char *instance) {
  return binary && instance ? dlg_image_symbol(&binary->image, instance) : NULL;
}

void dlgpu_binary_destroy(dlgpu_binary *binary) {
  if (!binary) return;
  dlg_image_release(&binary->image);
  dlg_release(binary);
}
