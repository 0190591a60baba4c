/* The parts of src/base whose mistakes no public call would show. */
#include "base/os.h"
#include "base/recursion.h"
#include "base/sha256.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_digest(const char *piece, size_t repeats, const char *expected) {
  dlg_sha256 hash;
  dlg_sha256_start(&hash);
  for (size_t i = 0; i < repeats; i++)
    dlg_sha256_add(&hash, piece, strlen(piece));
  dlg_digest digest = dlg_sha256_finish(&hash);
  char hex[2 * sizeof digest + 1];
  for (size_t i = 0; i < sizeof digest; i++)
    snprintf(hex + 2 * i, 3, "%02x", digest.bytes[i]);
  assert_string_equal(hex, expected);
}

static void sha256_gives_the_digests_of_the_standard(void **state) {
  (void)state;
  assert_digest("", 1, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  assert_digest("abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  assert_digest("a", 56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a");
  assert_digest("aaaaa", 200000,
                "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

static void split_in_place(void *name) {
  char *list = getenv(name);
  if (list) list[strcspn(list, ":")] = '\0';
}

static void a_variable_that_a_loader_splits_is_restored(void **state) {
  (void)state;
  setenv("DRIVER_LIST", "first.so:second.so", 1);
  dlg_keeping_variable("DRIVER_LIST", split_in_place, "DRIVER_LIST");
  assert_string_equal(getenv("DRIVER_LIST"), "first.so:second.so");
}

/* The first letter of each function that is given a guard. */
static void assert_guarded(const char *target, const char *functions, const char *wanted) {
  dlg_arena arena = {0};
  const char *ptx = dlg_arena_format(&arena, ".version 8.0\n.target %s\n%s", target, functions);
  bool recurses;
  const char *at;
  assert_int_equal(dlg_ptx_recurses(&arena, ptx, &recurses), DLGPU_OK);
  assert_int_equal(recurses, *wanted || !strcmp(target, "sm_60"));
  assert_int_equal(dlg_ptx_guard(&arena, ptx, &at), DLGPU_OK);
  char guarded[8] = "";
  for (size_t i = 0; at && (at = strstr(at + 1, "(){{ .reg")); i++)
    guarded[i] = at[-1];
  assert_string_equal(guarded, wanted);
  dlg_arena_release(&arena);
}

static void each_circle_of_calls_in_ptx_gets_a_guard(void **state) {
  (void)state;
  const char *circles = ".func b(); .func a(){ { call b; } } .func (.param .b32 r) b(){ call a; }"
                        ".func c(){ call a; } .func d(){ call (x), d, (y); } .entry e(){ call c; }";
  assert_guarded("sm_90a", circles, "ad");
  assert_guarded("sm_60", circles, "");
  assert_guarded("sm_75", ".func a(){ call b; call c; } .func b(){ call c; /* a */ } .func c(){}",
                 "");
  assert_guarded("sm_75", ".extern .func a(); .func b(){ call a; } .func", "");
}

static void ptx_that_is_older_than_sleeping_gets_no_guard(void **state) {
  (void)state;
  for (int minor = 1; minor <= 2; minor++) {
    dlg_arena arena = {0};
    const char *ptx =
        dlg_arena_format(&arena, ".version 6.%d\n.target sm_70\n.func a(){ call a; }", minor);
    const char *guarded;
    assert_int_equal(dlg_ptx_guard(&arena, ptx, &guarded), DLGPU_OK);
    assert_int_equal(guarded != NULL, minor == 2);
    dlg_arena_release(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sha256_gives_the_digests_of_the_standard),
      cmocka_unit_test(a_variable_that_a_loader_splits_is_restored),
      cmocka_unit_test(each_circle_of_calls_in_ptx_gets_a_guard),
      cmocka_unit_test(ptx_that_is_older_than_sleeping_gets_no_guard),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
