#include "base/signature.h"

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
         keep(arena, &signature->entry) && keep(arena, &signature->refusal);
}
