/* DLGPU_FAULT, and the same through dlgpu_configure. */
#include "fixtures.h"
#include "host.h"

#define assert_injected(call, status) assert_fails(call, status, "injected by DLGPU_FAULT")

static void stop_injecting(void *unused) {
  (void)unused;
  dlgpu_configure("fault", NULL);
}

static void inject(const char *rules) {
  at_test_end(stop_injecting, host_zeros(1));
  assert_ok(dlgpu_configure("fault", rules));
}

/* Once a process has had a rule its contexts take no short way, which the other tests need. */
#define ISOLATED(name)                       \
  TEST(name) {                               \
    run_child("injection/" #name "_", NULL); \
  }                                          \
  CHILD(name##_)

static dlgpu_status try_malloc(void) {
  dlgpu_mem mem;
  dlgpu_status status = dlgpu_malloc(context, 64, &mem);
  assert_int_equal(mem.size, status == DLGPU_OK ? 64 : 0);
  dlgpu_free(mem);
  return status;
}

static void check_positions(void) {
  inject("malloc:3");
  assert_ok(try_malloc());
  assert_ok(try_malloc());
  assert_fails(try_malloc(), DLGPU_ERR_OUT_OF_MEMORY, "at malloc number 3");
  assert_ok(try_malloc());
  inject(" Malloc : 3 : LIMIT , malloc:2+\r\n");
  assert_ok(try_malloc());
  assert_injected(try_malloc(), DLGPU_ERR_OUT_OF_MEMORY);
  assert_injected(try_malloc(), DLGPU_ERR_LIMIT);
  assert_injected(try_malloc(), DLGPU_ERR_OUT_OF_MEMORY);
  inject("");
  assert_ok(try_malloc());
}

static void check_making(void) {
  dlgpu_source source = {.text = COMMON_KERNELS};
  dlgpu_program *program = build(source), *no_program;
  dlgpu_context *no_context;
  dlgpu_stream *no_stream;
  dlgpu_kernel *no_kernel;
  dlgpu_binary *no_binary;
  dlgpu_event *no_event;
  dlgpu_function no_function;
  dlgpu_mem no_mem;
  void *nothing;
  inject("context,malloc,build,load,kernel,stream,event,graph,library");
  assert_injected(dlgpu_context_create(device->selector, &no_context), DLGPU_ERR_UNAVAILABLE);
  assert_injected(dlgpu_malloc_pinned(context, 4, &no_mem, &nothing), DLGPU_ERR_OUT_OF_MEMORY);
  assert_injected(dlgpu_malloc_managed(context, 4, &no_mem, &nothing), DLGPU_ERR_OUT_OF_MEMORY);
  assert_injected(dlgpu_program_build(context, &source, &no_program), DLGPU_ERR_COMPILE);
  assert_injected(dlgpu_compile(&source, "cuda", &no_binary), DLGPU_ERR_COMPILE);
  assert_injected(dlgpu_program_load(context, "", 1, &no_program), DLGPU_ERR_UNSUPPORTED);
  assert_injected(dlgpu_kernel_create(program, "add", &no_kernel), DLGPU_ERR_NOT_FOUND);
  assert_injected(dlgpu_stream_create(context, 0, &no_stream), DLGPU_ERR_OUT_OF_MEMORY);
  assert_injected(dlgpu_event_record(stream, 0, &no_event), DLGPU_ERR_OUT_OF_MEMORY);
  assert_injected(dlgpu_graph_begin(context, &no_stream), DLGPU_ERR_OUT_OF_MEMORY);
  assert_injected(dlgpu_native_symbol(DLGPU_LIB_CUDA, "cuInit", &no_function),
                  DLGPU_ERR_UNAVAILABLE);
  assert_injected(dlgpu_native_handle(stream, DLGPU_LIB_CUBLAS, &nothing), DLGPU_ERR_UNAVAILABLE);
  assert_true(!no_context && !no_program && !no_binary && !no_kernel && !no_stream && !no_event);
  inject(NULL);
}

static void check_work(dlgpu_kernel *add, dlgpu_mem mem) {
  dlgpu_event *event = record(stream, 0);
  inject("launch,copy,fill,synchronize:driver");
  assert_injected(DLGPU_LAUNCH(stream, add, ONE_THREAD, 1, mem, 1), DLGPU_ERR_LIMIT);
  assert_injected(dlgpu_memcpy_htod(stream, mem, &(int){7}, sizeof(int)), DLGPU_ERR_DRIVER);
  assert_injected(dlgpu_memset(stream, mem, 7, sizeof(int)), DLGPU_ERR_DRIVER);
  assert_injected(dlgpu_event_synchronize(event), DLGPU_ERR_DRIVER);
  assert_injected(dlgpu_stream_synchronize(stream), DLGPU_ERR_DRIVER);
  assert_fails(dlgpu_context_synchronize(context), DLGPU_ERR_DRIVER, "synchronize number 3");
  inject(NULL);
}

ISOLATED(chosen_calls_fail_and_do_nothing) {
  /* These two are on their short ways before there is any rule. */
  dlgpu_kernel *add = common_kernel("add");
  dlgpu_mem mem = device_zeros(sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, add, ONE_THREAD, 1, mem, 42));
  assert_ok(try_malloc());
  check_positions();
  check_making();
  check_work(add, mem);
  assert_values(mem, int, 42);
}

ISOLATED(only_the_calls_of_the_program_count) {
  dlgpu_kernel *add = common_kernel("add");
  dlgpu_mem mem = upload((float[]){1, 2}, 2 * sizeof(float));
  dlgpu_mem far = allocate(new_context(), mem.size);
  dlgpu_array array = {mem, DLGPU_F32, 2};
  double sum;
  inject("malloc,build,kernel,synchronize,copy:2,launch:4");
  assert_ok(dlgpu_memcpy_dtod(stream, far, mem, mem.size));
  assert_ok(dlgpu_array_axpy(stream, 2, 1, array, 1, array, 1));
  assert_ok(DLGPU_LAUNCH(stream, add, ONE_THREAD, 1, dlgpu_slice(mem, 4, 4), 0));
  assert_ok(dlgpu_array_sum(stream, array, &sum));
  assert_true(sum == 6);
  assert_injected(dlgpu_array_sum(stream, array, &sum), DLGPU_ERR_LIMIT);
  assert_injected(dlgpu_memcpy_dtod(stream, far, mem, mem.size), DLGPU_ERR_DRIVER);
  assert_fails(try_malloc(), DLGPU_ERR_OUT_OF_MEMORY, "at malloc number 1");
  inject(NULL);
}

static void keep_result(dlgpu_status result, void *kept) {
  *(dlgpu_status *)kept = result;
}

ISOLATED(a_lost_device_stays_lost) {
  dlgpu_context *doomed = new_context();
  dlgpu_stream *on = dlgpu_context_stream(doomed);
  dlgpu_mem mem = allocate(doomed, sizeof(int)), no_mem;
  dlgpu_status result = DLGPU_OK;
  int *arrived = host_zeros(sizeof *arrived);
  inject("fill:2:device_lost");
  assert_ok(dlgpu_memset(on, mem, 1, mem.size));
  assert_ok(dlgpu_memcpy_dtoh_async(on, arrived, mem, mem.size));
  assert_injected(dlgpu_memset(on, mem, 2, mem.size), DLGPU_ERR_DEVICE_LOST);
  assert_int_equal(*arrived, 0x01010101);
  inject(NULL);
  assert_injected(dlgpu_malloc(doomed, 4, &no_mem), DLGPU_ERR_DEVICE_LOST);
  assert_ok(dlgpu_stream_callback(on, keep_result, &result));
  assert_injected(dlgpu_stream_synchronize(on), DLGPU_ERR_DEVICE_LOST);
  assert_int_equal(result, DLGPU_ERR_DEVICE_LOST);
}

CHILD(second_malloc_fails) {
  assert_ok(try_malloc());
  inject("malloc:9");
  assert_injected(try_malloc(), DLGPU_ERR_OUT_OF_MEMORY);
}

TEST(the_variable_wins) {
  run_child("injection/second_malloc_fails", LIST("DLGPU_FAULT=malloc:2"));
}

TEST(a_malformed_value_is_refused_by_its_word) {
  static const char *const WRONG[][2] = {{"mallocs", "mallocs"},
                                         {"malloc=3", "malloc=3"},
                                         {"malloc:0", "0"},
                                         {"malloc:-1", "-1"},
                                         {"malloc:3x", "3x"},
                                         {"malloc:+", "+"},
                                         {"malloc:3:4", "4"},
                                         {"malloc:limit:3", "limit"},
                                         {"malloc:1:ok", "ok"},
                                         {"malloc:forked", "forked"},
                                         {"malloc:", ""},
                                         {"malloc,", ""},
                                         {"copy:1:limit:2", "limit:2"},
                                         {"copy:18446744073709551617", "18446744073709551617"}};
  for (size_t i = 0; i < COUNT(WRONG); i++)
    assert_invalid(dlgpu_configure("fault", WRONG[i][0]), format("at \"%s\"", WRONG[i][1]));
  assert_invalid(dlgpu_configure("fault", format("malloc:%0600d", 1)), "512 bytes");
  const char *many = "malloc";
  for (int i = 0; i < 16; i++)
    many = format("%s,fill", many);
  assert_invalid(dlgpu_configure("fault", many), "16 rules");
  assert_ok(try_malloc());
}
