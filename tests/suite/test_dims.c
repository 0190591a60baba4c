/* The dimensions of a launch. */
#include "fixtures.h"

static const char KERNELS[] =
    "kernel void shape(global ulong *out) {\n"
    /* With a loop here, PoCL 7.1 miscompiles the kernel. */
    "  if (get_group_id(0) || get_group_id(1) || get_group_id(2)) return;\n"
    "  if (get_local_id(0) || get_local_id(1) || get_local_id(2)) return;\n"
    "  for (int axis = 0; axis < 3; axis++) {\n"
    "    out[axis] = get_global_size(axis), out[3 + axis] = get_local_size(axis);\n"
    "    out[6 + axis] = get_global_id(axis), out[9 + axis] = get_num_groups(axis);\n"
    "  }\n"
    "  out[12] = get_work_dim();\n"
    "}\n"
    "kernel void visit(global int *visits) {\n"
    "  size_t at = 0;\n"
    "  for (int axis = 2; axis >= 0; axis--)\n"
    "    at = at * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);\n"
    "  atomic_inc(&visits[at]);\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global int *out) {\n"
    "  if (!get_global_id(0) && !get_global_id(1)) *out = 10 * get_local_size(0) + "
    "get_local_size(1);\n"
    "}\n"
    "kernel void reverse(global int *values, int n, local int *held) {\n"
    "  for (int i = get_local_id(0); i < n; i += get_local_size(0)) held[i] = values[i];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  for (int i = get_local_id(0); i < n; i += get_local_size(0)) values[i] = held[n - 1 - i];\n"
    "}\n";

typedef struct shape {
  size_t threads[3], block[3], first_id[3], groups[3], rank;
} shape;

static size_t volume(const size_t sides[3]) {
  return sides[0] * sides[1] * sides[2];
}

static dlgpu_dims fitted(const char *name, dlgpu_dims dims) {
  assert_ok(dlgpu_kernel_fit(shared_kernel(KERNELS, name), &dims));
  return dims;
}

/* What the kernel sees, which must be what dlgpu_kernel_fit foretold. */
static shape shape_of(dlgpu_dims dims) {
  dlgpu_mem out = device_zeros(sizeof(shape));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(KERNELS, "shape"), dims, out));
  shape seen = *(shape *)download(out);
  dlgpu_dims foretold = fitted("shape", dims);
  for (int axis = 0; axis < 3; axis++) {
    assert_int_equal(seen.threads[axis], foretold.threads[axis]);
    assert_int_equal(seen.block[axis], foretold.block[axis]);
    assert_int_equal(seen.groups[axis] * seen.block[axis], seen.threads[axis]);
    assert_int_equal(seen.first_id[axis], dims.offset[axis]);
  }
  return seen;
}

static void check_each_thread_runs_once(dlgpu_dims dims) {
  size_t threads = volume(fitted("visit", dims).threads);
  dlgpu_mem mem = device_zeros((threads + 1) * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(KERNELS, "visit"), dims, mem));
  const int *visits = download(mem);
  for (size_t i = 0; i <= threads; i++)
    assert_int_equal(visits[i], i < threads);
}

#define assert_sides(sides, ...) \
  assert_memory_equal(sides, ((size_t[]){__VA_ARGS__}), sizeof(size_t[3]))

TEST(cover_rounds_up_to_whole_blocks) {
  const size_t wanted[][3] = {{1, 1, 1}, {sized(100003, 1009), 1, 1}, {37, 41, 1}, {5, 3, 67}};
  for (size_t i = 0; i < COUNT(wanted); i++) {
    dlgpu_dims dims = dlgpu_cover(wanted[i][0], wanted[i][1], wanted[i][2]);
    shape seen = shape_of(dims);
    for (int axis = 0; axis < 3; axis++)
      assert_in_range(seen.threads[axis], wanted[i][axis], wanted[i][axis] + seen.block[axis] - 1);
    check_each_thread_runs_once(dims);
  }
}

TEST(exactly_runs_no_thread_more) {
  assert_sides(shape_of(dlgpu_exactly(4099, 1, 1)).threads, 4099, 1, 1);
  assert_sides(shape_of(dlgpu_exactly(30, 14, 9)).threads, 30, 14, 9);
  check_each_thread_runs_once(dlgpu_exactly(30, 14, 9));
}

TEST(grid_counts_blocks) {
  shape seen = shape_of(dlgpu_grid(5, 3, 2, 4, 2, 3));
  assert_sides(seen.groups, 5, 3, 2);
  assert_sides(seen.block, 4, 2, 3);
  check_each_thread_runs_once(dlgpu_grid(5, 3, 2, 4, 2, 3));
}

TEST(block_may_be_given_or_capped) {
  dlgpu_dims dims = dlgpu_cover(100, 3, 1);
  dims.block[0] = 32;
  shape seen = shape_of(dims);
  assert_sides(seen.block, 32, 1, 1);
  assert_sides(seen.threads, 128, 3, 1);

  dims = dlgpu_cover(1000, 1000, 1);
  assert_true(volume(fitted("shape", dims).block) > 24);
  dims.max_block = 24;
  assert_in_range(volume(fitted("shape", dims).block), 2, 24);
}

TEST(rank_follows_the_sides_and_may_be_raised) {
  assert_int_equal(shape_of(dlgpu_exactly(4, 1, 1)).rank, 1);
  assert_int_equal(shape_of(dlgpu_exactly(1, 4, 1)).rank, 2);
  assert_int_equal(shape_of(dlgpu_exactly(1, 1, 4)).rank, 3);
  dlgpu_dims raised = dlgpu_exactly(4, 1, 1);
  raised.rank = 3;
  assert_int_equal(shape_of(raised).rank, 3);
}

TEST(global_offset_shifts_the_ids) {
  dlgpu_dims dims = dlgpu_exactly(6, 4, 2);
  memcpy(dims.offset, (size_t[]){1000, 20, 3}, sizeof dims.offset);
  assert_sides(shape_of(dims).first_id, 1000, 20, 3);
  check_each_thread_runs_once(dims);
}

TEST(ranges_may_be_taller_than_a_cuda_grid) {
  assert_sides(shape_of(dlgpu_grid(1, 70001, 1, 1, 1, 1)).groups, 1, 70001, 1);
  skip_unless(!on_simulator(), "a faster device");
  check_each_thread_runs_once(dlgpu_grid(2, 70001, 1, 1, 2, 1));
  check_each_thread_runs_once(dlgpu_grid(1, 2, 131073, 2, 1, 1));
}

TEST(no_threads_launch_nothing_but_are_still_checked) {
  dlgpu_mem mem = device_zeros(sizeof(int));
  dlgpu_kernel *visit = shared_kernel(KERNELS, "visit");
  assert_ok(DLGPU_LAUNCH(stream, visit, dlgpu_cover(0, 1, 1), mem));
  assert_ok(DLGPU_LAUNCH(stream, visit, dlgpu_exactly(4, 0, 1), mem));
  assert_ok(DLGPU_LAUNCH(stream, visit, dlgpu_grid(1, 1, 0, 4, 1, 1), mem));
  assert_invalid(DLGPU_LAUNCH(stream, visit, dlgpu_grid(1, 1, 1, 4, 0, 0), mem), "size of 0");
  assert_invalid(DLGPU_LAUNCH(stream, visit, dlgpu_cover(0, 1, 1), 1.5), "visits");
  assert_values(mem, int, 0);
}

/* A launch and a fit fail alike. */
static void check_refused(const char *name, dlgpu_dims dims, dlgpu_status status,
                          const char *word) {
  dlgpu_kernel *kernel = shared_kernel(KERNELS, name);
  dlgpu_mem mem = device_zeros(sizeof(int));
  assert_fails(DLGPU_LAUNCH(stream, kernel, dims, mem), status, word);
  assert_fails(dlgpu_kernel_fit(kernel, &dims), status, word);
  assert_values(mem, int, 0);
}

TEST(required_block_is_used_and_enforced) {
  dlgpu_kernel *fixed = shared_kernel(KERNELS, "fixed");
  assert_sides(dlgpu_kernel_describe(fixed)->required_block, 4, 2, 1);
  assert_sides(dlgpu_kernel_describe(common_kernel("add"))->required_block, 0, 0, 0);
  assert_sides(fitted("fixed", dlgpu_cover(9, 3, 1)).threads, 12, 4, 1);
  dlgpu_mem out = device_zeros(sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, fixed, dlgpu_exactly(8, 8, 1), out));
  assert_values(out, int, 42);
  check_refused("fixed", dlgpu_grid(1, 1, 1, 8, 1, 1), DLGPU_ERR_INVALID, "4 x 2 x 1");
}

TEST(largest_block_runs) {
  size_t most = dlgpu_kernel_describe(shared_kernel(KERNELS, "visit"))->max_block_threads;
  check_each_thread_runs_once(dlgpu_grid(2, 1, 1, most, 1, 1));
}

TEST(past_the_limits_is_refused) {
  size_t most = device->max_block_threads;
  check_refused("visit", dlgpu_grid(1, 1, 1, most + 1, 1, 1), DLGPU_ERR_LIMIT, "block");
  check_refused("visit", dlgpu_grid(1, 1, 1, most, 2, 1), DLGPU_ERR_LIMIT, "block");
  check_refused("visit", dlgpu_grid(1, 1, 1, 1, 1, device->max_block[2] + 1), DLGPU_ERR_LIMIT,
                "block");
  check_refused("visit", dlgpu_grid(SIZE_MAX / 4 + 2, 1, 1, 4, 1, 1), DLGPU_ERR_LIMIT, NULL);
  check_refused("visit", dlgpu_cover(SIZE_MAX, 1, 1), DLGPU_ERR_LIMIT, NULL);
  if (device->max_grid[0] < SIZE_MAX)
    check_refused("visit", dlgpu_grid(device->max_grid[0] + 1, 1, 1, 1, 1, 1), DLGPU_ERR_LIMIT,
                  "grid");
}

TEST(malformed_dims_are_refused) {
  dlgpu_dims indivisible = dlgpu_exactly(10, 1, 1), reserved = ONE_THREAD, ranked = ONE_THREAD;
  indivisible.block[0] = 4;
  reserved.reserved[3] = 1;
  ranked.rank = 4;
  check_refused("visit", indivisible, DLGPU_ERR_INVALID, "divide");
  check_refused("visit", reserved, DLGPU_ERR_INVALID, "reserved");
  check_refused("visit", ranked, DLGPU_ERR_INVALID, "rank");
}

static void check_reverse(size_t bytes) {
  size_t n = bytes / sizeof(int);
  const int *before = (int *)noise(bytes, 1);
  dlgpu_mem values = upload(before, bytes);
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(KERNELS, "reverse"), dlgpu_grid(1, 1, 1, 64, 1, 1),
                         values, n, dlgpu_arg_local(bytes)));
  const int *after = download(values);
  for (size_t i = 0; i < n; i++)
    assert_int_equal(after[i], before[n - 1 - i]);
}

TEST(shared_memory_up_to_the_limit) {
  dlgpu_kernel *reverse = shared_kernel(KERNELS, "reverse");
  /* A driver may keep a few bytes for itself, and pad them. */
  check_reverse(device->max_shared_bytes -
                (dlgpu_kernel_describe(reverse)->shared_bytes ? 256 : 0));
  assert_fails(DLGPU_LAUNCH(stream, reverse, ONE_THREAD, NO_MEMORY, 0,
                            dlgpu_arg_local(device->max_shared_bytes + 1)),
               DLGPU_ERR_LIMIT, "shared");
}

TEST(shared_memory_above_48_kib) {
  skip_unless(device->max_shared_bytes >= 64 * KIB, "64 KiB of shared memory");
  check_reverse(52 * KIB);
  check_reverse(KIB);
  check_reverse(60 * KIB);
}
