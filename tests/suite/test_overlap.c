/* One kernel in several shapes at once, which aborts PoCL before version 6 if it is let through.
 * Each test is a child, so that PoCL has a thread for every launch however few the cores. */
#include "fixtures.h"
#include "host.h"

enum { LANES = 3 };

static const char COUNT_SLOWLY[] = "kernel void count_slowly(uint rounds, global int *count) {\n"
                                   "  uint x = 1;\n"
                                   "  while (rounds--) x ^= x << 13, x ^= x >> 17, x ^= x << 5;\n"
                                   "  if (x) atomic_inc(count);\n"
                                   "}\n";

typedef struct lane {
  dlgpu_stream *stream;
  dlgpu_kernel *kernel;
  dlgpu_mem count;
} lane;

/* Its kernel has run once, so no compiler holds up the next launch. */
static lane warm_lane(dlgpu_context *owner) {
  dlgpu_program *program = build_in(owner, (dlgpu_source){.text = COUNT_SLOWLY});
  lane made = {new_stream(owner), kernel_of(program, "count_slowly"), allocate(owner, sizeof(int))};
  assert_ok(DLGPU_LAUNCH(made.stream, made.kernel, ONE_THREAD, 1, made.count));
  assert_ok(dlgpu_memset(made.stream, made.count, 0, sizeof(int)));
  assert_ok(dlgpu_stream_synchronize(made.stream));
  return made;
}

/* The last lane launches with `last` while the others are busy with one thread. */
static void check_overlap(dlgpu_dims last, bool has_own_contexts) {
  lane lanes[LANES];
  for (size_t i = 0; i < LANES; i++)
    lanes[i] = warm_lane(has_own_contexts ? new_context() : context);
  const dlgpu_dims dims[LANES] = {ONE_THREAD, ONE_THREAD, last};
  size_t rounds = on_gpu() ? 500000 : sized(20000000, 500);
  for (size_t i = 0; i < LANES; i++)
    assert_ok(DLGPU_LAUNCH(lanes[i].stream, lanes[i].kernel, dims[i], rounds, lanes[i].count));
  for (size_t i = 0; i < LANES; i++) {
    int count;
    assert_ok(dlgpu_memcpy_dtoh(lanes[i].stream, &count, lanes[i].count, sizeof count));
    assert_int_equal(count, dims[i].threads[0]);
  }
}

static void run_with_threads(const char *name) {
  run_child(name, LIST("POCL_MAX_PTHREAD_COUNT=4", "POCL_CPU_MAX_CU_COUNT=4"));
}

CHILD(wider_grid) {
  check_overlap(dlgpu_grid(2, 1, 1, 1, 1, 1), false);
}

TEST(a_wider_grid_may_start_while_narrow_ones_run) {
  run_with_threads("overlap/wider_grid");
}

CHILD(with_offset) {
  dlgpu_dims shifted = ONE_THREAD;
  shifted.offset[0] = 5;
  check_overlap(shifted, false);
}

TEST(a_range_with_an_offset_may_start_while_others_run) {
  run_with_threads("overlap/with_offset");
}

CHILD(other_contexts) {
  check_overlap(dlgpu_grid(2, 1, 1, 1, 1, 1), true);
}

TEST(other_contexts_may_run_the_same_source_meanwhile) {
  run_with_threads("overlap/other_contexts");
}
