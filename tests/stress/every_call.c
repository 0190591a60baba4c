#include "every_call.h"

#define CHECK(call) check(#call, call)

enum { BYTES = 64, WORD = 0x01020304 };

static dlgpu_stream *other, *recorder;
static dlgpu_program *program;
static dlgpu_graph *graph;
static dlgpu_event *event;
static dlgpu_mem words, more, pinned, managed;
static void *pinned_host;

void prepare_every_call(void) {
  void *host;
  open_any_device();
  other = new_stream();
  words = new_memory(BYTES);
  more = new_memory(BYTES);
  assert_ok(make_add_program(context, &program));
  assert_ok(dlgpu_malloc_pinned(context, BYTES, &pinned, &pinned_host));
  assert_ok(dlgpu_malloc_managed(context, BYTES, &managed, &host));
  assert_ok(dlgpu_graph_begin(context, &recorder));
  assert_ok(queue_add(recorder, words, words, 0));
  assert_ok(dlgpu_graph_end(recorder, &graph));
  assert_ok(dlgpu_graph_begin(context, &recorder));
  assert_ok(queue_fill(stream, words, WORD));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_ok(dlgpu_memcpy_dtod(stream, pinned, words, BYTES));
  assert_ok(dlgpu_event_record(stream, 0, &event));
  assert_ok(dlgpu_stream_synchronize(stream));

  /* The pool and a stream have something to give back, too. */
  dlgpu_mem pooled;
  assert_ok(dlgpu_malloc(context, BYTES, &pooled));
  assert_ok(queue_fill(other, pooled, 1));
  assert_ok(queue_fill(other, managed, 1));
  assert_ok(dlgpu_free(pooled));
}

typedef void checker(const char *call, dlgpu_status status);

static void call_on_context_and_streams(checker *check) {
  dlgpu_stream *made;
  dlgpu_event *recorded;
  bool done;
  double milliseconds;
  CHECK(dlgpu_context_synchronize(context));
  CHECK(dlgpu_context_set(context, DLGPU_OPTION_SLEEP_ON_WAIT, 1));
  CHECK(dlgpu_context_push(context));
  CHECK(dlgpu_profiler_start(context));
  CHECK(dlgpu_profiler_stop(context));
  CHECK(dlgpu_stream_create(context, 0, &made));
  CHECK(dlgpu_stream_wrap(context, dlgpu_stream_native(other), &made));
  CHECK(dlgpu_stream_synchronize(stream));
  CHECK(dlgpu_stream_synchronize(other));
  CHECK(dlgpu_stream_query(other, &done));
  CHECK(dlgpu_stream_wait(other, event));
  CHECK(dlgpu_event_record(other, 0, &recorded));
  CHECK(dlgpu_event_wrap(context, dlgpu_event_native(event), &recorded));
  CHECK(dlgpu_event_synchronize(event));
  CHECK(dlgpu_event_query(event, &done));
  CHECK(dlgpu_event_elapsed(event, event, &milliseconds));
  CHECK(dlgpu_graph_begin(context, &made));
}

static void call_on_memory(checker *check) {
  char bytes[BYTES] = "";
  dlgpu_rect rect = {.width_bytes = 4, .rows = 2, .dst_pitch = 8, .src_pitch = 8};
  dlgpu_mem made;
  uint64_t number, offset;
  void *host;
  CHECK(dlgpu_malloc(context, BYTES, &made));
  CHECK(dlgpu_malloc(context, 0, &made));
  CHECK(dlgpu_malloc_pinned(context, BYTES, &made, &host));
  CHECK(dlgpu_malloc_managed(context, BYTES, &made, &host));
  CHECK(dlgpu_memory_query(context, DLGPU_MEMORY_IN_USE, &number));
  CHECK(dlgpu_memory_trim(context));
  CHECK(dlgpu_mem_native(words, &number, &offset));
  CHECK(dlgpu_mem_address(words, &number));
  CHECK(dlgpu_texture_of_mem(words,
                             (dlgpu_image_shape){1, 0, 0, DLGPU_CHANNELS_R, DLGPU_TEXEL_FLOAT, {0}},
                             0, (dlgpu_sampling){0}, &(dlgpu_texture){0}));
  CHECK(dlgpu_mem_wrap(context, 256, 0, BYTES, NULL, NULL, &made));
  CHECK(dlgpu_memcpy_htod(stream, words, bytes, BYTES));
  CHECK(dlgpu_memcpy_dtoh(stream, bytes, words, BYTES));
  CHECK(dlgpu_memcpy_htod_async(stream, words, pinned_host, BYTES));
  CHECK(dlgpu_memcpy_dtoh_async(stream, pinned_host, more, BYTES));
  CHECK(dlgpu_memcpy_dtod(stream, more, words, BYTES));
  CHECK(dlgpu_memcpy2d_htod(stream, words, bytes, rect));
  CHECK(dlgpu_memcpy2d_dtoh(stream, bytes, words, rect));
  CHECK(dlgpu_memcpy2d_htod_async(stream, words, pinned_host, rect));
  CHECK(dlgpu_memcpy2d_dtoh_async(stream, pinned_host, more, rect));
  CHECK(dlgpu_memcpy2d_dtod(stream, more, words, rect));
  CHECK(dlgpu_memset(stream, words, 0, BYTES));
  CHECK(dlgpu_fill(other, managed, bytes, 4));
}

static void call_on_kernels(checker *check) {
  const dlgpu_arg args[] = {DLGPU_ARG(words), DLGPU_ARG(words), DLGPU_ARG(1), DLGPU_ARG(1)};
  dlgpu_dims dims = dlgpu_cover(1, 1, 1);
  dlgpu_program *built_program;
  dlgpu_kernel *kernel;
  dlgpu_graph *ended;
  dlgpu_mem variable;
  void *handle;
  CHECK(dlgpu_program_build(context, &(dlgpu_source){.text = ADD_SOURCE}, &built_program));
  CHECK(dlgpu_program_load(context, KNOWN_KERNELS_PTX, strlen(KNOWN_KERNELS_PTX), &built_program));
  CHECK(dlgpu_program_global(program, "table", &variable));
  CHECK(dlgpu_kernel_create(program, "add", &kernel));
  CHECK(dlgpu_kernel_fit(add_kernel, &dims));
  CHECK(dlgpu_launch(stream, add_kernel, dims, args, COUNT(args)));
  CHECK(dlgpu_launch(recorder, add_kernel, dims, args, COUNT(args)));
  CHECK(dlgpu_graph_end(recorder, &ended));
  CHECK(dlgpu_graph_set_arg(graph, 0, 2, DLGPU_ARG(2)));
  CHECK(dlgpu_graph_launch(stream, graph));
  CHECK(dlgpu_native_handle(stream, DLGPU_LIB_CUBLAS, &handle));
  recorder = NULL;
}

static void call_on_arrays(checker *check) {
  float values[BYTES / sizeof(float)] = {0};
  dlgpu_array x = {words, DLGPU_F32, COUNT(values)}, y = {more, DLGPU_F32, COUNT(values)}, made;
  double sum;
  CHECK(dlgpu_array_create(stream, DLGPU_F32, 1, &made));
  CHECK(dlgpu_array_zeros(stream, DLGPU_F32, 1, &made));
  CHECK(dlgpu_array_from_host(stream, DLGPU_F32, values, 1, &made));
  CHECK(dlgpu_array_dup(stream, x, &made));
  CHECK(dlgpu_array_to_host(stream, values, x));
  CHECK(dlgpu_array_fill(stream, x, DLGPU_ARG(1.0)));
  CHECK(dlgpu_array_copy(stream, y, x));
  CHECK(dlgpu_array_sum(stream, x, &sum));
  CHECK(dlgpu_array_axpy(stream, 1, 2.0, x, 1, y, 1));
  const dlgpu_matrix a = {x.mem, .type = x.type}, c = {y.mem, .type = y.type};
  CHECK(dlgpu_gemm(stream, (dlgpu_gemm_shape){.m = 1, .n = 1, .k = 1}, 1, a, a, 0, c));
}

void make_every_call(checker *check) {
  call_on_context_and_streams(check);
  call_on_memory(check);
  call_on_kernels(check);
  call_on_arrays(check);
}

void assert_pinned_data_is_intact(void) {
  for (size_t i = 0; i < BYTES / sizeof(uint32_t); i++)
    assert_int_equal(((const uint32_t *)pinned_host)[i], WORD);
}

/* The pinned memory goes last, to show that its data outlives all the rest. */
void release_every_object(void) {
  dlgpu_stream_destroy(recorder);
  dlgpu_graph_destroy(graph);
  dlgpu_event_destroy(event);
  dlgpu_program_destroy(program);
  assert_ok(dlgpu_free(managed));
  close_device();
  dlgpu_shutdown();
  if (dlgpu_available(backend)) assert_pinned_data_is_intact(); /* a child may not have the pages */
  assert_ok(dlgpu_free(pinned));
}
