/* What differs between threads, seen through whether a barrier is masked. */
#include "cuda.h"

static bool is_masked(const char *statements) {
  const char *text = text_of(dlg_arena_format(
      &arena,
      "__device__ int twice(int x) { return 2 * x; } __device__ void set(int &x, int to) { x = to; "
      "} __device__ int unless(int c) { if (c) return 0; return 1; } "
      "__device__ void maybe_set(int &x, int c) { if (c) return; x = 1; }" KERNEL(
          "__shared__ int s; int x = 0; %s if (x) __syncthreads();"),
      statements));
  return strstr(text, "taken_") || strstr(text, "dlg_take_turns");
}

TEST(these_leave_a_value_uniform) {
  static const char *const cases[] = {
      "x = n * blockIdx.x + blockDim.y;",
      "x = o[blockIdx.x];",
      "x = s;",
      "o[t] = twice(t); x = twice(n);",
      "set(t, t); set(x, n);",
      "for (int i = 0; i < n; i++) x += i;",
      "x = __syncthreads_or(t);",
      "for (x = t; x < n; x++) {} x = n;",
      "for (; x < n; x++) if (t) continue;",
      "x = n; for (int i = 0; i < t; i++) { int y = i; o[y] = x; }"};
  for (size_t i = 0; i < DLG_COUNT(cases); i++)
    if (is_masked(cases[i])) fail_msg("masked: %s", cases[i]);
}

TEST(these_make_it_vary) {
  static const char *const cases[] = {"x = t;",
                                      "x = o[t];",
                                      "x = *o; o[t] = 1;",
                                      "x = *(volatile int *)&s;",
                                      "x = atomicAdd(o, 1);",
                                      "if (t) x = 1;",
                                      "t && (x = 1);",
                                      "if (t) set(x, 1);",
                                      "int a[2] = {}; a[t] = 1; x = a[0];",
                                      "int *p = &x; *p = t;",
                                      "for (; x < n; x++) if (t) break;",
                                      "for (int i = 0, y = 0; i < n; i++) { x = y; y = t; }",
                                      "for (int i = 0; i < n; i++) { if (t) continue; x++; }",
                                      "switch (t) { case 1: x = 1; }",
                                      "if (t) goto past; x = 1; past:;",
                                      "x = __shfl_sync(~0u, n, 0);",
                                      "frexpf(t, &x);",
                                      "x = t; if (n) x = 1;",
                                      "x = t / 32;",
                                      "x = threadIdx.y;",
                                      "for (int i = 0; i < t; i++) x = 1;",
                                      "int a = 0, b = 0; *(t ? &a : &b) = 1; x = a;",
                                      "struct { int a, b; } p = {}; if (t) p.a = 1; x = p.a;",
                                      "x = unless(t);",
                                      "maybe_set(x, t);",
                                      "do { if (t) break; x = 1; } while (0);",
                                      "switch (n) { case 0: if (t) break; x = 1; }",
                                      "while (atomicCAS(o, 0, 1)) {} x = s++;"};
  for (size_t i = 0; i < DLG_COUNT(cases); i++)
    if (!is_masked(cases[i])) fail_msg("not masked: %s", cases[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(these_leave_a_value_uniform),
                                     cmocka_unit_test(these_make_it_vary)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
