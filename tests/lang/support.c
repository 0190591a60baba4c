#include "support.h"

#include <pthread.h>

/* AddressSanitizer makes each frame several times larger. */
#ifdef __SANITIZE_ADDRESS__
enum { SMALL_STACK = 4 << 20 };
#else
enum { SMALL_STACK = 384 << 10 };
#endif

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
                                           {"broken.h", "\n\nimage2d_array_t picture;"}};
  (void)user, (void)from, (void)angled;
  for (size_t i = 0; i < DLG_COUNT(headers); i++) {
    if (strcmp(name, headers[i][0]) != 0) continue;
    *out = (dlg_source_file){headers[i][0], headers[i][0], headers[i][1], strlen(headers[i][1])};
  }
  return DLGPU_OK;
}

dlg_lang_input input_of(const char *text, const char *const *options) {
  return (dlg_lang_input){.file = {"test.cl", "test.cl", text, strlen(text)},
                          .options = options,
                          .include = find_header,
                          .verifies = true};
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

typedef struct attempt {
  dlgpu_status (*translate)(dlg_arena *results, const char *text);
  const char *text, *cause;
  dlgpu_status status;
} attempt;

static void *make_attempt(void *argument) {
  attempt *job = argument;
  dlg_arena results = {0};
  job->status = job->translate(&results, job->text);
  job->cause = dlg_arena_string(&arena, dlg_cause());
  dlg_arena_release(&results);
  return NULL;
}

dlgpu_status on_small_stack(dlgpu_status (*translate)(dlg_arena *results, const char *text),
                            const char *text) {
  attempt job = {.translate = translate, .text = text};
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SMALL_STACK);
  assert_int_equal(pthread_create(&thread, &attributes, make_attempt, &job), 0);
  pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
  return dlg_fail(job.status, "%s", job.cause);
}

const char *nested(const char *const parts[5], size_t count) {
  dlg_text text = {0};
  for (size_t part = 0; part < 5; part++)
    for (size_t i = 0; i < (part % 2 ? count : 1); i++)
      dlg_text_add(&text, parts[part]);
  return dlg_text_finish(&text, &arena);
}
