/* Hoisting, lockstep, masking, and the choice between masks and turns. */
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
      {KERNEL("for (; t < n; t++) __syncthreads();"), "dlg_block_count(votes_g, looping_, 1)"},
      {"__device__ void wait() { __syncthreads(); }" KERNEL("if (t) wait();"), "wait_f(taken_)"},
      {KERNEL("if (t) __syncthreads(); else *o = 1;"), "if (other_) { *o_ = 1; } } { barrier("}};
  ASSERT_TEXTS(cases);
}

static const char *const GPU[] = {DLG_RUNS_THREADS_APART "=1", DLG_SHARED_BYTES "=49152", NULL};
static const char *const GPU_WITHOUT_WARPS[] = {DLG_SHARED_BYTES "=49152", NULL};
static const char *const OTHER_DEVICE[] = {NULL};

static dlg_translation for_device(const char *const *macros, dlg_quirks quirks, const char *text) {
  dlg_lang_input input = cuda_input(text);
  input.quirks = quirks;
  dlg_translation out;
  assert_int_equal(dlg_cuda_to_opencl(&arena, &input, NULL, macros, false, &out), DLGPU_OK);
  return out;
}

static void assert_turns(const char *const *macros, const char *const *cases, bool expected) {
  for (; *cases; cases++) {
    dlg_translation out = for_device(macros, (dlg_quirks){0}, *cases);
    assert_null(out.kernels[0].refusal);
    bool takes_turns = strstr(out.text, "dlg_take_turns") && !out.kernels[0].ragged_entry;
    if (takes_turns != expected) fail_msg("%s turns: %s", expected ? "no" : "needless", *cases);
  }
}

TEST(a_uniform_branch_takes_turns_only_for_a_driver_that_needs_it) {
  const char *text = KERNEL("if (n) __syncthreads();");
  assert_contains(for_device(OTHER_DEVICE, (dlg_quirks){0}, text).text, "if (n_ != 0) { barrier(");
  dlg_quirks quirks = {.mistakes_conditional_barriers = true};
  assert_contains(for_device(OTHER_DEVICE, quirks, text).text, "dlg_take_turns");
}

TEST(a_gpu_with_warps_shuffles_by_itself_if_no_barrier_needs_arranging) {
  const char *text =
      for_device(GPU, (dlg_quirks){0},
                 KERNEL("if (t < 16) *o = __shfl_xor_sync(0xffff, t, 1); __syncthreads();"))
          .text;
  assert_contains(text, "shfl.sync");
  assert_int_equal(count_of(text, " barrier("), 1);
  static const char *const others[] = {
      KERNEL("*o = __shfl_xor(t, 1);"),
      KERNEL("*o = __shfl_xor_sync(~0u, t, 1); if (t < n) __syncthreads();"),
      KERNEL("if (__ballot_sync(~0u, n)) __syncthreads();")};
  for (size_t i = 0; i < DLG_COUNT(others); i++)
    assert_null(strstr(for_device(GPU, (dlg_quirks){0}, others[i]).text, ".sync"));
}

TEST(what_waits_is_hoisted_in_order) {
  static pair cases[] = {
      {KERNEL("*o = t++ + __syncthreads_or(n);"),
       "kept_ = t_++; kept_v2 = n_; kept_v3 = syncthreads_or_f("},
      {KERNEL("*o = n && __syncthreads_or(1);"), "if (n_ != 0) { kept_ = syncthreads_or_f("}};
  ASSERT_TEXTS(cases);
}

static const char *const CPU[] = {DLG_IS_CPU "=1", DLG_SHARED_BYTES "=49152", NULL};

static void assert_barriers(const char *const *macros, const char *text, size_t expected) {
  size_t found = count_of(for_device(macros, (dlg_quirks){0}, text).text, "barrier(");
  if (found != expected) fail_msg("%zu barriers, and not %zu: %s", found, expected, text);
}

TEST(warp_synchronous_code_gets_the_barriers_that_its_device_needs) {
#define SHARED "__shared__ int s[64]; "
  static const struct {
    const char *text;
    size_t on_warps, on_gpu, on_cpu;
  } cases[] = {{KERNEL("volatile " SHARED "s[t] += s[t + 1]; s[t] += s[t + 2];"), 4, 4, 4},
               {KERNEL(SHARED "if (t < 32) { s[t] += s[t + 32]; s[t] += s[t + 16]; }"), 3, 3, 3},
               {KERNEL(SHARED "for (int k = 16; k; k /= 2) s[t] += s[t + k];"), 2, 2, 2},
               {KERNEL(SHARED "s[t] = n; if (n) o[t] = s[t ^ 1];"), 1, 1, 1},
               {KERNEL(SHARED "s[t] = n; f[t] = s[o[t]];"), 0, 1, 1},
               {KERNEL(SHARED "int x = s[t + n]; s[t] = x;"), 0, 0, 1},
               {KERNEL(SHARED "s[t] = 0; if (t == 0) s[5] = 1;"), 0, 0, 1},
               {KERNEL("o[t] = n; f[t] = o[t + 1];"), 0, 1, 1}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    assert_barriers(GPU, cases[i].text, cases[i].on_warps);
    assert_barriers(GPU_WITHOUT_WARPS, cases[i].text, cases[i].on_gpu);
    assert_barriers(CPU, cases[i].text, cases[i].on_cpu);
  }
}

TEST(lanes_that_keep_apart_get_no_barrier) {
  const char *const *cases = LIST(
      KERNEL(SHARED "s[t] = n; if (t < n) o[t] = s[t];"),
      KERNEL(SHARED "if (t < n) s[t] += s[t + n];"),
      KERNEL(SHARED "if (t % (2 * n) == 0) s[t] += s[t + n];"),
      KERNEL(SHARED "s[n * (2 * t + 2) - 1] += s[n * (2 * t + 1) - 1];"),
      KERNEL(SHARED "int u = t ^ n; if (u > t) { int a = s[t], b = s[u]; s[t] = b, s[u] = a; }"),
      KERNEL(SHARED "if (t == 0) for (int i = 1; i < n; i++) s[i] += s[i - 1];"),
      KERNEL(SHARED "for (int i = 0; i < n; i++) s[o[i + t] * blockDim.x + t]++;"),
      KERNEL(SHARED "for (int i = 1; i < n; i++) s[t * n + i] = s[t * n + i - 1];"),
      KERNEL("__shared__ int s[2][8][8]; s[n][threadIdx.y][t] = n; *o = s[1 - n][t][3];"),
      KERNEL("extern __shared__ int s[]; int *more = s + n; more[t] = n; o[t] = s[t + 1];"),
      KERNEL("o += t / 32 * n; for (int i = t % 32; i < n; i += 32) o[i] = i; "
             "for (int i = t % 32; i < n; i += 32) f[i] = o[i];"),
      KERNEL("for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) "
             "o[i] += 1, o[i + n] += 2;"));
#undef SHARED
  for (; *cases; cases++)
    assert_barriers(CPU, *cases, 0);
}

TEST(what_masking_would_change_takes_turns) {
  const char *const *cases =
      LIST(KERNEL("if (t < 32) __syncthreads(); else __syncthreads();"),
           KERNEL("if (t) { __syncthreads(); return; } __syncthreads();"),
           KERNEL("if (t & 1) __syncwarp(); else __syncwarp();"),
           KERNEL("if (t < 32) __syncthreads(); if (t >= 32) __syncthreads();"),
           KERNEL("if (t & 1) __syncwarp(); if (~t & 1) __syncwarp();"),
           KERNEL("for (int i = 0; i < 2; i++) if (t / 32 == i) __syncthreads();"),
           KERNEL("for (int i = 0; i < 2; i++) { if (t % 2 == i) continue; __syncwarp(); }"),
           KERNEL("switch (t / 32) { case 0: __syncthreads(); break; default: __syncthreads(); }"),
           KERNEL("if (t) goto past; __syncthreads(); past:;"),
           KERNEL("switch (n) { case 0: if (t) { case 1: *o = 1; } __syncthreads(); } "
                  "if (t) __syncthreads();"),
           KERNEL("__shared__ int s; if (t) { __syncthreads(); *o = s; } s = 1;"),
           KERNEL("if (t) { __syncthreads(); *f = o[1]; } o[t] = 1;"),
           "__device__ void wait(int t) { if (t) return; __syncthreads(); }" //
           KERNEL("wait(t); __syncthreads();"),
           KERNEL("assert(t < n); __syncthreads();"));
  assert_turns(GPU_WITHOUT_WARPS, cases, true);
}

TEST(the_usual_shapes_are_only_masked) {
#define SUM "for (int d = 16; d; d /= 2) x += __shfl_down_sync(~0u, x, d); "
  const char *const *cases = LIST(
      KERNEL("if (t >= n) return; int x = o[t]; " SUM SUM "o[t] = x;"),
      KERNEL("int x = o[t]; if (t / 32 == 0) " SUM SUM "o[t] = x;"),
      KERNEL("int x = o[t]; if (t < n) " SUM "__syncthreads(); " SUM "o[t] = x;"),
      KERNEL("int x = 0; for (int r = (blockIdx.x * blockDim.x + t) / 32; r < n; r++) " SUM SUM),
      KERNEL("if (t >= n) return; for (int i = 0; i < n; i++) __syncthreads(); __syncthreads();"),
      KERNEL("for (int i = t; i < n; i += 64) { __syncthreads(); f[i] = 1; } atomicAdd(o, 1);"),
      KERNEL("assert(n > 0); __syncthreads(); assert(t < n);"));
#undef SUM
  assert_turns(GPU_WITHOUT_WARPS, cases, false);
}

TEST(a_loop_that_may_wait_takes_turns_unless_the_device_runs_threads_apart) {
  const char *const *waits =
      LIST(KERNEL("while (atomicCAS(o, 0, 1)) {} o[1]++; atomicExch(o, 0);"),
           KERNEL("while (!*(volatile int *)o) {}"), KERNEL("while (atomicAdd(f, 0) == 0) {}"),
           KERNEL("for (bool done = false; !done;) if (atomicOr(o, 0)) done = true;"),
           KERNEL("for (;;) if (atomicAdd(o, 0)) return;"),
           KERNEL("again: if (atomicExch(o, 1)) goto again;"),
           KERNEL("while (atomicAdd(o, 1)) atomicSub(o, 1);"),
           KERNEL("int seen = 0, old; do old = seen, seen = atomicCAS(o, old, 2); "
                  "while (seen != old || !seen);"),
           KERNEL("__shared__ int s; do { if (!t) s = atomicOr(o, 0); __syncthreads(); n = s; "
                  "__syncthreads(); } while (!n);"),
           "__device__ bool is_up(volatile int *p) { return *p; }" KERNEL("while (!is_up(o)) {}"));
  assert_turns(OTHER_DEVICE, waits, true);
  assert_turns(GPU, LIST(waits[0], waits[1]), false);
  assert_turns(GPU, LIST(KERNEL("volatile __shared__ int s; while (atomicCAS(o, 0, 1)) {} s++;")),
               true);
}

TEST(a_loop_that_ends_by_itself_is_left_as_it_is) {
  const char *const *cases =
      LIST(KERNEL("int seen = *o, old; do old = seen, seen = atomicCAS(o, old, old * 3); "
                  "while (old != seen);"),
           KERNEL("for (int old = *o;;) { int seen = atomicCAS(o, old, old * 3); "
                  "if (seen == old) break; old = seen; }"),
           KERNEL("for (int i; (i = atomicAdd(o, 1)) < n;) f[i] = 0;"),
           KERNEL("for (int i = atomicExch(o, 0); i < n; i++) atomicAdd(f, 1);"));
  assert_turns(OTHER_DEVICE, cases, false);
}

TEST(only_a_loop_that_does_nothing_but_wait_is_given_up) {
  assert_contains(text_of(KERNEL("for (int d = 1; !atomicAdd(o, 0); n++) if (d < 99) d *= 2;")),
                  "dlg_waits_in_vain");
  static const char *const cases[] = {
      KERNEL("volatile int *stop = o; for (int i = 0; i < n && !*stop; i++) t += i;"),
      KERNEL("volatile int *found = o; while (!*found) if (t++ == n) *found = 1;"),
      KERNEL("while (atomicAdd(o, t) < n) {}")};
  for (size_t i = 0; i < DLG_COUNT(cases); i++)
    assert_null(strstr(text_of(cases[i]), "dlg_waits_in_vain"));
}

TEST(a_kernel_that_counts_on_whole_warps_has_a_twin_where_there_is_room) {
#define BY_WARPS "if (t < 32) __syncwarp(); __syncwarp();"
  dlg_signature *kernel = for_device(GPU_WITHOUT_WARPS, (dlg_quirks){0}, KERNEL(BY_WARPS)).kernels;
  assert_true(kernel->needs_whole_warps);
  assert_non_null(kernel->ragged_entry);
  kernel = for_device(GPU_WITHOUT_WARPS, (dlg_quirks){0},
                      KERNEL("__shared__ int s[11000]; *o = s[t];" BY_WARPS))
               .kernels;
#undef BY_WARPS
  assert_null(kernel->refusal);
  assert_null(kernel->ragged_entry);
  kernel =
      for_device(GPU_WITHOUT_WARPS, (dlg_quirks){0}, KERNEL("__shared__ int s[13000]; *o = s[t];"))
          .kernels;
  assert_contains(kernel->refusal, "52000 bytes of shared memory");
}

TEST(only_a_kernel_that_can_fail_takes_a_record) {
  dlg_translation out = for_device(GPU, (dlg_quirks){0}, KERNEL("if (n) __trap();"));
  assert_true(dlg_takes(out.kernels, DLG_HIDDEN_FAILURE));
  out = for_device(GPU, (dlg_quirks){0}, KERNEL("*o = n;"));
  assert_false(dlg_takes(out.kernels, DLG_HIDDEN_FAILURE));
  assert_null(strstr(out.text, "failure"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(uniform_barriers_cost_nothing),
      cmocka_unit_test(every_thread_reaches_every_barrier),
      cmocka_unit_test(a_uniform_branch_takes_turns_only_for_a_driver_that_needs_it),
      cmocka_unit_test(a_gpu_with_warps_shuffles_by_itself_if_no_barrier_needs_arranging),
      cmocka_unit_test(what_waits_is_hoisted_in_order),
      cmocka_unit_test(warp_synchronous_code_gets_the_barriers_that_its_device_needs),
      cmocka_unit_test(lanes_that_keep_apart_get_no_barrier),
      cmocka_unit_test(what_masking_would_change_takes_turns),
      cmocka_unit_test(the_usual_shapes_are_only_masked),
      cmocka_unit_test(a_loop_that_may_wait_takes_turns_unless_the_device_runs_threads_apart),
      cmocka_unit_test(a_loop_that_ends_by_itself_is_left_as_it_is),
      cmocka_unit_test(only_a_loop_that_does_nothing_but_wait_is_given_up),
      cmocka_unit_test(a_kernel_that_counts_on_whole_warps_has_a_twin_where_there_is_room),
      cmocka_unit_test(only_a_kernel_that_can_fail_takes_a_record)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
