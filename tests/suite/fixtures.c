#include "fixtures.h"

const char COMMON_KERNELS[] =
    "kernel void add(uint n, global int *ints, int amount) {\n"
    "  if (get_global_id(0) < n) ints[get_global_id(0)] += amount;\n"
    "}\n"
    "kernel void copy(uint n, global int *to, global const int *from) {\n"
    "  if (get_global_id(0) < n) to[get_global_id(0)] = from[get_global_id(0)];\n"
    "}\n"
    "kernel void expect(uint n, global const int *ints, int wanted, global int *wrong) {\n"
    "  if (get_global_id(0) < n && ints[get_global_id(0)] != wanted) atomic_inc(wrong);\n"
    "}\n"
    /* This generator never reaches 0, which no compiler can know. */
    "kernel void spin(uint rounds, global int *never) {\n"
    "  uint x = 1;\n"
    "  while (rounds--) x ^= x << 13, x ^= x >> 17, x ^= x << 5;\n"
    "  if (x == 0) *never = 1;\n"
    "}\n";

static const char COMMON_KERNELS_IN_CUDA[] =
    "#define ID (blockIdx.x * blockDim.x + threadIdx.x)\n"
    "__global__ void add(unsigned n, int *ints, int amount) {\n"
    "  if (ID < n) ints[ID] += amount;\n"
    "}\n"
    "__global__ void copy(unsigned n, int *to, const int *from) {\n"
    "  if (ID < n) to[ID] = from[ID];\n"
    "}\n"
    "__global__ void expect(unsigned n, const int *ints, int wanted, int *wrong) {\n"
    "  if (ID < n && ints[ID] != wanted) atomicAdd(wrong, 1);\n"
    "}\n"
    "__global__ void spin(unsigned rounds, int *never) {\n"
    "  unsigned x = 1;\n"
    "  while (rounds--) x ^= x << 13, x ^= x >> 17, x ^= x << 5;\n"
    "  if (x == 0) *never = 1;\n"
    "}\n";

size_t sized(size_t usual, size_t small) {
  return on_simulator() ? small : usual;
}

uint32_t next_random(uint32_t *state) {
  *state = *state * 1664525U + 1013904223U;
  return *state >> 8;
}

unsigned char *noise(size_t size, uint32_t seed) {
  unsigned char *bytes = host_zeros(size);
  for (size_t i = 0; i < size; i++)
    bytes[i] = (unsigned char)(next_random(&seed) >> 16);
  return bytes;
}

static void destroy_context(void *opened) {
  dlgpu_context_destroy(opened);
}

dlgpu_context *open_context(const char *selector) {
  dlgpu_context *opened;
  assert_ok(dlgpu_context_create(selector, &opened));
  return at_test_end(destroy_context, opened);
}

dlgpu_context *new_context(void) {
  return open_context(device->selector);
}

static void use_context(void *chosen) {
  context = chosen;
  stream = dlgpu_context_stream(context);
}

void use_addresses(void) {
  dlgpu_context *made = new_context();
  dlgpu_status status = dlgpu_context_set(made, DLGPU_OPTION_ADDRESSES, 1);
  skip_unless(status != DLGPU_ERR_UNSUPPORTED || !on_opencl(), "memory with addresses");
  assert_ok(status);
  at_test_end(use_context, context);
  use_context(made);
}

static void destroy_stream(void *made) {
  dlgpu_stream_destroy(made);
}

dlgpu_stream *new_stream(dlgpu_context *owner) {
  dlgpu_stream *made;
  assert_ok(dlgpu_stream_create(owner, 0, &made));
  return at_test_end(destroy_stream, made);
}

static void destroy_event(void *event) {
  dlgpu_event_destroy(event);
}

dlgpu_event *record(dlgpu_stream *on, uint32_t flags) {
  dlgpu_event *event;
  assert_ok(dlgpu_event_record(on, flags, &event));
  return at_test_end(destroy_event, event);
}

dlgpu_mem pinned(size_t size, void **host) {
  dlgpu_mem mem;
  assert_ok(dlgpu_malloc_pinned(context, size, &mem, host));
  return free_at_test_end(mem);
}

dlgpu_mem managed(size_t size, void **host) {
  dlgpu_mem mem;
  assert_ok(dlgpu_malloc_managed(context, size, &mem, host));
  return free_at_test_end(mem);
}

dlgpu_mem freed_memory(size_t size) {
  dlgpu_mem mem;
  assert_ok(dlgpu_malloc(context, size, &mem));
  assert_ok(dlgpu_free(mem));
  return mem;
}

uint64_t memory_stat(dlgpu_context *owner, dlgpu_memory_stat stat) {
  uint64_t bytes;
  assert_ok(dlgpu_memory_query(owner, stat, &bytes));
  return bytes;
}

void skip_without_images(void) {
  skip_unless(device->max_image[1][0], "images");
}

static void destroy_image(void *id) {
  dlgpu_image_destroy((dlgpu_image){(uintptr_t)id});
}

dlgpu_image image_if_supported(dlgpu_image_shape shape) {
  dlgpu_image image;
  dlgpu_status status = dlgpu_image_create(context, shape, &image);
  if (status == DLGPU_ERR_UNSUPPORTED) return image;
  assert_ok(status);
  at_test_end(destroy_image, (void *)(uintptr_t)image.id);
  return image;
}

dlgpu_image new_image(dlgpu_image_shape shape) {
  skip_without_images();
  dlgpu_image image = image_if_supported(shape);
  assert_true(image.id);
  return image;
}

bool on_pocl(void) {
  enum { DEVICE_VERSION = 0x102F };
  char version[256] = "";
  if (on_opencl())
    assert_ok(dlgpu_device_attribute(device, DEVICE_VERSION, version, sizeof version));
  return strstr(version, "PoCL");
}

void skip_unless_on_pocl(void) {
  skip_unless(on_pocl(), "PoCL");
}

void skip_without_nvrtc(void) {
  dlgpu_function version;
  skip_unless(dlgpu_native_symbol(DLGPU_LIB_NVRTC, "nvrtcVersion", &version) == DLGPU_OK, "NVRTC");
}

void skip_without_faults(void) {
  const char *setting = getenv("SUITE_NO_FAULTS");
  skip_unless(!setting || strcmp(setting, "1") != 0, "SUITE_NO_FAULTS to be unset");
}

static void pop(void *pushed) {
  dlgpu_context_pop(pushed);
}

void push_for_this_test(void) {
  assert_ok(dlgpu_context_push(context));
  at_test_end(pop, context);
}

dlgpu_function native(dlgpu_library library, const char *name) {
  dlgpu_function function;
  assert_ok(dlgpu_native_symbol(library, name, &function));
  return function;
}

dlgpu_kernel *common_kernel(const char *name) {
  return shared_kernel_or(COMMON_KERNELS, COMMON_KERNELS_IN_CUDA, name);
}

void queue_add(dlgpu_stream *on, dlgpu_mem ints, int amount) {
  size_t n = ints.size / sizeof(int);
  assert_ok(DLGPU_LAUNCH(on, common_kernel("add"), dlgpu_cover(n, 1, 1), n, ints, amount));
}

void keep_busy(dlgpu_stream *on) {
  size_t rounds = on_gpu() ? 500000 : sized(5000000, 500);
  assert_ok(DLGPU_LAUNCH(on, common_kernel("spin"), ONE_THREAD, rounds, NO_MEMORY));
}

void queue_late_add(dlgpu_stream *on, dlgpu_mem ints, int amount) {
  keep_busy(on);
  queue_add(on, ints, amount);
}

int result_of(dlgpu_kernel *kernel) {
  dlgpu_mem out = device_zeros(sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out));
  return *(int *)download(out);
}

int answer_of(dlgpu_source source) {
  return result_of(kernel_of(build(source), "answer"));
}

dlgpu_status try_build(dlgpu_source source) {
  dlgpu_program *program = (dlgpu_program *)&source;
  dlgpu_status status = dlgpu_program_build(context, &source, &program);
  assert_true((status == DLGPU_OK) == (program != NULL));
  dlgpu_program_destroy(program);
  return status;
}
