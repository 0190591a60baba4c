/* A device to work on, and the objects that a test makes on it. */
#include "harness.h"

const char KNOWN_KERNELS_PTX[] = ".version 7.0\n"
                                 ".target sm_50\n"
                                 ".address_size 64\n"
                                 ".visible .entry add(\n"
                                 "\t.param .u64 add_param_0,\n"
                                 "\t.param .u64 add_param_1,\n"
                                 "\t.param .u32 add_param_2,\n"
                                 "\t.param .u32 add_param_3\n"
                                 ")\n{\n\tret;\n}\n"
                                 ".visible .entry fault()\n{\n\ttrap;\n}\n";

const char KNOWN_KERNELS_OPENCL[] =
    "kernel void add(global uint *to, global const uint *from, uint amount, uint count) {\n"
    "  size_t i = get_global_id(0);\n"
    "  if (i < count) to[i] = from[i] + amount;\n"
    "}\n"
    "kernel void fault(void) {}\n";

dlgpu_context *context;
dlgpu_stream *stream;
dlgpu_kernel *add_kernel, *fault_kernel;

/* One member is set; releasing the others does nothing. */
typedef struct owned {
  dlgpu_stream *stream;
  dlgpu_mem mem;
  dlgpu_program *program;
  dlgpu_kernel *kernel;
} owned;

static owned objects[64];
static size_t object_count;

static owned *next_object(void) {
  assert_true(object_count < COUNT(objects));
  objects[object_count] = (owned){0};
  return &objects[object_count++];
}

dlgpu_stream *new_stream(void) {
  owned *made = next_object();
  assert_ok(dlgpu_stream_create(context, 0, &made->stream));
  return made->stream;
}

dlgpu_mem new_memory(size_t size) {
  owned *made = next_object();
  assert_ok(dlgpu_malloc(context, size, &made->mem));
  return made->mem;
}

dlgpu_program *new_program(dlgpu_source source) {
  owned *made = next_object();
  assert_ok(dlgpu_program_build(context, &source, &made->program));
  return made->program;
}

dlgpu_kernel *new_kernel(dlgpu_program *program, const char *name) {
  owned *made = next_object();
  assert_ok(dlgpu_kernel_create(program, name, &made->kernel));
  return made->kernel;
}

static dlgpu_program *known_kernels(void) {
  if (!ON_CUDA)
    return new_program((dlgpu_source){.name = "known.cl", .text = KNOWN_KERNELS_OPENCL});
  owned *made = next_object();
  assert_ok(
      dlgpu_program_load(context, KNOWN_KERNELS_PTX, sizeof KNOWN_KERNELS_PTX, &made->program));
  return made->program;
}

void open_device(void) {
  assert_ok(dlgpu_context_create(backend, &context));
  stream = dlgpu_context_stream(context);
  dlgpu_program *program = known_kernels();
  add_kernel = new_kernel(program, "add");
  fault_kernel = new_kernel(program, "fault");
}

void close_device(void) {
  while (object_count) {
    const owned *last = &objects[--object_count];
    dlgpu_stream_destroy(last->stream);
    dlgpu_program_destroy(last->program);
    dlgpu_kernel_destroy(last->kernel);
    assert_ok(dlgpu_free(last->mem));
  }
  dlgpu_context_destroy(context);
  context = NULL;
}

dlgpu_status queue_fill(dlgpu_stream *on, dlgpu_mem mem, uint32_t word) {
  return dlgpu_fill(on, mem, &word, sizeof word);
}

dlgpu_status queue_add(dlgpu_stream *on, dlgpu_mem to, dlgpu_mem from, uint32_t amount) {
  uint32_t count = (uint32_t)(to.size / sizeof amount);
  return DLGPU_LAUNCH(on, add_kernel, dlgpu_cover(count, 1, 1), to, from, amount, count);
}

uint32_t read_word(dlgpu_stream *on, dlgpu_mem mem) {
  uint32_t *words = calloc(1, mem.size);
  if (!words) abort();
  assert_ok(dlgpu_memcpy_dtoh(on, words, mem, mem.size));
  uint32_t first = *words;
  assert_memory_equal(words, words + 1, mem.size - sizeof first);
  free(words);
  return first;
}

fake_launch finished_launch(void) {
  assert_ok(dlgpu_stream_synchronize(stream));
  return fake_last_launch(fake);
}
