/* The first calls of a process, settings, and the vendors' own handles and libraries. */
#include "sweep.h"

static void ignore_message(dlgpu_log_level level, const char *message, void *user) {
  (void)level, (void)user;
  EXPECT(*message);
}

static void observe_device(const dlgpu_device *device) {
  observe("%s by %s, %s, %s, type %d", device->name, device->vendor, device->arch,
          device->driver_version, device->type);
  observe("%llu bytes, %llu at once, %zu shared; blocks of %zu, %zu wide; %zu blocks; %zu units",
          (unsigned long long)device->total_memory, (unsigned long long)device->max_allocation,
          device->default_shared_bytes, device->max_block_threads, device->max_block[0],
          device->max_grid[0], device->compute_units);
}

SCENARIO(discovery, ON_BOTH) {
  const char *selector = on_cuda ? "cuda:compiler" : "opencl:compiler";
  const dlgpu_device *device;
  char report[2048];
  uint32_t units = 0;
  begin_failing();
  dlgpu_set_logger(ignore_message, NULL);
  DO(dlgpu_configure("log", "debug"));
  DO(dlgpu_configure("fault", "load:1000"));
  DO(unless_absent(dlgpu_device_get(selector, 0, &device)));
  /* A description has 0 for what the driver did not tell. */
  if (!has_failed_at(DRIVER_CALL)) observe_device(device);
  EXPECT(dlgpu_available(selector) && dlgpu_device_count(selector) == 1);
  EXPECT(dlgpu_backend_get(device->backend)->usable);
  DO(dlgpu_device_attribute(device, on_cuda ? 16 : 0x1002, &units, sizeof units));
  EXPECT(units == device->compute_units || !device->compute_units);
  size_t length = dlgpu_describe(selector, report, sizeof report);
  EXPECT(length == strlen(report) && (has_failed() || strstr(report, dlgpu_version())));
}

/* A failure on the way to saying that there is no device. */
SCENARIO(no_device, ON_BOTH) {
  (on_cuda ? &fake_cuda : &fake_opencl)->device_count = 0;
  begin_failing();
  dlgpu_status status = dlgpu_context_create(backend, &held.contexts[0]);
  EXPECT(status == DLGPU_ERR_UNAVAILABLE || (status == DLGPU_ERR_OUT_OF_MEMORY && has_failed()));
  EXPECT(*dlgpu_last_error() && !dlgpu_available(backend));
}

SCENARIO(contexts, ON_BOTH) {
  uint64_t bytes;
  EXPECT(dlgpu_available(backend));
  begin_failing();
  open_context();
  EXPECT(dlgpu_context_device(context)->has_compiler && dlgpu_stream_context(stream) == context);
  DO(dlgpu_memory_query(context, DLGPU_MEMORY_DEVICE_FREE, &bytes));
  observe("%llu bytes are free", (unsigned long long)bytes);
  DO(dlgpu_profiler_start(context));
  DO(dlgpu_profiler_stop(context));
  DO(dlgpu_context_push(context));
  /* It may be the question that fails. */
  EXPECT(dlgpu_context_is_current(context) || has_failed());
  DO(dlgpu_context_pop(context));
  DO(dlgpu_context_synchronize(context));
}

static void count_release(void *count) {
  ++*(int *)count;
}

/* One context's objects, wrapped by a second. */
SCENARIO(wrapping, ON_BOTH) {
  static int releases;
  uint64_t handle, offset;
  releases = 0;
  open_workbench();
  const dlgpu_device *device = dlgpu_context_device(context);
  EXPECT(dlgpu_program_native(held.programs[0]) && dlgpu_kernel_native(held.kernels[0]));
  DO(dlgpu_event_record(stream, 0, &held.events[0]));
  begin_failing();
  DO(dlgpu_mem_native(held.mems[0], &handle, &offset));
  DO(dlgpu_context_wrap(device->backend, dlgpu_context_native(context), dlgpu_device_native(device),
                        &held.contexts[1]));
  dlgpu_context *guest = held.contexts[1];
  note_wrapping();
  DO(dlgpu_stream_wrap(guest, dlgpu_stream_native(stream), &held.streams[0]));
  DO(dlgpu_event_wrap(guest, dlgpu_event_native(held.events[0]), &held.events[1]));
  DO(dlgpu_mem_wrap(guest, handle, offset, BYTES, count_release, &releases, &held.mems[2]));
  DO(dlgpu_stream_wait(held.streams[0], held.events[1]));
  expect_words(held.streams[0], held.mems[2], 1);
  EXPECT(releases == 0 && dlgpu_free(held.mems[2]) == DLGPU_OK && releases == 1);
  held.mems[2] = (dlgpu_mem){0};
}

/* It finds the stand-in for cuBLAS beside this program, by searching as for any toolkit library. */
SCENARIO(libraries, ON_CUDA) {
  dlgpu_function function;
  void *handle;
  open_context();
  begin_failing();
  DO(dlgpu_native_symbol(DLGPU_LIB_CUDA, "cuInit", &function));
  DO(dlgpu_native_symbol(DLGPU_LIB_NVRTC, "nvrtcVersion", &function));
  DO(dlgpu_native_handle(stream, DLGPU_LIB_CUBLAS, &handle));
  EXPECT(handle && function);
  EXPECT(dlgpu_native_check(DLGPU_LIB_CUDA, 2) == DLGPU_ERR_OUT_OF_MEMORY);
  EXPECT(strstr(dlgpu_last_error(), dlgpu_native_error_name(DLGPU_LIB_CUDA, 2)) || has_failed());
}
