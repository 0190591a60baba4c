/* Copies of one run of bytes. */
#include "fixtures.h"
#include "host.h"

enum { MARGIN = 3 }; /* odd, so that neither side of a copy is aligned */

static void assert_same(const void *got, const void *wanted, size_t size) {
  assert_true(memcmp(got, wanted, size) == 0);
}

/* There and back, and the bytes on both sides of the range stay as they were. */
static void check_round_trip(dlgpu_stream *on, const unsigned char *bytes, size_t size) {
  size_t whole = MARGIN + size + MARGIN;
  dlgpu_mem mem = allocate(dlgpu_stream_context(on), whole);
  unsigned char *back = host_zeros(MARGIN + whole + MARGIN);
  assert_ok(dlgpu_memset(on, mem, '-', whole));
  assert_ok(dlgpu_memcpy_htod(on, dlgpu_slice(mem, MARGIN, size), bytes, size));
  assert_ok(dlgpu_memcpy_dtoh(on, back + MARGIN, mem, whole));
  assert_memory_equal(back, "\0\0\0---", 6);
  assert_same(back + MARGIN + MARGIN, bytes, size);
  assert_memory_equal(back + whole, "---\0\0\0", 6);
}

static dlgpu_stream *stream_with_copy_threads(unsigned threads) {
  dlgpu_context *owner = new_context();
  assert_ok(dlgpu_context_set(owner, DLGPU_OPTION_COPY_THREADS, threads));
  return dlgpu_context_stream(owner);
}

static void check_sizes(dlgpu_stream *on) {
  static const size_t SIZES[] = {1,       5,           4095,    64 * KIB + 1, MIB - 1,     MIB,
                                 2 * MIB, 4 * MIB + 1, 8 * MIB, 16 * MIB - 7, 33 * MIB + 5};
  const unsigned char *bytes = noise(34 * MIB, 1);
  for (size_t i = 0; i < COUNT(SIZES) && SIZES[i] <= sized(SIZE_MAX, 5 * MIB); i++)
    check_round_trip(on, bytes + i, SIZES[i]);
}

TEST(round_trips_by_the_driver) {
  check_sizes(stream_with_copy_threads(0));
}

TEST(round_trips_on_four_threads) {
  check_sizes(stream_with_copy_threads(4));
}

TEST(round_trips_by_default) {
  check_sizes(stream);
}

TEST(frames_of_odd_sizes_go_round_the_staging_buffer) {
  skip_unless(!on_simulator(), "a real device");
  dlgpu_stream *on = stream_with_copy_threads(4);
  const unsigned char *bytes = noise(6 * MIB, 1);
  for (size_t i = 0; i < 16; i++)
    check_round_trip(on, bytes + i, MIB + i * 300007);
}

TEST(thread_count_may_change_between_copies) {
  static const unsigned THREADS[] = {2, 1000, 1, 3};
  size_t size = sized(33 * MIB + 5, MIB);
  const unsigned char *bytes = noise(size + COUNT(THREADS), 1);
  dlgpu_context *owner = new_context();
  for (size_t i = 0; i < COUNT(THREADS); i++) {
    assert_ok(dlgpu_context_set(owner, DLGPU_OPTION_COPY_THREADS, THREADS[i]));
    check_round_trip(dlgpu_context_stream(owner), bytes + i, size);
  }
}

TEST(large_copies_keep_their_place_in_the_stream) {
  size_t size = sized(33 * MIB + 4, 4 * MIB + 4), last = size / sizeof(int) - 1;
  dlgpu_stream *on = stream_with_copy_threads(4);
  dlgpu_source source = {.text = COMMON_KERNELS};
  dlgpu_kernel *spin = kernel_of(build_in(dlgpu_stream_context(on), source), "spin");
  dlgpu_mem mem = allocate(dlgpu_stream_context(on), size);
  int *host = host_zeros(size);

  assert_ok(DLGPU_LAUNCH(on, spin, ONE_THREAD, sized(2000000, 10), NO_MEMORY));
  assert_ok(dlgpu_memset(on, mem, 1, size));
  assert_ok(dlgpu_memcpy_htod(on, mem, host, size));
  assert_ok(DLGPU_LAUNCH(on, spin, ONE_THREAD, sized(2000000, 10), NO_MEMORY));
  assert_ok(dlgpu_memset(on, mem, 2, sizeof(int)));
  assert_ok(dlgpu_memcpy_dtoh(on, host, mem, size));
  assert_int_equal(host[0], 0x02020202);
  assert_true(host[1] == 0 && host[last] == 0);
}

typedef struct parcel {
  dlgpu_stream *stream;
  dlgpu_mem mem;
  unsigned char *sent, *received;
} parcel;

static dlgpu_status send_and_receive(size_t index, void *parcels) {
  parcel *mine = (parcel *)parcels + index;
  TRY(dlgpu_memcpy_htod(mine->stream, mine->mem, mine->sent, mine->mem.size));
  return dlgpu_memcpy_dtoh(mine->stream, mine->received, mine->mem, mine->mem.size);
}

TEST(threads_share_the_staging_buffers) {
  skip_unless(!on_simulator(), "a thread-safe driver");
  size_t size = 17 * MIB + 1;
  dlgpu_context *owner = dlgpu_stream_context(stream_with_copy_threads(4));
  parcel parcels[3];
  for (uint32_t i = 0; i < COUNT(parcels); i++)
    parcels[i] =
        (parcel){new_stream(owner), allocate(owner, size), noise(size, i), host_zeros(size)};
  run_threads(COUNT(parcels), send_and_receive, parcels);
  for (size_t i = 0; i < COUNT(parcels); i++)
    assert_same(parcels[i].received, parcels[i].sent, size);
}

TEST(blocking_upload_is_complete_for_every_stream) {
  size_t size = 60 * KIB;
  unsigned char *bytes = noise(size, 1);
  dlgpu_stream *other = new_stream(context);
  dlgpu_mem mem = device_zeros(size);
  keep_busy(other);
  assert_ok(dlgpu_memcpy_htod(other, mem, bytes, size));
  memset(bytes, 0, size);
  assert_holds(mem, noise(size, 1), size);
}

static void check_asynchronous_round_trip(unsigned char *sent, unsigned char *received,
                                          size_t size) {
  memcpy(sent, noise(size, 1), size);
  dlgpu_mem mem = device_zeros(size);
  keep_busy(stream);
  assert_ok(dlgpu_memcpy_htod_async(stream, mem, sent, size));
  assert_ok(dlgpu_memcpy_dtoh_async(stream, received, mem, size));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_same(received, sent, size);
}

TEST(asynchronous_with_ordinary_memory) {
  check_asynchronous_round_trip(host_zeros(MIB + 1), host_zeros(MIB + 1), MIB + 1);
}

TEST(pinned_memory_as_a_host_pointer) {
  size_t size = sized(9 * MIB + 1, MIB);
  unsigned char *host;
  pinned(2 * size, (void **)&host);
  check_asynchronous_round_trip(host, host + size, size);
  check_round_trip(stream, host, size);
}

TEST(pinned_memory_as_a_handle) {
  char *first, *second;
  dlgpu_mem from = pinned(8, (void **)&first), to = pinned(8, (void **)&second);
  dlgpu_mem mem = upload("--------", 8);
  memcpy(first, "abcdefg", 8);
  memcpy(second, ".......", 8);
  assert_ok(dlgpu_memcpy_dtod(stream, dlgpu_slice(mem, 2, 3), dlgpu_slice(from, 1, 3), 3));
  assert_ok(dlgpu_memcpy_dtod(stream, dlgpu_slice(to, 1, 6), mem, 6));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_string_equal(second, ".--bcd-");
}

TEST(pinned_memory_may_be_freed_under_a_queued_copy) {
  int *host;
  dlgpu_mem source, mem = device_zeros(sizeof(int));
  assert_ok(dlgpu_malloc_pinned(context, sizeof *host, &source, (void **)&host));
  *host = 42;
  keep_busy(stream);
  assert_ok(dlgpu_memcpy_htod_async(stream, mem, host, sizeof *host));
  assert_ok(dlgpu_free(source));
  pinned(sizeof *host, (void **)&host);
  *host = 0;
  assert_values(mem, int, 42);
}

TEST(within_one_allocation_ranges_may_touch_but_not_overlap) {
  dlgpu_mem mem = upload("abcdefgh", 8);
  assert_ok(dlgpu_memcpy_dtod(stream, dlgpu_slice(mem, 4, 3), dlgpu_slice(mem, 1, 7), 3));
  assert_invalid(dlgpu_memcpy_dtod(stream, dlgpu_slice(mem, 3, 4), mem, 4), "overlap");
  assert_invalid(dlgpu_memcpy_dtod(stream, mem, dlgpu_slice(mem, 3, 4), 4), "overlap");
  assert_invalid(dlgpu_memcpy_dtod(stream, mem, mem, 1), "overlap");
  assert_holds(mem, "abcdbcdh", 8);
}

/* The foreign side is the destination, and then a source with work still queued on it. */
static void check_copies_with(dlgpu_context *other) {
  size_t size = sized(33 * MIB + 5, MIB + 5);
  unsigned char *bytes = noise(size, 1);
  dlgpu_mem mine = upload(bytes, size), theirs = allocate(other, size + 1);
  assert_ok(dlgpu_memcpy_dtod(stream, dlgpu_slice(theirs, 1, size), mine, size));
  assert_ok(dlgpu_memset(new_stream(other), dlgpu_slice(theirs, 1, 5), 7, 5));
  dlgpu_mem back = device_zeros(size);
  assert_ok(dlgpu_memcpy_dtod(stream, back, dlgpu_slice(theirs, 1, size), size));
  memset(bytes, 7, 5);
  assert_holds(back, bytes, size);

  int arrived;
  dlgpu_mem late = device_zeros(sizeof(int));
  queue_late_add(new_stream(context), late, 42);
  assert_ok(dlgpu_memcpy_dtod(dlgpu_context_stream(other), theirs, late, sizeof(int)));
  assert_ok(dlgpu_memcpy_dtoh(new_stream(other), &arrived, theirs, sizeof(int)));
  assert_int_equal(arrived, 42);
}

TEST(across_contexts) {
  check_copies_with(new_context());
}

TEST(across_back_ends) {
  const char *other = on_cuda() ? "opencl" : "cuda";
  skip_unless(dlgpu_available(other), "a device of the other back end");
  check_copies_with(open_context(other));
}

TEST(one_side_must_belong_to_the_stream) {
  dlgpu_context *other = new_context();
  assert_invalid(dlgpu_memcpy_dtod(stream, allocate(other, 4), allocate(other, 4), 4), "context");
}

TEST(with_pinned_memory_of_another_context_is_complete_on_return) {
  dlgpu_context *other = new_context();
  int *host;
  dlgpu_mem theirs, ours = device_zeros(sizeof *host);
  assert_ok(dlgpu_malloc_pinned(other, sizeof *host, &theirs, (void **)&host));
  free_at_test_end(theirs);
  *host = 7;
  keep_busy(stream);
  assert_ok(dlgpu_memcpy_dtod(stream, ours, theirs, sizeof *host));
  *host = 0;
  queue_late_add(stream, ours, 1);
  assert_ok(dlgpu_memcpy_dtod(dlgpu_context_stream(other), theirs, ours, sizeof *host));
  assert_int_equal(*host, 8);
}

TEST(rows_and_fills_reach_past_two_gibibytes) {
  size_t pitch = ((size_t)1 << 31) + 4096;
  skip_unless(on_gpu() && device->max_allocation / 2 > pitch, "a large GPU");
  dlgpu_mem far = allocate(context, pitch + 16);
  const int pattern[4] = {1, 2, 3, 4};
  int rows[2][4];
  assert_ok(dlgpu_fill(stream, far, pattern, sizeof pattern));
  assert_ok(dlgpu_memset(stream, dlgpu_slice(far, pitch + 4, 4), 0, 4));
  assert_ok(dlgpu_memcpy2d_dtoh(stream, rows, far,
                                (dlgpu_rect){.width_bytes = 16, .rows = 2, .src_pitch = pitch}));
  assert_memory_equal(rows, ((int[]){1, 2, 3, 4, 1, 0, 3, 4}), sizeof rows);
}
