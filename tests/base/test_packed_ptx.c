/* Only a GPU would notice an instruction that the packing had changed. */
#include "array/array.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

extern const char ptx_in_the_tree[];

static void the_library_holds_the_ptx_of_the_tree(void **state) {
  (void)state;
  const char *modules = strstr(ptx_in_the_tree, "// dlgpu-");
  dlg_text unpacked = {0};
  dlg_unpack_ptx(&unpacked);
  assert_non_null(modules);
  assert_string_equal(dlg_text_get(&unpacked), modules);
  dlg_text_release(&unpacked);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_library_holds_the_ptx_of_the_tree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
