/* NULL in place of a handle or an output is an error, never a crash. */
#include "fixtures.h"

#define assert_refused(call) assert_invalid(call, "NULL")
/* The call, which has `out` as its output, must also zero that. */
#define assert_refused_and_zeroed(type, call)                      \
  do {                                                             \
    type out;                                                      \
    memset(&out, 0xff, sizeof out);                                \
    assert_refused(call);                                          \
    assert_memory_equal(&out, host_zeros(sizeof out), sizeof out); \
  } while (0)

TEST(releasing_does_nothing) {
  assert_refused(dlgpu_memory_trim(NULL));
  dlgpu_context_destroy(NULL);
  dlgpu_stream_destroy(NULL);
  dlgpu_event_destroy(NULL);
  dlgpu_program_destroy(NULL);
  dlgpu_kernel_destroy(NULL);
  dlgpu_binary_destroy(NULL);
  dlgpu_graph_destroy(NULL);
  assert_ok(dlgpu_free(NO_MEMORY));
  assert_contains(dlgpu_last_error(), "dlgpu_memory_trim");
}

TEST(lookups_find_nothing) {
  assert_null(dlgpu_context_device(NULL));
  assert_null(dlgpu_context_stream(NULL));
  assert_null(dlgpu_stream_context(NULL));
  assert_null(dlgpu_kernel_describe(NULL));
  assert_string_equal(dlgpu_program_log(NULL), "");
  assert_null(dlgpu_binary_lowered_name(NULL, "answer"));
  assert_null(dlgpu_device_native(NULL));
  assert_null(dlgpu_context_native(NULL));
  assert_null(dlgpu_stream_native(NULL));
  assert_null(dlgpu_event_native(NULL));
  assert_null(dlgpu_program_native(NULL));
  assert_null(dlgpu_kernel_native(NULL));
  assert_false(dlgpu_context_is_current(NULL));
}

TEST(context_is_refused) {
  void *host;
  dlgpu_source source = {.text = COMMON_KERNELS};
  assert_refused(dlgpu_context_synchronize(NULL));
  assert_refused(dlgpu_context_set(NULL, DLGPU_OPTION_POOL_BYTES, 0));
  assert_refused(dlgpu_context_push(NULL));
  assert_refused(dlgpu_context_pop(NULL));
  assert_refused(dlgpu_profiler_start(NULL));
  assert_refused(dlgpu_profiler_stop(NULL));
  assert_refused_and_zeroed(dlgpu_stream *, dlgpu_stream_create(NULL, 0, &out));
  assert_refused_and_zeroed(dlgpu_stream *, dlgpu_stream_wrap(NULL, NULL, &out));
  assert_refused_and_zeroed(dlgpu_stream *, dlgpu_graph_begin(NULL, &out));
  assert_refused_and_zeroed(dlgpu_event *, dlgpu_event_wrap(NULL, &host, &out));
  assert_refused_and_zeroed(dlgpu_mem, dlgpu_malloc(NULL, 4, &out));
  assert_refused_and_zeroed(dlgpu_mem, dlgpu_malloc_managed(NULL, 4, &out, &host));
  assert_refused_and_zeroed(dlgpu_mem, dlgpu_malloc_pinned(NULL, 4, &out, &host));
  assert_refused_and_zeroed(dlgpu_mem, dlgpu_mem_wrap(NULL, 1, 0, 4, NULL, NULL, &out));
  assert_refused_and_zeroed(uint64_t, dlgpu_memory_query(NULL, DLGPU_MEMORY_PEAK, &out));
  assert_refused_and_zeroed(dlgpu_program *, dlgpu_program_build(NULL, &source, &out));
  assert_refused_and_zeroed(dlgpu_program *, dlgpu_program_load(NULL, "x", 1, &out));
  assert_refused_and_zeroed(dlgpu_program *, dlgpu_program_load_with(NULL, "x", 1, NULL, &out));
}

TEST(stream_is_refused) {
  int host = 0;
  dlgpu_mem mem = device_zeros(4), other = device_zeros(4);
  dlgpu_rect rect = {.width_bytes = 4, .rows = 1};
  assert_refused(dlgpu_stream_wait(NULL, NULL));
  assert_refused(dlgpu_memcpy_htod(NULL, mem, &host, 4));
  assert_refused(dlgpu_memcpy_dtoh(NULL, &host, mem, 4));
  assert_refused(dlgpu_memcpy_htod_async(NULL, mem, &host, 4));
  assert_refused(dlgpu_memcpy_dtoh_async(NULL, &host, mem, 4));
  assert_refused(dlgpu_memcpy_dtod(NULL, mem, other, 4));
  assert_refused(dlgpu_memcpy2d_htod(NULL, mem, &host, rect));
  assert_refused(dlgpu_memcpy2d_dtoh(NULL, &host, mem, rect));
  assert_refused(dlgpu_memcpy2d_htod_async(NULL, mem, &host, rect));
  assert_refused(dlgpu_memcpy2d_dtoh_async(NULL, &host, mem, rect));
  assert_refused(dlgpu_memcpy2d_dtod(NULL, mem, other, rect));
  assert_refused(dlgpu_memset(NULL, mem, 0, 4));
  assert_refused(dlgpu_fill(NULL, mem, &host, 4));
  assert_refused(DLGPU_LAUNCH(NULL, common_kernel("add"), ONE_THREAD, 1, mem, 1));
  assert_refused_and_zeroed(bool, dlgpu_stream_query(NULL, &out));
  assert_refused_and_zeroed(dlgpu_event *, dlgpu_event_record(NULL, 0, &out));
  assert_refused_and_zeroed(dlgpu_graph *, dlgpu_graph_end(NULL, &out));
  assert_refused_and_zeroed(void *, dlgpu_native_handle(NULL, DLGPU_LIB_CUBLAS, &out));
}

TEST(other_handles_are_refused) {
  dlgpu_dims dims = ONE_THREAD;
  int value;
  assert_refused(DLGPU_LAUNCH(stream, NULL, dims));
  assert_refused(dlgpu_kernel_fit(NULL, &dims));
  assert_refused(dlgpu_graph_launch(stream, NULL));
  assert_refused(dlgpu_graph_set_arg(NULL, 0, 0, dlgpu_arg_int(0)));
  assert_refused(dlgpu_device_attribute(NULL, 1, &value, sizeof value));
  assert_refused_and_zeroed(dlgpu_kernel *, dlgpu_kernel_create(NULL, "add", &out));
  assert_refused_and_zeroed(dlgpu_mem, dlgpu_program_global(NULL, "table", &out));
  assert_refused_and_zeroed(double, dlgpu_event_elapsed(NULL, record(stream, 0), &out));
}

TEST(inputs_are_refused) {
  dlgpu_mem mem = device_zeros(4);
  dlgpu_source source = {.text = COMMON_KERNELS};
  assert_refused(dlgpu_memcpy_htod(stream, mem, NULL, 4));
  assert_refused(dlgpu_memcpy_dtoh(stream, NULL, mem, 4));
  assert_refused(dlgpu_fill(stream, mem, NULL, 4));
  assert_refused(dlgpu_stream_callback(stream, NULL, NULL));
  assert_refused(dlgpu_stream_call(stream, NULL, NULL));
  assert_refused(dlgpu_launch(stream, common_kernel("add"), ONE_THREAD, NULL, 3));
  assert_refused(dlgpu_launch_over(stream, common_kernel("add"), NULL, NULL, 0));
  assert_refused(dlgpu_kernel_fit(common_kernel("add"), NULL));
  assert_refused_and_zeroed(dlgpu_program *, dlgpu_program_build(context, NULL, &out));
  assert_refused_and_zeroed(dlgpu_program *, dlgpu_program_load(context, NULL, 100, &out));
  assert_refused_and_zeroed(dlgpu_binary *, dlgpu_compile(NULL, "opencl", &out));
  assert_refused_and_zeroed(dlgpu_binary *, dlgpu_compile(&source, NULL, &out));
  assert_refused_and_zeroed(dlgpu_kernel *, dlgpu_kernel_create(build(source), NULL, &out));
  assert_refused_and_zeroed(dlgpu_function, dlgpu_native_symbol(DLGPU_LIB_CUDA, NULL, &out));
}

TEST(outputs_are_refused) {
  dlgpu_source source = {.text = COMMON_KERNELS};
  assert_refused(dlgpu_device_get(device->selector, 0, NULL));
  assert_refused(dlgpu_context_create(device->selector, NULL));
  assert_refused(dlgpu_stream_create(context, 0, NULL));
  assert_refused(dlgpu_stream_query(stream, NULL));
  assert_refused(dlgpu_event_record(stream, 0, NULL));
  assert_refused(dlgpu_event_query(record(stream, 0), NULL));
  assert_refused(dlgpu_malloc(context, 4, NULL));
  assert_refused_and_zeroed(void *, dlgpu_malloc_pinned(context, 4, NULL, &out));
  assert_refused(dlgpu_memory_query(context, DLGPU_MEMORY_PEAK, NULL));
  assert_refused(dlgpu_program_build(context, &source, NULL));
  assert_refused(dlgpu_kernel_create(build(source), "add", NULL));
  assert_refused(dlgpu_compile(&source, "opencl", NULL));
  assert_refused(dlgpu_cache_query(DLGPU_CACHE_HITS, NULL));
  assert_refused(dlgpu_graph_begin(context, NULL));
}
