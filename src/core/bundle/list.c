/* What a bundle's parts say of themselves. */
#include "base/error.h"
#include "core/bundle/bundle.h"

const char *dlg_target_name(dlg_arena *arena, dlg_target target) {
  return dlg_arena_format(arena, "%s_%d%.1s", target.is_cubin ? "sm" : "compute", target.arch,
                          &target.suffix);
}

/* A cubin loads on any driver of its compiler's major version. */
int dlg_part_driver(const dlg_part *part) {
  return part->compiler - (part->target.is_cubin ? part->compiler % 100 : 0);
}

static dlgpu_status list_source(dlg_arena *arena, const dlg_snapshot *snapshot, dlgpu_part *out) {
  const char **files = dlg_arena_array(arena, snapshot->file_count + 1, sizeof *files);
  if (!files) return dlg_no_memory();
  for (size_t i = 0; i < snapshot->file_count; i++)
    files[i] = snapshot->files[i]->source.name;
  out->files = files;
  out->options = dlg_strings_get(&snapshot->options);
  out->instances = dlg_strings_get(&snapshot->instances);
  return DLGPU_OK;
}

static dlgpu_status list_kernels(dlg_arena *arena, const dlg_compiled *compiled, dlgpu_part *out) {
  const dlgpu_kernel_info **kernels =
      dlg_arena_array(arena, compiled->kernel_count + 1, sizeof *kernels);
  if (!kernels) return dlg_no_memory();
  for (size_t i = 0, listed = 0; i < compiled->kernel_count; i++) {
    if (compiled->kernels[i].refusal) continue;
    dlgpu_kernel_info *info = dlg_arena_alloc(arena, sizeof *info);
    if (!(kernels[listed++] = info)) return dlg_no_memory();
    DLG_TRY(dlg_signature_describe(arena, &compiled->kernels[i], info));
  }
  out->kernels = kernels;
  return DLGPU_OK;
}

dlgpu_status dlg_bundle_list(dlg_bundle *bundle, const dlgpu_part **out) {
  dlg_arena *arena = &bundle->arena;
  dlgpu_part *list = dlg_arena_array(arena, bundle->part_count, sizeof *list);
  if (!list) return dlg_no_memory();
  for (size_t i = 0; i < bundle->part_count; i++) {
    dlg_part *part = &bundle->parts[i];
    list[i] = (dlgpu_part){.kind = part->kind,
                           .language = part->snapshot.language,
                           .size = part->size,
                           .target = part->target.arch ? dlg_target_name(arena, part->target) : "",
                           .driver_major = dlg_part_driver(part) / 100,
                           .driver_minor = dlg_part_driver(part) % 100};
    if (!list[i].target) return dlg_no_memory();
    DLG_TRY(list_source(arena, &part->snapshot, &list[i]));
    DLG_TRY(list_kernels(arena, dlg_part_compiled(part), &list[i]));
  }
  *out = list;
  return DLGPU_OK;
}
