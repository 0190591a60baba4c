/* Assertions, and objects that last for one test. */
#include "suite.h"

enum { MAX_OBJECTS = 8192, MAX_SHARED_PROGRAMS = 128 };

static struct {
  void (*release)(void *);
  void *object;
} objects[MAX_OBJECTS];
static size_t object_count;

static struct {
  const char *text;
  dlgpu_program *program;
} shared[MAX_SHARED_PROGRAMS];
static size_t shared_count;

bool on_cuda(void) {
  return device->backend == DLGPU_BACKEND_CUDA;
}

bool on_opencl(void) {
  return device->backend == DLGPU_BACKEND_OPENCL;
}

bool on_host(void) {
  return device->backend == DLGPU_BACKEND_HOST;
}

bool on_simulator(void) {
  return strstr(device->name, "Oclgrind") != NULL;
}

bool on_llvmpipe(void) {
  return strstr(device->name, "llvmpipe") != NULL;
}

bool on_gpu(void) {
  return device->type == DLGPU_DEVICE_GPU && !on_simulator();
}

void skip_unless(bool condition, const char *what_is_needed) {
  if (condition) return;
  print_message("needs %s\n", what_is_needed);
  skip();
}

void check_contains(const char *text, const char *word, const char *file, int line) {
  if (strcasestr(text, word)) return;
  fprintf(stderr, "\"%s\" is not in: %s\n", word, text);
  _fail(file, line);
}

static bool needs_translators(dlgpu_status status) {
  return status == DLGPU_ERR_UNSUPPORTED && strstr(dlgpu_last_error(), "has no translators");
}

void check_status(dlgpu_status got, dlgpu_status wanted, const char *word, const char *file,
                  int line) {
  if (got != wanted || (word && !strcasestr(dlgpu_last_error(), word)))
    skip_unless(!needs_translators(got), "a build with the translators");
  if (got != wanted) {
    fprintf(stderr, "wanted %s, got %s: %s\n", dlgpu_status_name(wanted), dlgpu_status_name(got),
            got == DLGPU_OK ? "no error" : dlgpu_last_error());
    _fail(file, line);
  }
  if (word) check_contains(dlgpu_last_error(), word, file, line);
}

void check_holds(dlgpu_mem mem, const void *bytes, size_t size, const char *file, int line) {
  const unsigned char *wanted = bytes;
  unsigned char *got = host_zeros(size);
  check_status(dlgpu_memcpy_dtoh(stream, got, mem, size), DLGPU_OK, NULL, file, line);
  if (!memcmp(got, wanted, size)) return;
  size_t at = 0;
  while (got[at] == wanted[at])
    at++;
  fprintf(stderr, "byte %zu of %zu is %d, not %d\n", at, size, got[at], wanted[at]);
  _fail(file, line);
}

void *at_test_end(void (*release)(void *), void *object) {
  if (!object || object_count == MAX_OBJECTS) abort();
  objects[object_count].release = release;
  objects[object_count++].object = object;
  return object;
}

void release_test_objects(void) {
  /* A test that failed may have left copies queued into its host memory. */
  dlgpu_context_synchronize(context);
  for (; object_count > 0; object_count--)
    objects[object_count - 1].release(objects[object_count - 1].object);
}

void *host_zeros(size_t size) {
  return at_test_end(free, calloc(size + 1, 1));
}

char *format(const char *pattern, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, pattern);
  int length = vasprintf(&text, pattern, arguments);
  va_end(arguments);
  return at_test_end(free, length < 0 ? NULL : text);
}

static void free_memory(void *mem) {
  dlgpu_free(*(dlgpu_mem *)mem);
}

dlgpu_mem free_at_test_end(dlgpu_mem mem) {
  dlgpu_mem *kept = at_test_end(free_memory, host_zeros(sizeof *kept));
  return *kept = mem;
}

dlgpu_mem allocate(dlgpu_context *owner, size_t size) {
  dlgpu_mem mem;
  assert_ok(dlgpu_malloc(owner, size, &mem));
  return free_at_test_end(mem);
}

dlgpu_mem device_zeros(size_t size) {
  dlgpu_mem mem = allocate(context, size);
  assert_ok(dlgpu_memset(stream, mem, 0, size));
  assert_ok(dlgpu_stream_synchronize(stream));
  return mem;
}

dlgpu_mem upload(const void *bytes, size_t size) {
  dlgpu_mem mem = allocate(context, size);
  assert_ok(dlgpu_memcpy_htod(stream, mem, bytes, size));
  return mem;
}

void *download(dlgpu_mem mem) {
  void *bytes = host_zeros(mem.size);
  assert_ok(dlgpu_memcpy_dtoh(stream, bytes, mem, mem.size));
  return bytes;
}

static void destroy_program(void *program) {
  dlgpu_program_destroy(program);
}

static void destroy_kernel(void *kernel) {
  dlgpu_kernel_destroy(kernel);
}

dlgpu_program *build_in(dlgpu_context *owner, dlgpu_source source) {
  dlgpu_program *program;
  assert_ok(dlgpu_program_build(owner, &source, &program));
  return at_test_end(destroy_program, program);
}

dlgpu_program *build(dlgpu_source source) {
  return build_in(context, source);
}

dlgpu_kernel *kernel_of(dlgpu_program *program, const char *name) {
  dlgpu_kernel *kernel;
  assert_ok(dlgpu_kernel_create(program, name, &kernel));
  return at_test_end(destroy_kernel, kernel);
}

dlgpu_kernel *shared_kernel_or(const char *text, const char *twin, const char *name) {
  size_t at = 0;
  while (at < shared_count && shared[at].text != text)
    at++;
  if (at == shared_count) {
    assert_true(shared_count < MAX_SHARED_PROGRAMS);
    dlgpu_program **program = &shared[at].program;
    dlgpu_status status = dlgpu_program_build(context, &(dlgpu_source){.text = text}, program);
    if (twin && needs_translators(status))
      status = dlgpu_program_build(context, &(dlgpu_source){.text = twin}, program);
    assert_ok(status);
    shared[shared_count++].text = text;
  }
  return kernel_of(shared[at].program, name);
}

dlgpu_kernel *shared_kernel(const char *text, const char *name) {
  return shared_kernel_or(text, NULL, name);
}

void release_shared_programs(void) {
  for (; shared_count > 0; shared_count--)
    dlgpu_program_destroy(shared[shared_count - 1].program);
}
