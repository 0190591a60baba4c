/* Only a GPU would notice an instruction that the packing had changed. */
#include "array/array.h"
#include "base/vendor_codes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The sample is the kernel sources that are packed, and a longer one. */
extern const char plain_ptx[], plain_sample[];
const char *packed_sample(void);

static void the_library_holds_the_ptx_of_the_tree(void **state) {
  (void)state;
  assert_string_equal(dlg_array_ptx(), plain_ptx);
  assert_ptr_equal(dlg_array_ptx(), dlg_array_ptx());
}

static void a_text_loses_its_comments_but_no_line(void **state) {
  (void)state;
  dlg_text expected = {0};
  bool in_comment = false;
  for (const char *at = plain_sample; *at; at++) {
    if (dlg_starts_with(at, in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      at++;
    } else if (!in_comment || *at == '\n') {
      dlg_text_append(&expected, at, 1);
    }
  }
  assert_true(expected.length < strlen(plain_sample));
  assert_string_equal(packed_sample(), dlg_text_get(&expected));
  dlg_text_release(&expected);
}

static void every_code_has_its_own_name(void **state) {
  (void)state;
  static const struct {
    dlgpu_library library;
    int code;
    const char *name;
  } CODES[] = {
#define CODE(library, code, status, name) {DLGPU_LIB_##library, code, #name},
#include "base/vendor_code_list.h"
  };
  for (size_t i = 0; i < DLG_COUNT(CODES); i++)
    assert_string_equal(dlgpu_native_error_name(CODES[i].library, CODES[i].code), CODES[i].name);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_library_holds_the_ptx_of_the_tree),
                                     cmocka_unit_test(a_text_loses_its_comments_but_no_line),
                                     cmocka_unit_test(every_code_has_its_own_name)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
