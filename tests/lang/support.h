/* What the translators' tests share. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "base/error.h"
#include "base/text.h"
#include "lang/rewrite/for_driver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Holds whatever a test program makes; release_arena is its group's teardown. */
extern dlg_arena arena;
int release_arena(void **state);

/* When positive, the library's allocations count it down, and the one that reaches 0 fails. */
extern long allocations_until_failure;

/* The file "test.cl". It can include "once.h", "self.h" and "broken.h": see support.c. */
dlg_lang_input input_of(const char *text, const char *const *options);

/* The start, `count` openings, the middle, `count` closings and the end. */
const char *nested(const char *const parts[5], size_t count);
/* Runs it in a thread with less stack than the translators are said to need. */
dlgpu_status on_small_stack(dlgpu_status (*translate)(dlg_arena *results, const char *text),
                            const char *text);

void assert_contains(const char *text, const char *part);
/* `status` is `wanted`, and the cause noted last holds `part`. */
void assert_failure(dlgpu_status status, dlgpu_status wanted, const char *part);

#endif
