#include "support.h"

dlg_arena arena;
long allocations_until_failure;

int release_arena(void **state) {
  (void)state;
  dlg_arena_release(&arena);
  return 0;
}

/* The linker's --wrap puts these in the place of the library's own. */
void *__real_dlg_alloc(size_t size);
void *__real_dlg_resize(void *block, size_t size);
void *__wrap_dlg_alloc(size_t size);
void *__wrap_dlg_resize(void *block, size_t size);

static bool fails_now(void) {
  return allocations_until_failure > 0 && --allocations_until_failure == 0;
}

void *__wrap_dlg_alloc(size_t size) {
  return fails_now() ? NULL : __real_dlg_alloc(size);
}

void *__wrap_dlg_resize(void *block, size_t size) {
  return fails_now() ? NULL : __real_dlg_resize(block, size);
}

static dlgpu_status find_header(void *user, const dlg_source_file *from, const char *name,
                                bool angled, dlg_source_file *out) {
  static const char *const headers[][2] = {{"once.h", "#pragma once\nonce __FILE__\n"},
                                           {"self.h", "#include \"self.h\"\n"},
                                           {"broken.h", "\n\nimage2d_t picture;"}};
  (void)user, (void)from, (void)angled;
  for (size_t i = 0; i < DLG_COUNT(headers); i++) {
    if (strcmp(name, headers[i][0]) != 0) continue;
    *out = (dlg_source_file){headers[i][0], headers[i][0], headers[i][1], strlen(headers[i][1])};
    return DLGPU_OK;
  }
  return DLGPU_ERR_NOT_FOUND;
}

dlg_lang_input input_of(const char *text, const char *const *options) {
  return (dlg_lang_input){{"test.cl", "test.cl", text, strlen(text)}, options, find_header, NULL};
}

void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("\"%s\" is not in:\n%s", part, text);
}

void assert_failure(dlgpu_status status, dlgpu_status wanted, const char *part) {
  if (status != wanted)
    fail_msg("%s, not %s with \"%s\"; the last cause is: %s", dlgpu_status_name(status),
             dlgpu_status_name(wanted), part, dlg_cause());
  assert_contains(dlg_cause(), part);
}
