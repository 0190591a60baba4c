/* Hoisting, lockstep and masking. */
#include "cuda.h"

TEST(uniform_barriers_cost_nothing) {
  static const char *const cases[] = {
      KERNEL("__shared__ int s[256]; for (int k = 128; k; k >>= 1) { if (t < k) s[t] += s[t + k]; "
             "__syncthreads(); }"),
      KERNEL("if (blockIdx.x >= n) return; __syncthreads(); if (t >= n) return; o[t] = 1;"),
      KERNEL(
          "int i; for (i = t; i < n; i += 32) o[i] = 0; for (i = 0; i < n; i++) __syncthreads();"),
      "__device__ void wait() { __syncthreads(); }" KERNEL("while (n--) wait();")};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    const char *text = text_of(cases[i]);
    assert_int_equal(count_of(text, "barrier("), 1);
    assert_null(strstr(text, "uchar"));
  }
}

TEST(every_thread_reaches_every_barrier) {
  static pair cases[] = {
      {KERNEL("if (t >= n) return; __syncthreads(); o[t] = 1;"),
       "FENCE); if (active_) { o_[t_] = 1; }"},
      {KERNEL("if (t < n) { o[t] = 1; __syncthreads(); }"), "if (taken_) { o_[t_] = 1; } barrier("},
      {KERNEL("if (n) { __syncthreads(); if (t) return; } *o = 1;"), "taken_ = n_ != 0"},
      {KERNEL("for (; t < n; t++) __syncthreads();"), "dlg_block_count(votes_g, 1, looping_)"},
      {"__device__ void wait() { __syncthreads(); }" KERNEL("if (t) wait();"), "wait_f(taken_)"},
      {KERNEL("if (t) __syncthreads(); else *o = 1;"), "if (other_) { *o_ = 1; } } { barrier("}};
  ASSERT_TEXTS(cases);
}

TEST(a_uniform_branch_is_masked_beside_other_masks_or_for_a_driver_that_needs_it) {
  assert_contains(text_of(KERNEL("if (n) __syncthreads(); if (t) return; __syncthreads();")),
                  "taken_ = n_ != 0");
  dlg_lang_input input = cuda_input(KERNEL("if (n) __syncthreads();"));
  dlg_cl_translation out;
  input.quirks.masks_every_branch = true;
  assert_int_equal(dlg_cuda_to_opencl(&arena, &input, NULL, NULL, false, &out), DLGPU_OK);
  assert_contains(out.text, "taken_ = n_ != 0");
}

TEST(what_waits_is_hoisted_in_order) {
  static pair cases[] = {
      {KERNEL("*o = t++ + __syncthreads_or(n);"),
       "kept_ = t_++; kept_v2 = n_; kept_v3 = syncthreads_or_f("},
      {KERNEL("*o = n && __syncthreads_or(1);"), "if (n_ != 0) { kept_ = syncthreads_or_f("}};
  ASSERT_TEXTS(cases);
}

TEST(warp_synchronous_stores_are_put_between_barriers) {
  static const char *const cases[] = {
      KERNEL("volatile __shared__ int s[64]; s[t] += s[t + 1]; s[t] += s[t + 2];"),
      KERNEL("__shared__ int s[64]; if (t < 32) { s[t] += s[t + 32]; s[t] += s[t + 16]; }"),
      KERNEL("__shared__ int s[64]; for (int k = 16; k; k /= 2) s[t] += s[t + k], s[t]++;"),
      KERNEL("__shared__ int s[64]; s[t] = n; if (n) s[t] += s[t ^ 1];")};
  for (size_t i = 0; i < DLG_COUNT(cases); i++)
    assert_int_equal(count_of(text_of(cases[i]), "barrier("), 4);
}

TEST(what_masking_would_change_is_refused) {
  static pair cases[] = {
      {KERNEL("if (t < 32) __syncthreads(); else __syncthreads();"), "two sides wait"},
      {KERNEL("if (t) { __syncthreads(); return; } __syncthreads();"), "two sides wait"},
      {KERNEL("if (t & 1) __syncwarp(); else __syncwarp();"), "two sides wait"},
      {KERNEL("if (t < 32) __syncthreads(); if (t >= 32) __syncthreads();"), "two sides wait"},
      {KERNEL("switch (t / 32) { case 0: __syncthreads(); break; default: __syncthreads(); }"),
       "two sides wait"},
      {KERNEL("if (t) goto past; __syncthreads(); past:;"), "a goto across a barrier"},
      {KERNEL("switch (n) { case 0: if (t) { case 1: *o = 1; } __syncthreads(); }"),
       "a nested case"},
      {KERNEL("__shared__ int s; if (t) { __syncthreads(); *o = s; } s = 1;"),
       "skipped the last barrier"},
      {KERNEL("volatile __shared__ int s; while (!s) {}"), "spinning"},
      {KERNEL("volatile __shared__ int s; while (atomicCAS(o, 0, 1)) {} s++;"), "a spin lock"}};
  ASSERT_REFUSALS(cases);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(uniform_barriers_cost_nothing),
      cmocka_unit_test(every_thread_reaches_every_barrier),
      cmocka_unit_test(a_uniform_branch_is_masked_beside_other_masks_or_for_a_driver_that_needs_it),
      cmocka_unit_test(what_waits_is_hoisted_in_order),
      cmocka_unit_test(warp_synchronous_stores_are_put_between_barriers),
      cmocka_unit_test(what_masking_would_change_is_refused)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
