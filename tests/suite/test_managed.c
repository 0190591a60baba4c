/* Managed memory: the host may touch it from each kind of wait until the next use is queued. */
#include "fixtures.h"

enum { LENGTH = 1000 };

static dlgpu_mem counting_up(int **host) {
  dlgpu_mem mem = managed(LENGTH * sizeof(int), (void **)host);
  for (int i = 0; i < LENGTH; i++)
    (*host)[i] = i;
  return mem;
}

static void assert_counts_up_from(const int *host, int first) {
  for (int i = 0; i < LENGTH; i++)
    assert_int_equal(host[i], first + i);
}

static void wait_in_one_of_four_ways(int way) {
  int unused;
  switch (way) {
  case 0: assert_ok(dlgpu_stream_synchronize(stream)); break;
  case 1: assert_ok(dlgpu_context_synchronize(context)); break;
  case 2: assert_ok(dlgpu_event_synchronize(record(stream, 0))); break;
  default: assert_ok(dlgpu_memcpy_dtoh(stream, &unused, allocate(context, 4), 4));
  }
}

TEST(memory_tells_its_host_address) {
  int *host;
  dlgpu_mem mem = counting_up(&host), pinned;
  assert_ptr_equal(dlgpu_mem_host(mem), host);
  assert_ptr_equal(dlgpu_mem_host(dlgpu_slice(mem, 2 * sizeof *host, 4)), host + 2);
  assert_null(dlgpu_mem_host(dlgpu_slice(mem, LENGTH * sizeof *host, 4)));
  assert_null(dlgpu_mem_host(allocate(context, 4)));
  assert_null(dlgpu_mem_host((dlgpu_mem){0}));

  assert_ok(dlgpu_malloc_pinned(context, sizeof *host, &pinned, NULL));
  assert_ok(dlgpu_memcpy_dtod(stream, pinned, dlgpu_slice(mem, 7 * sizeof *host, 4), 4));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(*(int *)dlgpu_mem_host(pinned), 7);
  assert_ok(dlgpu_free(pinned));
  assert_null(dlgpu_mem_host(pinned));
}

TEST(host_and_kernels_take_turns) {
  int *host;
  dlgpu_mem mem = counting_up(&host);
  for (int way = 0; way < 4; way++) {
    queue_late_add(stream, mem, 9);
    wait_in_one_of_four_ways(way);
    assert_counts_up_from(host, 10 * way + 9);
    for (int i = 0; i < LENGTH; i++)
      host[i]++;
  }
}

static void copy_last_to_first(dlgpu_status result, void *host) {
  if (result == DLGPU_OK) *(int *)host = ((int *)host)[LENGTH - 1];
}

TEST(callback_may_touch_it) {
  int *host;
  dlgpu_mem mem = counting_up(&host);
  queue_late_add(stream, mem, 1);
  assert_ok(dlgpu_stream_callback(stream, copy_last_to_first, host));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_values(mem, int, LENGTH, 2);
}

TEST(passes_from_stream_to_stream) {
  int *host;
  dlgpu_mem mem = counting_up(&host);
  dlgpu_stream *other = new_stream(context);
  queue_late_add(stream, mem, 1);
  assert_ok(dlgpu_stream_wait(other, record(stream, 0)));
  queue_add(other, mem, 2);
  assert_ok(dlgpu_stream_synchronize(other));
  assert_counts_up_from(host, 3);
}

TEST(two_streams_read_it_at_once) {
  int *host;
  dlgpu_mem mem = counting_up(&host), copies[] = {device_zeros(mem.size), device_zeros(mem.size)};
  for (size_t i = 0; i < COUNT(copies); i++) {
    dlgpu_stream *reader = new_stream(context);
    if (i == 0) keep_busy(reader);
    assert_ok(DLGPU_LAUNCH(reader, common_kernel("copy"), dlgpu_cover(LENGTH, 1, 1), LENGTH,
                           copies[i], mem));
  }
  assert_ok(dlgpu_context_synchronize(context));
  assert_counts_up_from(download(copies[0]), 0);
  assert_counts_up_from(download(copies[1]), 0);
  assert_counts_up_from(host, 0);
}

TEST(works_in_copies_fills_and_slices) {
  int *host;
  dlgpu_mem mem = counting_up(&host);
  assert_ok(dlgpu_memcpy_htod(stream, mem, &(int){-1}, 4));
  assert_ok(dlgpu_fill(stream, dlgpu_slice(mem, 4, 4), &(int){-2}, 4));
  assert_ok(dlgpu_memcpy_dtod(stream, dlgpu_slice(mem, 8, 4), dlgpu_slice(mem, 40, 4), 4));
  queue_add(stream, dlgpu_slice(mem, 12, 4), 100);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_memory_equal(host, ((int[]){-1, -2, 10, 103, 4}), 5 * sizeof(int));
}

TEST(may_be_both_arguments_of_a_kernel) {
  int *host;
  dlgpu_mem mem = counting_up(&host);
  assert_ok(
      DLGPU_LAUNCH(stream, common_kernel("copy"), ONE_THREAD, 1, mem, dlgpu_slice(mem, 28, 4)));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(host[0], 7);
}

TEST(may_be_freed_under_queued_work) {
  int *host;
  dlgpu_mem mem, result = device_zeros(sizeof(int));
  assert_ok(dlgpu_malloc_managed(context, sizeof(int), &mem, (void **)&host));
  *host = 40;
  queue_late_add(stream, mem, 2);
  assert_ok(dlgpu_memcpy_dtod(stream, result, mem, sizeof(int)));
  assert_ok(dlgpu_free(mem));
  assert_values(result, int, 42);
}
