#include "base/signature.h"

#include "base/error.h"

static bool keep(dlg_arena *arena, const char **string) {
  return !*string || (*string = dlg_arena_string(arena, *string));
}

static void *copy_of(dlg_arena *arena, const void *items, size_t count, size_t size) {
  return dlg_arena_copy(arena, count ? items : "", count * size);
}

bool dlg_signature_keep(dlg_arena *arena, dlg_signature *signature) {
  signature->params =
      copy_of(arena, signature->params, signature->param_count, sizeof *signature->params);
  signature->hidden =
      copy_of(arena, signature->hidden, signature->hidden_count, sizeof *signature->hidden);
  for (size_t i = 0; signature->params && i < signature->param_count; i++)
    if (!keep(arena, &signature->params[i].name) || !keep(arena, &signature->params[i].type_name))
      return false;
  return signature->params && signature->hidden && keep(arena, &signature->name) &&
         keep(arena, &signature->entry) && keep(arena, &signature->refusal) &&
         keep(arena, &signature->ragged_entry) && keep(arena, &signature->loops_entry);
}

dlgpu_status dlg_signature_describe(dlg_arena *arena, const dlg_signature *signature,
                                    dlgpu_kernel_info *out) {
  const dlgpu_param **params = dlg_arena_array(arena, signature->param_count, sizeof *params);
  if (!params) return dlg_no_memory();
  for (size_t i = 0; i < signature->param_count; i++)
    params[i] = &signature->params[i];
  out->name = signature->name;
  out->symbol = signature->entry;
  out->param_count = signature->param_count;
  out->params = params;
  memcpy(out->required_block, signature->required_block, sizeof signature->required_block);
  return DLGPU_OK;
}
