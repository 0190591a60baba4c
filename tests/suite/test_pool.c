/* The memory pool: its statistics, its limit and trimming. */
#include "fixtures.h"

static uint64_t pooled(dlgpu_context *owner) {
  return memory_stat(owner, DLGPU_MEMORY_POOLED);
}

static void allocate_and_free(dlgpu_context *owner, size_t count, size_t size) {
  dlgpu_mem *blocks = host_zeros(count * sizeof *blocks);
  for (size_t i = 0; i < count; i++)
    assert_ok(dlgpu_malloc(owner, size, &blocks[i]));
  for (size_t i = 0; i < count; i++)
    assert_ok(dlgpu_free(blocks[i]));
}

TEST(statistics_count_what_was_asked_for) {
  dlgpu_context *fresh = new_context();
  assert_int_equal(memory_stat(fresh, DLGPU_MEMORY_PEAK) + pooled(fresh), 0);
  dlgpu_mem first = allocate(fresh, 1001);
  allocate(fresh, 77);
  assert_int_equal(memory_stat(fresh, DLGPU_MEMORY_IN_USE), 1078);
  assert_ok(dlgpu_free(first));
  assert_int_equal(memory_stat(fresh, DLGPU_MEMORY_IN_USE), 77);
  assert_int_equal(memory_stat(fresh, DLGPU_MEMORY_PEAK), 1078);
  assert_true(pooled(fresh) >= 1001);
  assert_in_range(memory_stat(fresh, DLGPU_MEMORY_DEVICE_FREE), 1, device->total_memory - 1078);
  uint64_t bytes;
  assert_invalid(dlgpu_memory_query(fresh, (dlgpu_memory_stat)99, &bytes), "99");
}

TEST(freed_memory_is_reused) {
  dlgpu_context *fresh = new_context();
  allocate_and_free(fresh, 1, MIB);
  uint64_t one_block = pooled(fresh);
  assert_true(one_block >= MIB);
  allocate_and_free(fresh, 1, MIB);
  assert_int_equal(pooled(fresh), one_block);
  allocate(fresh, MIB);
  assert_int_equal(pooled(fresh), 0);
}

TEST(limit_holds_and_lowering_it_frees_the_excess) {
  dlgpu_context *fresh = new_context();
  assert_ok(dlgpu_context_set(fresh, DLGPU_OPTION_POOL_BYTES, 4 * MIB));
  allocate_and_free(fresh, 8, MIB);
  allocate_and_free(fresh, 1, 5 * MIB);
  assert_in_range(pooled(fresh), 2 * MIB, 4 * MIB);
  assert_ok(dlgpu_context_set(fresh, DLGPU_OPTION_POOL_BYTES, MIB));
  assert_in_range(pooled(fresh), 0, MIB);
  assert_ok(dlgpu_context_set(fresh, DLGPU_OPTION_POOL_BYTES, 0));
  allocate_and_free(fresh, 1, 1);
  assert_int_equal(pooled(fresh), 0);
}

TEST(default_limit_is_a_sixteenth_and_at_most_4_gib) {
  uint64_t limit = device->total_memory / 16 < 4096 * MIB ? device->total_memory / 16 : 4096 * MIB;
  dlgpu_context *fresh = new_context();
  allocate_and_free(fresh, 5, limit / 4);
  assert_in_range(pooled(fresh), limit / 2, limit);
}

TEST(managed_memory_is_not_pooled) {
  dlgpu_context *fresh = new_context();
  dlgpu_mem mem;
  void *host;
  assert_ok(dlgpu_malloc_managed(fresh, KIB, &mem, &host));
  assert_ok(dlgpu_free(mem));
  assert_int_equal(pooled(fresh), 0);
}

TEST(trimming_waits_for_work_on_freed_memory) {
  dlgpu_mem mem = device_zeros(4), result = device_zeros(4);
  dlgpu_stream *slow = new_stream(context);
  queue_late_add(slow, mem, 42);
  assert_ok(dlgpu_memcpy_dtod(slow, result, mem, 4));
  assert_ok(dlgpu_free(mem));
  assert_ok(dlgpu_memory_trim(context));
  assert_int_equal(pooled(context), 0);
  assert_values(result, int, 42);
}

TEST(next_user_of_a_block_comes_after_its_last) {
  assert_ok(dlgpu_memory_trim(context));
  dlgpu_stream *slow = new_stream(context), *slower = new_stream(context);
  dlgpu_mem mem = upload((int[]){1, 2}, 8), result = device_zeros(8);
  keep_busy(slower);
  queue_late_add(slower, dlgpu_slice(mem, 4, 4), 10);
  keep_busy(slow);
  assert_ok(dlgpu_memcpy_dtod(slow, result, mem, 4));
  assert_ok(dlgpu_free(mem));
  dlgpu_mem successor = upload((int[]){3, 4}, 8);
  assert_ok(dlgpu_context_synchronize(context));
  assert_values(result, int, 1);
  assert_values(successor, int, 3, 4);
}

TEST(many_live_blocks_stay_apart) {
  size_t count = sized(5000, 500);
  dlgpu_context *fresh = new_context();
  dlgpu_stream *on = dlgpu_context_stream(fresh);
  dlgpu_mem *blocks = host_zeros(count * sizeof *blocks);
  size_t *numbers = host_zeros(count * sizeof *numbers);
  for (size_t i = 0; i < count; i++) {
    assert_ok(dlgpu_malloc(fresh, sizeof i, &blocks[i]));
    assert_ok(dlgpu_fill(on, blocks[i], &i, sizeof i));
  }
  for (size_t i = 0; i < count; i++) {
    assert_ok(dlgpu_memcpy_dtoh(on, &numbers[i], blocks[i], sizeof i));
    assert_ok(dlgpu_free(blocks[i]));
    assert_int_equal(numbers[i], i);
  }
  assert_int_equal(memory_stat(fresh, DLGPU_MEMORY_IN_USE), 0);
}

TEST(pool_is_given_back_before_running_out) {
  skip_unless(on_cuda() && device->max_allocation == device->total_memory,
              "a driver that runs out at once");
  skip_without_faults();
  dlgpu_context *fresh = new_context();
  allocate_and_free(fresh, 1, MIB);
  dlgpu_mem mem;
  assert_fails(dlgpu_malloc(fresh, device->total_memory, &mem), DLGPU_ERR_OUT_OF_MEMORY, "memory");
  assert_int_equal(pooled(fresh), 0);
}
