/* Allocations, slices and fills, and their misuse. */
#include "fixtures.h"

TEST(slices_nest) {
  unsigned char *bytes = noise(100, 1);
  dlgpu_mem whole = upload(bytes, 100), inner = dlgpu_slice(dlgpu_slice(whole, 10, 50), 3, 7);
  assert_true(whole.offset == 0 && whole.size == 100);
  assert_true(inner.id == whole.id && inner.offset == 13 && inner.size == 7);
  assert_holds(inner, bytes + 13, 7);
}

TEST(size_zero_is_valid_everywhere) {
  void *host;
  dlgpu_mem empty[] = {allocate(context, 0), pinned(0, &host), managed(0, &host),
                       dlgpu_slice(device_zeros(8), 8, 0)};
  assert_memory_equal(&empty[0], &NO_MEMORY, sizeof(dlgpu_mem));
  for (size_t i = 0; i < COUNT(empty); i++) {
    assert_ok(dlgpu_memcpy_htod(stream, empty[i], NULL, 0));
    assert_ok(dlgpu_memcpy_dtoh(stream, NULL, empty[i], 0));
    assert_ok(dlgpu_memcpy_htod_async(stream, empty[i], NULL, 0));
    assert_ok(dlgpu_memcpy_dtoh_async(stream, NULL, empty[i], 0));
    assert_ok(dlgpu_memcpy_dtod(stream, empty[i], empty[i], 0));
    assert_ok(dlgpu_memcpy2d_htod(stream, empty[i], NULL, (dlgpu_rect){.width_bytes = 4}));
    assert_ok(dlgpu_memcpy2d_dtod(stream, empty[i], empty[i], (dlgpu_rect){.rows = 4}));
    assert_ok(dlgpu_memset(stream, empty[i], 1, 0));
    assert_ok(dlgpu_fill(stream, empty[i], "abcd", 4));
  }
}

/* Every way to use 8 bytes of `bad` is refused. Copies between devices are left to the caller. */
static void assert_unusable(dlgpu_mem bad, const char *word) {
  char host[8] = "";
  dlgpu_rect rect = {.width_bytes = 4, .rows = 2};
  assert_invalid(dlgpu_memcpy_htod(stream, bad, host, 8), word);
  assert_invalid(dlgpu_memcpy_dtoh(stream, host, bad, 8), word);
  assert_invalid(dlgpu_memcpy_htod_async(stream, bad, host, 8), word);
  assert_invalid(dlgpu_memcpy_dtoh_async(stream, host, bad, 8), word);
  assert_invalid(dlgpu_memcpy2d_htod(stream, bad, host, rect), word);
  assert_invalid(dlgpu_memcpy2d_dtoh(stream, host, bad, rect), word);
  assert_invalid(dlgpu_memset(stream, bad, 0, 8), word);
  assert_invalid(dlgpu_fill(stream, bad, host, 4), word);
  assert_invalid(DLGPU_LAUNCH(stream, common_kernel("add"), ONE_THREAD, 1, bad, 1), word);
}

static void assert_no_memory_at_all(dlgpu_mem bad, const char *word) {
  uint64_t handle, offset;
  dlgpu_mem good = device_zeros(8);
  assert_unusable(bad, word);
  assert_invalid(dlgpu_memcpy_dtod(stream, bad, good, 8), word);
  assert_invalid(dlgpu_memcpy_dtod(stream, good, bad, 8), word);
  assert_invalid(dlgpu_mem_native(bad, &handle, &offset), word);
  assert_invalid(dlgpu_free(bad), NULL);
}

TEST(freed_memory_is_refused_also_once_its_block_is_reused) {
  dlgpu_mem stale = freed_memory(8);
  assert_invalid(dlgpu_free(stale), "freed");
  dlgpu_mem successor = upload("1234567", 8);
  assert_no_memory_at_all(stale, "freed");
  assert_holds(successor, "1234567", 8);
}

TEST(made_up_memory_is_refused) {
  dlgpu_mem grown = device_zeros(8), wrapped_around = grown;
  grown.size = 16;
  wrapped_around.offset = UINT64_MAX - 3;
  assert_no_memory_at_all((dlgpu_mem){0x123456789abcdefULL, 0, 8}, "memory");
  assert_no_memory_at_all(grown, "past the end");
  assert_no_memory_at_all(wrapped_around, "past the end");
}

TEST(slice_out_of_range_is_refused) {
  dlgpu_mem mem = device_zeros(64), part = dlgpu_slice(mem, 8, 16);
  assert_no_memory_at_all(dlgpu_slice(mem, 60, 8), "slice");
  assert_no_memory_at_all(dlgpu_slice(mem, 65, 0), "slice");
  assert_no_memory_at_all(dlgpu_slice(mem, SIZE_MAX - 3, 8), "slice");
  assert_no_memory_at_all(dlgpu_slice(part, 12, 8), "slice");
  assert_no_memory_at_all(dlgpu_slice(dlgpu_slice(mem, 65, 8), 0, 0), "slice");
}

TEST(memory_of_another_context_is_refused) {
  assert_unusable(allocate(new_context(), 8), "context");
}

TEST(range_past_the_end_is_refused_and_nothing_is_done) {
  unsigned char *bytes = noise(32, 1), host[32] = {0};
  dlgpu_mem mem = upload(bytes, 32), part = dlgpu_slice(mem, 8, 8), large = device_zeros(32);
  assert_invalid(dlgpu_memcpy_htod(stream, part, host, 9), "9 bytes");
  assert_invalid(dlgpu_memcpy_dtoh(stream, host, part, 9), "9 bytes");
  assert_invalid(dlgpu_memcpy_dtod(stream, part, large, 9), "9 bytes");
  assert_invalid(dlgpu_memcpy_dtod(stream, large, part, 9), "9 bytes");
  assert_invalid(dlgpu_memset(stream, part, 0, SIZE_MAX), "bytes");
  assert_invalid(dlgpu_memset(stream, NO_MEMORY, 0, 1), "null");
  assert_holds(mem, bytes, 32);
  assert_holds(large, host, 32);
}

TEST(slice_cannot_be_freed) {
  dlgpu_mem mem = device_zeros(8);
  assert_invalid(dlgpu_free(dlgpu_slice(mem, 4, 4)), "slice");
  assert_invalid(dlgpu_free(dlgpu_slice(mem, 0, 4)), "slice");
  assert_values(mem, int, 0, 0);
}

TEST(allocation_past_the_limit_is_refused) {
  dlgpu_mem mem;
  void *host;
  const char *limit = format("%llu", (unsigned long long)device->max_allocation);
  assert_fails(dlgpu_malloc(context, device->max_allocation + 1, &mem), DLGPU_ERR_LIMIT, limit);
  assert_fails(dlgpu_malloc(context, SIZE_MAX, &mem), DLGPU_ERR_LIMIT, limit);
  assert_fails(dlgpu_malloc_managed(context, SIZE_MAX, &mem, &host), DLGPU_ERR_LIMIT, limit);
}

TEST(pinned_memory_is_not_for_kernels_or_fills) {
  void *host;
  dlgpu_mem mem = pinned(8, &host);
  assert_invalid(dlgpu_memset(stream, mem, 0, 8), "pinned");
  assert_invalid(dlgpu_fill(stream, mem, "ab", 2), "pinned");
  assert_invalid(DLGPU_LAUNCH(stream, common_kernel("add"), ONE_THREAD, 1, mem, 1), "pinned");
}

TEST(memset_takes_the_low_byte) {
  dlgpu_mem mem = upload("abcdefgh", 8);
  assert_ok(dlgpu_memset(stream, dlgpu_slice(mem, 1, 6), 0x100 + '-', 3));
  assert_holds(mem, "a---efgh", 8);
}

static void check_fill(size_t pattern_size, size_t first, size_t repeats) {
  size_t size = (first + repeats + 1) * pattern_size;
  unsigned char *wanted = noise(size, 1), *pattern = noise(pattern_size, 2);
  dlgpu_mem mem = upload(wanted, size);
  for (size_t i = first; i < first + repeats; i++)
    memcpy(wanted + i * pattern_size, pattern, pattern_size);
  dlgpu_mem part = dlgpu_slice(mem, first * pattern_size, repeats * pattern_size);
  assert_ok(dlgpu_fill(stream, part, pattern, pattern_size));
  assert_holds(mem, wanted, size);
}

TEST(fills_of_every_pattern_size_stay_within_their_slice) {
  for (size_t pattern_size = 1; pattern_size <= 16; pattern_size *= 2) {
    check_fill(pattern_size, 0, 1);
    check_fill(pattern_size, 1, 3);
    check_fill(pattern_size, 7, sized(100003, 1001));
  }
}

TEST(pattern_is_copied_at_once) {
  uint64_t pattern = 0x1122334455667788;
  dlgpu_mem mem = device_zeros(16);
  keep_busy(stream);
  assert_ok(dlgpu_fill(stream, mem, &pattern, sizeof pattern));
  memset(&pattern, 0, sizeof pattern);
  assert_values(mem, uint64_t, 0x1122334455667788, 0x1122334455667788);
}

TEST(bad_fills_are_refused) {
  dlgpu_mem mem = device_zeros(96);
  const void *pattern = noise(32, 1);
  assert_invalid(dlgpu_fill(stream, mem, pattern, 0), "pattern");
  assert_invalid(dlgpu_fill(stream, mem, pattern, 3), "pattern");
  assert_invalid(dlgpu_fill(stream, mem, pattern, 32), "pattern");
  assert_invalid(dlgpu_fill(stream, dlgpu_slice(mem, 2, 8), pattern, 4), "multiple");
  assert_invalid(dlgpu_fill(stream, dlgpu_slice(mem, 4, 6), pattern, 4), "multiple");
  assert_holds(mem, host_zeros(96), 96);
}
