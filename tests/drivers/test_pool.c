/* The memory pool, and running out of memory. */
#include "harness.h"

static size_t driver_allocations(void) {
  return fake_calls(fake, ON_CUDA ? "cuMemAlloc_v2" : "clCreateBuffer");
}

static uint64_t pooled_bytes(void) {
  uint64_t bytes;
  assert_ok(dlgpu_memory_query(context, DLGPU_MEMORY_POOLED, &bytes));
  return bytes;
}

/* Leaves in the pool a block that queued work is yet to fill with 7 and copy to `witness`. */
static void free_while_busy(size_t size, dlgpu_mem witness) {
  dlgpu_mem block;
  assert_ok(dlgpu_malloc(context, size, &block));
  assert_ok(queue_fill(stream, block, 7));
  assert_ok(dlgpu_memcpy_dtod(stream, witness, block, witness.size));
  assert_ok(dlgpu_free(block));
}

TEST_EACH_DRIVER(a_warm_malloc_and_free_call_no_driver) {
  open_device();
  free_while_busy(1000, new_memory(4));
  size_t calls = fake_calls(fake, NULL);
  for (int i = 0; i < 100; i++) {
    dlgpu_mem block;
    assert_ok(dlgpu_malloc(context, 1000, &block));
    assert_ok(dlgpu_free(block));
  }
  assert_int_equal(fake_calls(fake, NULL), calls);
  assert_int_equal(fake_pending(fake), 2);
}

TEST_EACH_DRIVER(a_block_s_next_user_on_another_stream_comes_after_the_last) {
  open_device();
  dlgpu_stream *other = new_stream();
  dlgpu_mem witness = new_memory(4);
  free_while_busy(1000, witness);
  size_t allocations = driver_allocations();
  dlgpu_mem reused = new_memory(1000);
  assert_int_equal(driver_allocations(), allocations);
  assert_ok(queue_fill(other, reused, 8));
  assert_int_equal(read_word(other, reused), 8);
  assert_int_equal(read_word(stream, witness), 7);
}

TEST_EACH_DRIVER(trimming_or_a_limit_of_0_waits_before_it_frees) {
  open_device();
  dlgpu_mem witness = new_memory(4);
  size_t buffers = fake_live(fake, FAKE_BUFFER);
  free_while_busy(MIB, witness);
  assert_true(pooled_bytes() >= MIB);
  assert_ok(dlgpu_memory_trim(context));
  assert_int_equal(fake_live(fake, FAKE_BUFFER), buffers);
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, 0));
  free_while_busy(MIB, witness);
  assert_int_equal(fake_live(fake, FAKE_BUFFER), buffers);
  assert_int_equal(pooled_bytes(), 0);
}

TEST_EACH_DRIVER(by_default_the_pool_keeps_a_sixteenth_of_the_device) {
  fake->devices[0].memory = 64 * MIB;
  open_device();
  dlgpu_mem blocks[16];
  for (size_t i = 0; i < COUNT(blocks); i++)
    assert_ok(dlgpu_malloc(context, MIB, &blocks[i]));
  for (size_t i = 0; i < COUNT(blocks); i++)
    assert_ok(dlgpu_free(blocks[i]));
  assert_in_range(pooled_bytes(), MIB, 4 * MIB);
}

/* Of 64 MiB, 24 are in use and 24 are in the pool with work queued on them. */
static dlgpu_mem crowd_the_device(void) {
  fake->devices[0].memory = 64 * MIB;
  open_device();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, 64 * MIB));
  dlgpu_mem witness = dlgpu_slice(new_memory(24 * MIB), 0, 4);
  free_while_busy(24 * MIB, witness);
  return witness;
}

static void check_that_room_is_made(void) {
  dlgpu_mem witness = crowd_the_device();
  dlgpu_mem large = dlgpu_slice(new_memory(32 * MIB), 0, 64);
  dlgpu_stream *other = new_stream();
  assert_ok(queue_fill(other, large, 9));
  assert_int_equal(read_word(other, large), 9);
  assert_int_equal(pooled_bytes(), 0);
  assert_int_equal(read_word(stream, witness), 7);
}

TEST_EACH_DRIVER(out_of_memory_drains_trims_and_tries_again) {
  check_that_room_is_made();
}

TEST_EACH_DRIVER(true_lack_of_memory_leaves_the_context_usable) {
  dlgpu_mem witness = crowd_the_device(), more;
  new_memory(32 * MIB);
  assert_status(dlgpu_malloc(context, 16 * MIB, &more), DLGPU_ERR_OUT_OF_MEMORY, "dlgpu_malloc");
  assert_int_equal(more.id, 0);
  assert_int_equal(dlgpu_last_native_error(), ON_CUDA ? 2 : -4);
  assert_status(dlgpu_malloc(context, 65 * MIB, &more), DLGPU_ERR_LIMIT, "");
  assert_int_equal(read_word(stream, witness), 7);
}

TEST_EACH_DRIVER(rounding_up_never_costs_an_allocation_that_would_fit) {
  fake->devices[0].memory = 64 * MIB;
  open_device();
  new_memory(32 * MIB);
  new_memory(14 * MIB);
  assert_ok(queue_fill(stream, new_memory(17 * MIB + 4), 1));
}

static void commit_late(void) {
  use_opencl();
  fake->commits_late = true;
}

TEST(a_late_out_of_memory_also_empties_the_pool_and_tries_again) {
  commit_late();
  check_that_room_is_made();
}

TEST(a_true_lack_of_memory_at_first_use_is_out_of_memory) {
  commit_late();
  dlgpu_mem witness = crowd_the_device();
  assert_ok(dlgpu_memory_trim(context));
  assert_ok(queue_fill(stream, new_memory(32 * MIB), 1));
  dlgpu_mem promised = new_memory(16 * MIB);
  assert_status(queue_fill(stream, promised, 1), DLGPU_ERR_OUT_OF_MEMORY, "ALLOCATION_FAILURE");
  assert_status(queue_add(stream, promised, promised, 1), DLGPU_ERR_OUT_OF_MEMORY, "");
  assert_int_equal(read_word(stream, witness), 7);
}

static void refuse_waits(bool is_refusing) {
  fake_fail(fake, (fake_fault){.call = ON_CUDA ? "cuStreamSynchronize" : "clFinish",
                               .code = !is_refusing ? 0
                                       : ON_CUDA    ? 2
                                                    : -6,
                               .lasting = true});
}

TEST_EACH_DRIVER(what_cannot_be_waited_for_is_kept_until_it_can) {
  open_device();
  dlgpu_mem witness = new_memory(4), managed;
  dlgpu_stream *other;
  assert_ok(dlgpu_stream_create(context, 0, &other));
  assert_ok(dlgpu_malloc_managed(context, 4, &managed, NULL));
  assert_ok(queue_fill(other, managed, 7));
  assert_ok(dlgpu_memcpy_dtod(other, witness, managed, 4));
  size_t buffers = fake_live(fake, FAKE_BUFFER), queues = fake_live(fake, FAKE_QUEUE);
  refuse_waits(true);
  dlgpu_stream_destroy(other);
  assert_ok(dlgpu_free(managed));
  assert_ok(dlgpu_memory_trim(context));
  assert_int_equal(fake_live(fake, FAKE_BUFFER), buffers);
  assert_int_equal(fake_live(fake, FAKE_QUEUE), queues);
  refuse_waits(false);
  assert_ok(dlgpu_memory_trim(context));
  assert_true(fake_live(fake, FAKE_BUFFER) < buffers);
  assert_int_equal(fake_live(fake, FAKE_QUEUE), queues - 1);
  assert_int_equal(read_word(stream, witness), 7);
}

TEST_EACH_DRIVER(a_program_and_a_context_outlast_a_launch_that_cannot_be_waited_for) {
  open_device();
  dlgpu_mem words = new_memory(4);
  assert_ok(queue_add(stream, words, words, 1));
  refuse_waits(true);
  close_device();
  assert_int_equal(fake_live(fake, FAKE_PROGRAM), 1);
  assert_int_equal(fake_live(fake, FAKE_CONTEXT), 1);
  refuse_waits(false);
}
